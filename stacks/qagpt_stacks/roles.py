"""A role for each function, made from what it needs."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from aws_cdk import Aws
from aws_cdk import aws_iam as iam
from constructs import Construct

from qagpt_stacks.deployment import Deployment
from qagpt_stacks.nag import acknowledge_wildcard
from qagpt_stacks.names import LogGroup, Names, Secret, arn
from qagpt_stacks.needs import Needs
from qagpt_stacks.stack import KEY_ACTIONS


@dataclass(frozen=True)
class Grant:
    service: str
    actions: Sequence[str]
    resources: Sequence[str]
    conditions: dict[str, Any] | None = None
    why_wildcard: str = ""
    effect: iam.Effect = iam.Effect.ALLOW


TRACING = Grant(
    "xray",
    ["PutTelemetryRecords", "PutTraceSegments"],
    ["*"],
    why_wildcard="X-Ray's actions take no resource.",
)


def function_role(scope: Construct, name: str, grants: Iterable[Grant]) -> iam.IRole:
    """Nothing can be added to it later, so these grants are all that it allows."""
    wanted = [grant for grant in grants if grant.actions and grant.resources]
    role = iam.Role(
        scope,
        f"{name}-role",
        assumed_by=iam.ServicePrincipal("lambda.amazonaws.com"),
        inline_policies={"needs": iam.PolicyDocument(statements=list(map(_statement, wanted)))},
    )
    for grant in wanted:
        for resource in grant.resources if grant.why_wildcard else ():
            acknowledge_wildcard(role, resource, grant.why_wildcard)
    return role.without_policy_updates()


def logging_to(names: Names, group: LogGroup) -> Grant:
    streams = arn("logs", f"log-group:{names.log_group(group)}:*")
    reason = "Lambda names a new stream in this one group for each instance."
    return Grant("logs", ["CreateLogStream", "PutLogEvents"], [streams], why_wildcard=reason)


def secrets_of(needs: Needs, deployment: Deployment) -> list[Secret]:
    has_key = needs.calls_model and deployment.llm_provider not in ("rules", "bedrock")
    deployed = [name for name in needs.secrets if name != "sign-on" or deployment.oidc_issuer]
    return [*deployed, "model"] if has_key else deployed


def grants_for(needs: Needs, deployment: Deployment) -> Iterator[Grant]:
    names = deployment.names
    yield from _table(needs, names)
    yield from _bucket(needs, names)
    if needs.embeds and deployment.qagpt_embeddings != "off":
        vectors = [f"{names.bucket_arn}/teams/*/vectors/*"]
        yield Grant("s3", ["GetObject", "PutObject"], vectors, why_wildcard="Teams don't exist yet.")
    yield from _secrets(needs, deployment)
    yield Grant("states", needs.machine, [names.machine_arn])
    yield from _night_machine(needs, names)
    if needs.tells_ticket:
        yield Grant("lambda", ["InvokeFunction"], [arn("lambda", f"function:{names.function('deliver')}")])
    if needs.sends_mail:
        yield from _mail(names)
    if needs.checks_deployment:
        yield from _checkup(deployment)
    if needs.knows_url:
        yield Grant("ssm", ["GetParameter"], [arn("ssm", f"parameter{names.url_parameter}")])
    if needs.calls_runner:
        runner = names.runner(deployment.browser_runner)
        yield Grant("lambda", ["InvokeFunction"], [arn("lambda", f"function:{runner}")])


def _mail(names: Names) -> Iterator[Grant]:
    yield Grant("sns", ["Publish"], [arn("sns", names.review_topic)])
    through_sns = {"StringEquals": {"kms:ViaService": f"sns.{Aws.REGION}.amazonaws.com"}}
    reason = "The topic's key is in another stack. It is used only through SNS, which allows this one topic."
    yield Grant("kms", KEY_ACTIONS, [arn("kms", "key/*")], through_sns, why_wildcard=reason)


def _checkup(deployment: Deployment) -> Iterator[Grant]:
    topic, reason = arn("sns", deployment.names.review_topic), "This action takes no resource."
    yield Grant("sns", ["GetSubscriptionAttributes", "ListSubscriptionsByTopic"], [topic])
    yield Grant("lambda", ["GetAccountSettings"], ["*"], why_wildcard=reason)
    if deployment.llm_provider == "bedrock":
        yield Grant("bedrock", ["GetFoundationModelAvailability"], ["*"], why_wildcard=reason)


def _night_machine(needs: Needs, names: Names) -> Iterator[Grant]:
    of_machine = [action for action in needs.night_machine if action != "DescribeExecution"]
    yield Grant("states", of_machine, [arn("states", f"stateMachine:{names.night_machine}")])
    if "DescribeExecution" in needs.night_machine:
        executions = arn("states", f"execution:{names.night_machine}:*")
        yield Grant("states", ["DescribeExecution"], [executions], why_wildcard="Each night has a new name.")


def _table(needs: Needs, names: Names) -> Iterator[Grant]:
    for kind, actions in needs.items.items():
        of_kind = {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": [f"{kind}#*"]}}
        yield Grant("dynamodb", actions, [names.table_arn], of_kind)
    yield Grant("dynamodb", ["Query"], [f"{names.table_arn}/index/{index}" for index in needs.indexes])


def _bucket(needs: Needs, names: Names) -> Iterator[Grant]:
    reason = "Keys hold the ids of runs and teams, which don't exist yet."
    for action, keys in {"GetObject": needs.reads, "PutObject": needs.writes}.items():
        yield Grant("s3", [action], [f"{names.bucket_arn}/{key}" for key in keys], why_wildcard=reason)
    # Without this, S3 answers 403 in place of 404 for a key that is not there yet.
    yield Grant("s3", ["ListBucket"], [names.bucket_arn])


def _secrets(needs: Needs, deployment: Deployment) -> Iterator[Grant]:
    names = deployment.names
    # Secrets Manager adds six random characters to a name.
    settings = [
        arn("secretsmanager", f"secret:{names.secret(s)}-??????") for s in secrets_of(needs, deployment)
    ]
    yield Grant("secretsmanager", ["GetSecretValue"], settings)
    by_name = [action for action in needs.test_secrets if action != "ListSecrets"]
    yield Grant(
        "secretsmanager", by_name, [names.test_secrets_arn], why_wildcard="Teams name their own secrets."
    )
    if "ListSecrets" in needs.test_secrets:
        reason = "ListSecrets takes no resource, and gives no value."
        yield Grant("secretsmanager", ["ListSecrets"], ["*"], why_wildcard=reason)


def _statement(grant: Grant) -> iam.PolicyStatement:
    return iam.PolicyStatement(
        effect=grant.effect,
        actions=[f"{grant.service}:{action}" for action in grant.actions],
        resources=grant.resources,
        conditions=grant.conditions,
    )
