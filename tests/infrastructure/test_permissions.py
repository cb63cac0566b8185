"""The calls that each handler really makes, held against its function's synthesised policy."""

import json

import pytest

from qagpt.observability import NAMESPACE
from qagpt.settings import Settings
from qagpt.store import documents
from qagpt_cli.local.runtime import local_runtime
from qagpt_lambdas.catalogue import MODULES
from tests.infrastructure.equipment.iam import allows, permissions
from tests.infrastructure.equipment.journeys import JOURNEYS
from tests.infrastructure.equipment.recorder import Recorder
from tests.support.pipeline import API_KEY, REVIEWER, WEBHOOK_SECRET, Pipeline

# Lambda itself makes the first two kinds of call. The third only changes which error a missing key gives.
NOT_CALLED_BY_HANDLERS = ("logs:", "xray:", "s3:ListBucket")
STORED = {"api-key": {"QAGPT_API_KEY": API_KEY}, "webhook": {"QAGPT_WEBHOOK_SECRET": WEBHOOK_SECRET}}


@pytest.fixture(scope="module")
def recorder(with_model, kinto, tmp_path_factory):
    settings = Settings(qagpt_reviewers=REVIEWER)
    with (
        local_runtime(tmp_path_factory.mktemp("data"), settings) as runtime,
        pytest.MonkeyPatch.context() as patch,
    ):
        _store_secrets_and_url(runtime, with_model)
        # Here the functions share a process, so one would spare another its reads.
        patch.setattr(documents, "_unchanging", documents._unchanging.__wrapped__)
        recording = Recorder(runtime, with_model, patch)
        for journey in JOURNEYS:
            with pytest.MonkeyPatch.context() as for_journey:
                pipeline = Pipeline(runtime, for_journey)
                journey(pipeline, kinto, for_journey)
                pipeline.http.close()
    return recording


def _store_secrets_and_url(runtime, assembly):
    client = runtime.services.client
    for secret in assembly.properties("SecretsManager::Secret"):
        value = STORED.get(secret["Name"].rpartition("/")[2], {})
        client("secretsmanager").create_secret(Name=secret["Name"], SecretString=json.dumps(value))
    (parameter,) = assembly.properties("SSM::Parameter")
    client("ssm").put_parameter(Name=parameter["Name"], Value=runtime.url, Type="String")


def test_every_function_but_the_runner_was_seen_calling_aws(recorder):
    assert set(recorder.requests) == set(MODULES) - {"runner"}


@pytest.mark.parametrize("name", MODULES)
def test_the_role_allows_every_call_that_the_handler_makes(recorder, with_model, name):
    statements = with_model.functions[name].statements

    assert [each for each in recorder.requests.get(name, ()) if not allows(statements, each)] == []


@pytest.mark.parametrize("name", MODULES)
def test_the_role_allows_nothing_that_the_handler_never_does(recorder, with_model, name):
    unused = [
        each
        for each in permissions(with_model.functions[name].statements)
        if not each.action.startswith(NOT_CALLED_BY_HANDLERS)
        and not any(map(each.applies_to, recorder.requests.get(name, ())))
    ]

    assert unused == []


def test_alarms_and_graphs_name_the_metrics_that_handlers_emit(recorder, with_model):
    def shapes(metrics):
        return {(name, *sorted(dimensions)) for name, dimensions in metrics}

    graphed = list(_graphed(with_model))
    alarmed = [
        (alarm["MetricName"], {each["Name"]: each["Value"] for each in alarm["Dimensions"]})
        for alarm in with_model.properties("CloudWatch::Alarm")
        if alarm["Namespace"] == NAMESPACE
    ]

    assert shapes(graphed) == shapes(recorder.metrics)
    assert alarmed
    assert [metric for metric in alarmed if metric not in recorder.metrics] == []
    # No journey loops at every judge.
    assert {name for name, dimensions in graphed if (name, dimensions) not in recorder.metrics} == {
        "JudgeLoops"
    }


def _graphed(assembly):
    (dashboard,) = assembly.properties("CloudWatch::Dashboard")
    for widget in json.loads(dashboard["DashboardBody"])["widgets"]:
        for namespace, name, *rest in widget["properties"].get("metrics", []):
            if namespace == NAMESPACE:
                # A last, odd item holds the line's options.
                yield name, dict(zip(rest[::2], rest[1::2], strict=False))
