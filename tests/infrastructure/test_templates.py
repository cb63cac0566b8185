"""What the templates promise, and the three linters."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from aws_cdk import App, Stack
from aws_cdk.aws_sqs import Queue

from qagpt.wiring import load_wiring
from qagpt_lambdas.catalogue import MODULES, definition_path
from qagpt_stacks.nag import check_with_nag
from tests.infrastructure.equipment.cdk import PARTS, REGION, ROOT, node_tool
from tests.infrastructure.equipment.iam import Request, allows, permissions
from tests.infrastructure.equipment.recorder import arn

NAME_PROPERTIES = (
    *("AlarmName", "BucketName", "DashboardName", "FunctionName", "LayerName", "LogGroupName", "Name"),
    *("StateMachineName", "TableName", "TopicName"),
)


@pytest.fixture(params=["plain", "with_model", "with_everything"])
def assembly(request):
    return request.getfixturevalue(request.param)


def test_cdk_nag_finds_nothing(assembly):
    reports = json.loads((assembly.folder / "validation-report.json").read_bytes())["pluginReports"]

    assert [violation for report in reports for violation in report["violations"]] == []


def test_a_finding_of_cdk_nag_stops_the_synth(tmp_path):
    app = App(outdir=str(tmp_path))
    Queue(Stack(app, "careless"), "Queue")
    check_with_nag(app)

    with pytest.raises(RuntimeError, match="AwsSolutions-SQS"):
        app.synth()


def test_cfn_lint_finds_nothing(plain, with_model, with_everything):
    templates = [each.template_path(part) for each in (plain, with_model, with_everything) for part in PARTS]
    # W3005 is about a DependsOn that CDK writes where a reference already implies it.
    command = [Path(sys.executable).with_name("cfn-lint"), "--region", REGION, "--ignore-checks", "W3005"]

    done = subprocess.run([*command, "--template", *templates], capture_output=True, encoding="utf-8")

    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(("asl", "name"), [("pipeline", "qagpt-dev"), ("night", "qagpt-dev-night")])
def test_each_machine_is_its_asl_file_and_asl_validator_accepts_it(plain, asl, name):
    (machine,) = (
        each for each in plain.properties("StepFunctions::StateMachine") if each["StateMachineName"] == name
    )
    deployed = plain.folder / f"asset.{machine['DefinitionS3Location']['Key']}"
    text = deployed.read_text(encoding="utf-8")

    done = subprocess.run(
        [node_tool("asl-validator"), "--json-path", deployed], capture_output=True, text=True
    )

    assert done.returncode == 0, done.stdout + done.stderr
    assert text == definition_path(asl).read_text(encoding="utf-8")
    assert set(re.findall(r"\$\{(\w+)}", text)) == set(machine["DefinitionSubstitutions"])
    assert machine["LoggingConfiguration"]["IncludeExecutionData"] is False
    assert machine["TracingConfiguration"] == {"Enabled": True}


def test_one_schedule_ticks_the_night_function_and_nightly_runs_alone_expire(plain):
    (schedule,), (table,) = plain.properties("Scheduler::Schedule"), plain.properties("DynamoDB::Table")
    (data,) = (bucket for bucket in plain.properties("S3::Bucket") if "BucketName" in bucket)
    expiring = [rule for rule in data["LifecycleConfiguration"]["Rules"] if "ExpirationInDays" in rule]

    assert (schedule["ScheduleExpression"], schedule["Target"]["Input"]) == (
        "rate(1 minute)",
        '{"action": "tick"}',
    )
    assert "night" in schedule["Target"]["Arn"]
    assert table["TimeToLiveSpecification"] == {"AttributeName": "purge_at", "Enabled": True}
    assert [(rule["Prefix"], rule["ExpirationInDays"]) for rule in expiring] == [("runs/n", 97), ("lent/", 1)]


def test_data_is_private_versioned_and_kept_when_the_stack_goes(plain):
    buckets, (table,) = plain.resources("S3::Bucket"), plain.resources("DynamoDB::Table")
    (data,) = (bucket["Properties"] for bucket in buckets if "BucketName" in bucket["Properties"])

    assert {each["DeletionPolicy"] for each in (*buckets, table)} == {"RetainExceptOnCreate"}
    assert data["VersioningConfiguration"] == {"Status": "Enabled"}
    assert list(data["PublicAccessBlockConfiguration"].values()) == [True] * 4
    assert data["BucketEncryption"]
    assert table["Properties"]["PointInTimeRecoverySpecification"]["PointInTimeRecoveryEnabled"]


def test_each_function_has_a_role_of_its_own(assembly):
    assert set(assembly.functions) == set(MODULES)
    assert len({function.properties["Role"] for function in assembly.functions.values()}) == len(MODULES)
    roles = [role for policy in assembly.properties("IAM::Policy") for role in policy["Roles"]]
    assert [role.partition("Role")[0] for role in roles] == ["Machine", "NightMachine"]


def test_tests_can_only_write_the_runners_log(plain, with_everything):
    for runner in (plain.functions["runner"], with_everything.functions["runner"]):
        from_code = (("lambda:SourceFunctionArn", arn("lambda", "function:runner")),)
        granted = [Request(each.action, each.resource, from_code) for each in permissions(runner.statements)]

        assert {each.action for each in granted if allows(runner.statements, each)} == {
            "logs:CreateLogStream",
            "logs:PutLogEvents",
        }
        assert runner.environment.keys() <= {"HOME"}


def test_the_runner_can_be_an_image_inside_a_vpc(with_everything):
    runner = with_everything.functions["runner"]

    assert runner.properties["PackageType"] == "Image"
    assert runner.properties["VpcConfig"]["SubnetIds"] == ["subnet-0123abcd", "subnet-4567abcd"]
    assert allows(runner.statements, Request("ec2:CreateNetworkInterface", "*"))
    assert (
        with_everything.functions["execute"].environment["QAGPT_RUNNER_FUNCTION"]
        == runner.properties["FunctionName"]
    )


def test_without_the_browser_nothing_needs_docker(plain):
    manifests = [json.loads(path.read_bytes()) for path in plain.folder.glob("*.assets.json")]

    assert [manifest["dockerImages"] for manifest in manifests] == [{}] * len(PARTS)


def test_only_the_stages_that_write_or_judge_and_the_api_may_call_the_one_model(with_everything):
    profile = arn("bedrock", "inference-profile/us.anthropic.claude-sonnet-5-5")
    model = "arn:aws:bedrock:us-west-2::foundation-model/anthropic.claude-sonnet-5-5"
    needed = [
        Request("bedrock:InvokeModel", profile),
        Request("bedrock:InvokeModel", model, (("bedrock:InferenceProfileArn", profile),)),
        Request("bedrock:ApplyGuardrail", arn("bedrock", "guardrail/abc123")),
    ]
    functions = with_everything.functions

    allowed = {name for name, each in functions.items() if all(allows(each.statements, r) for r in needed)}

    assert allowed == set(MODULES) - {"execute", "runner", "gate", "report", "deliver", "finish", "night"}
    assert not allows(functions["write_spec"].statements, Request("bedrock:InvokeModel", model))


def test_only_the_stages_that_match_the_library_may_embed(with_everything):
    def granted(words):
        return {name for name, each in with_everything.functions.items() if words in str(each.statements)}

    assert (
        granted("amazon.titan-embed-text-v2:0") == granted("teams/*/vectors/*") == {"clarify", "judge_spec"}
    )


def test_each_reviewer_gets_only_their_own_mail_from_an_encrypted_topic(plain, with_everything):
    def filters(assembly):
        return {
            s["Endpoint"]: s["FilterPolicy"] for s in assembly.properties("SNS::Subscription", "pipeline")
        }

    assert filters(plain) == {each: {"reviewer": [each]} for each in ("ada@example.test", "bob@example.test")}
    assert set(filters(with_everything)) == {"ada@example.test", "grace@example.test"}
    assert all(topic["KmsMasterKeyId"] for topic in plain.properties("SNS::Topic"))


def test_a_deployment_without_reviewers_is_warned_about(plain, with_model):
    assert "Nobody will get a review link" in with_model.output
    assert "Nobody will get a review link" not in plain.output


def test_the_gateway_is_throttled_and_records_no_path(plain):
    (stage,), (api,) = plain.properties("ApiGateway::Stage"), plain.properties("ApiGateway::RestApi")
    (settings,) = stage["MethodSettings"]

    assert settings["ThrottlingRateLimit"] == 20
    assert "path" not in stage["AccessLogSetting"]["Format"].lower()
    assert not any([stage.get("TracingEnabled"), settings.get("LoggingLevel"), settings["DataTraceEnabled"]])
    assert "TracingConfig" not in plain.functions["api"].properties
    assert api["BinaryMediaTypes"] == ["*/*"]


def test_settings_and_wiring_reach_the_functions(with_everything, with_model, monkeypatch):
    for name, value in with_everything.functions["api"].environment.items():
        monkeypatch.setenv(name, value)
    wiring = load_wiring()
    (table,) = with_everything.properties("DynamoDB::Table")
    (topic,) = with_everything.properties("SNS::Topic", "pipeline")

    assert (wiring.table, wiring.topic_arn) == (table["TableName"], arn("sns", topic["TopicName"]))
    assert wiring.secrets == [
        "qagpt/production/api-key",
        "qagpt/production/webhook",
        "qagpt/production/sign-on",
    ]
    assert (wiring.gate_expire_after_s, wiring.allow_loopback) == (7 * 86400, False)
    assert with_model.functions["judge_code"].environment["QAGPT_MAX_COST_USD"] == "2.5"


def test_two_environments_share_no_name_and_reach_nothing_of_each_others(plain, with_everything):
    def names(assembly):
        resources = (each for part in PARTS for each in assembly.templates[part]["Resources"].values())
        named = (each["Properties"] for each in resources if each["Type"] != "AWS::Lambda::Permission")
        return {each[key] for each in named for key in NAME_PROPERTIES if key in each}

    def resources(assembly):
        """Apart from keys, which are reached only through a topic that is among these."""
        every = (p for function in assembly.functions.values() for p in permissions(function.statements))
        return {p.resource for p in every if "kms:ViaService" not in (key for _, key, _ in p.conditions)}

    assert len(names(plain)) > 50
    assert names(plain) & names(with_everything) == set()
    assert [each for each in resources(plain) & resources(with_everything) if each.startswith("arn:")] == []


def test_every_alarm_mails_the_operators_and_has_an_entry_in_the_runbook(with_everything):
    entries = re.findall(r"^### `(.+)`", (ROOT / "docs/runbook.md").read_text(encoding="utf-8"), re.MULTILINE)
    alarms = with_everything.properties("CloudWatch::Alarm")
    names = [alarm["AlarmName"].removeprefix("qagpt-production-") for alarm in alarms]
    (subscription,) = with_everything.properties("SNS::Subscription", "monitoring")

    assert {re.sub(r"^throttled-.+", "throttled-*", name) for name in names} == set(entries)
    assert {action for alarm in alarms for action in alarm["AlarmActions"]} == {subscription["TopicArn"]}
    assert subscription["Endpoint"] == "ops@example.test"


def test_sign_on_is_a_setting_whose_secret_only_the_api_reads(plain, with_everything):
    def secrets(assembly):
        return [each["Name"].rpartition("/")[2] for each in assembly.properties("SecretsManager::Secret")]

    functions = with_everything.functions
    assert ("sign-on" in secrets(with_everything), "sign-on" in secrets(plain)) == (True, False)
    assert [name for name, each in functions.items() if "/sign-on" in str(each.statements)] == ["api"]
    assert {name for name in functions["api"].environment if "OIDC" in name} == {
        "OIDC_ISSUER",
        "OIDC_CLIENT_ID",
    }
