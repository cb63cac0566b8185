"""CDK's context, as people write it."""

import re

import pytest

from qagpt.errors import InputError, QaGptError
from qagpt.settings import Settings, load_settings
from qagpt_stacks.bedrock import bedrock_grants
from qagpt_stacks.deployment import Deployment, read_deployment
from tests.infrastructure.equipment.cdk import ROOT

PROFILE_ARN = "arn:aws:bedrock:eu-west-1:123456789012:application-inference-profile/abc"


def test_settings_after_c_win_over_the_environments_own():
    environments = {"dev": {}, "prod": {"LLM_PROVIDER": "bedrock", "MAX_JUDGE_ITERATIONS": 2}}

    deployment = read_deployment(
        {"environments": environments, "environment": "prod", "llm_provider": "gemini"}
    )

    assert deployment.variables == {"LLM_PROVIDER": "gemini", "MAX_JUDGE_ITERATIONS": "2"}


@pytest.mark.parametrize(
    "reviewers", ["Ada@Example.test, bob@example.test;", ["ada@example.test", " Bob@example.test "]]
)
def test_reviewers_may_be_a_list_or_text(reviewers):
    deployment = read_deployment({"QAGPT_REVIEWERS": reviewers, "other-reviewers": "ADA@example.test"})

    assert deployment.subscribers == ["ada@example.test", "bob@example.test"]


def test_functions_read_back_the_settings_that_were_given(monkeypatch):
    given = {
        "QAGPT_MAX_TOKENS": {"write_spec": 9000},
        "BEDROCK_PROMPT_CACHING": False,
        "QAGPT_TRIGGER_LABEL": "",
    }
    deployment = read_deployment(given | {"BEDROCK_GUARDRAIL_VERSION": 3, "python": 3.12})
    for name, value in deployment.variables.items():
        monkeypatch.setenv(name, value)

    settings = load_settings()

    assert {name: getattr(settings, name.lower()) for name in given} == given
    assert (settings.bedrock_guardrail_version, deployment.python) == ("3", "3.12")


def test_cdks_own_keys_and_the_shell_have_no_say(monkeypatch):
    monkeypatch.setenv("LLM_PROVIDER", "gemini")

    assert (
        read_deployment({"cli-telemetry": False, "@aws-cdk/core:flag": True, "aws:cdk:x": 1}).variables == {}
    )


@pytest.mark.parametrize(
    ("context", "message"),
    [
        ({"LLM_PROVIDER": "claude"}, "llm_provider can't be 'claude'.*'bedrock'"),
        ({"reviewers": "ada@example.test"}, "reviewers is not a setting. Did you mean qagpt_reviewers"),
        ({"QAGPT_EMBEDDINGS": "local"}, "Lambda has no local model"),
        ({"QAGPT_EMBEDDINGS": "provider"}, "needs an LLM_PROVIDER"),
        ({"QAGPT_REVIEWERS": "ada"}, "qagpt_reviewers can't be 'ada'"),
        ({"GEMINI_API_KEY": "hush"}, "^GEMINI_API_KEY is a secret(?!.*hush)"),
        ({"OIDC_CLIENT_SECRET": "hush"}, "^OIDC_CLIENT_SECRET is a secret(?!.*hush)"),
        ({"OIDC_ISSUER": "https://accounts.example.test"}, "needs both OIDC_ISSUER and OIDC_CLIENT_ID"),
        ({"OIDC_ISSUER": "http://accounts.example.test", "OIDC_CLIENT_ID": "a"}, "starts with https://"),
        ({"TECH_CONTEXT_PATH": "context.md"}, "names a local file"),
        ({"environment": "eu-prod"}, "environment can't be 'eu-prod'"),
        ({"environment": "prd", "environments": {"prod": {}}}, 'no environment "prd"'),
        ({"environments": ["dev"]}, "must give each environment's settings"),
        ({"runner_subnets": "subnet-0123abcd"}, "needs both"),
        ({"expire_after_days": "2"}, "must be less than"),
        ({"LLM_PROVIDER": "openai"}, "needs OPENAI_MODEL_ID"),
    ],
)
def test_a_wrong_setting_is_named_with_its_remedy(context, message):
    with pytest.raises(InputError, match=message):
        read_deployment(context)


@pytest.mark.parametrize(
    ("model_id", "resources"),
    [
        (
            "",
            [
                "inference-profile/eu.anthropic.claude-sonnet-5-5",
                "foundation-model/anthropic.claude-sonnet-5-5",
            ],
        ),
        (
            "global.vendor.model-v1:0",
            ["inference-profile/global.vendor.model-v1:0", "foundation-model/vendor.model-v1:0"],
        ),
        ("zai.glm-4.7", ["foundation-model/zai.glm-4.7"]),
        (PROFILE_ARN, ["application-inference-profile/abc", "foundation-model/*"]),
    ],
)
def test_each_kind_of_bedrock_id_is_granted_what_it_routes_to(model_id, resources):
    grants = bedrock_grants(read_deployment({"BEDROCK_MODEL_ID": model_id}), "eu-west-1")

    assert [re.search(r"[\w-]+/.*", grant.resources[0])[0] for grant in grants] == resources


def test_a_region_without_a_default_model_is_refused_before_it_is_deployed():
    with pytest.raises(QaGptError, match="Set BEDROCK_MODEL_ID"):
        list(bedrock_grants(read_deployment({}), "ap-south-1"))


def test_the_manual_lists_every_setting_of_the_stacks():
    manual = (ROOT / "docs/deploying.md").read_text(encoding="utf-8")

    assert [name for name in Deployment.model_fields if f"`{name}`" not in manual] == list(
        Settings.model_fields
    )
