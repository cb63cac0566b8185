"""Three deployments, each synthesised once by the real `cdk synth`."""

import pytest

from tests.infrastructure.equipment.cdk import THIS_MACHINE, synthesise


@pytest.fixture(scope="session")
def plain(tmp_path_factory):
    """cdk.json as it stands, with reviewers, for this machine's Python."""
    reviewers = "Ada@Example.test,bob@example.test"
    return synthesise(tmp_path_factory.mktemp("plain"), QAGPT_REVIEWERS=reviewers, **THIS_MACHINE)


@pytest.fixture(scope="session")
def with_model(tmp_path_factory):
    model = {"LLM_PROVIDER": "openai", "OPENAI_MODEL_ID": "replay", "QAGPT_MAX_COST_USD": 2.5}
    return synthesise(tmp_path_factory.mktemp("model"), **model, **THIS_MACHINE)


@pytest.fixture(scope="session")
def with_everything(tmp_path_factory):
    """A second environment, on the default Python, with every option."""
    return synthesise(
        tmp_path_factory.mktemp("everything"),
        environments="",
        environment="production",
        LLM_PROVIDER="bedrock",
        BEDROCK_GUARDRAIL_ID="abc123",
        QAGPT_EMBEDDINGS="provider",
        QAGPT_REVIEWERS="ada@example.test",
        other_reviewers="grace@example.test",
        operators="ops@example.test",
        browser_runner="true",
        runner_subnets="subnet-0123abcd,subnet-4567abcd",
        runner_security_groups="sg-0123abcd",
        OIDC_ISSUER="https://accounts.example.test",
        OIDC_CLIENT_ID="qagpt",
        api_log_role="false",
        expire_after_days=7,
    )
