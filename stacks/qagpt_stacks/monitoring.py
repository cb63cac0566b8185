"""Alarms that mail the operators, one dashboard, and saved queries."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, get_args

from aws_cdk import App, Aws, Duration
from aws_cdk import aws_cloudwatch as cloudwatch
from aws_cdk import aws_cloudwatch_actions as actions
from aws_cdk import aws_iam as iam
from aws_cdk import aws_logs as logs
from aws_cdk import aws_sns as sns
from aws_cdk import aws_sns_subscriptions as subscriptions

from qagpt.documents.kinds import Kind
from qagpt.observability import NAMESPACE
from qagpt.results import RunVerdict
from qagpt.store.records import QUESTIONS
from qagpt_lambdas.catalogue import MODULES, STAGES
from qagpt_stacks.deployment import Deployment
from qagpt_stacks.stack import KEY_ACTIONS, QaGptStack

LOGGED_ERRORS = "LoggedErrors"
RUN_EVENTS = ("Started", "Completed", "Failed", "Cancelled", "Expired")
NIGHTLY_STATES = ("Passed", "Healed", "Flaky", "Failed", "Blocked")
FULL_WIDTH = 24

# For Logs Insights, over the logs of the pipeline and the API.
QUERIES = {
    "one-run": [
        'filter run_id = "RUN_ID"',
        "fields @timestamp, level, message, stage, gate, decision, reason",
        "sort @timestamp asc",
    ],
    "errors": [
        'filter level = "ERROR"',
        "fields @timestamp, run_id, stage, section, coalesce(error, exception_name) as kind, reason",
        "sort @timestamp desc",
    ],
    "crashes": [
        "filter @message like /Status: (timeout|error)|Task timed out|Runtime\\./",
        "fields @timestamp, @logStream, @message",
        "sort @timestamp desc",
    ],
    "slow-stages": [
        'filter message = "Stage finished"',
        "stats count() as calls, pct(latency_ms, 95) as p95_ms, max(latency_ms) as max_ms by stage",
        "sort p95_ms desc",
    ],
    "cost-by-run": [
        'filter message = "Model replied"',
        "stats sum(cost_usd) as usd, sum(input_tokens + output_tokens) as tokens by run_id",
        "sort usd desc",
    ],
    "ignored-webhooks": ['filter message = "Webhook ignored"', "stats count() as events by reason"],
}


@dataclass(frozen=True)
class Metrics:
    """One environment's metrics: those of qagpt.observability, and those that AWS keeps."""

    deployment: Deployment

    @property
    def log_namespace(self) -> str:
        """Of what metric filters count, which can't have fixed dimensions."""
        return f"{NAMESPACE}/{self.deployment.environment}"

    def own(self, name: str, statistic: str = "Sum", **dimensions: str) -> cloudwatch.Metric:
        common = {"service": "qagpt", "environment": self.deployment.environment}
        return _metric(NAMESPACE, name, common | dimensions, statistic)

    def logged_errors(self) -> cloudwatch.Metric:
        return _metric(self.log_namespace, LOGGED_ERRORS, {})

    def function(self, name: str, metric: str) -> cloudwatch.Metric:
        names = self.deployment.names
        deployed = names.runner(self.deployment.browser_runner) if name == "runner" else names.function(name)
        return _metric("AWS/Lambda", metric, {"FunctionName": deployed})

    def api(self, name: str) -> cloudwatch.Metric:
        return _metric("AWS/ApiGateway", name, {"ApiName": self.deployment.names.prefix})

    def mail(self, name: str) -> cloudwatch.Metric:
        return _metric("AWS/SNS", name, {"TopicName": self.deployment.names.review_topic})

    def throttles(self) -> dict[str, cloudwatch.Metric]:
        """By what was throttled."""
        names = self.deployment.names
        return {
            **{name: self.function(name, "Throttles") for name in MODULES},
            "table-reads": _metric("AWS/DynamoDB", "ReadThrottleEvents", {"TableName": names.prefix}),
            "table-writes": _metric("AWS/DynamoDB", "WriteThrottleEvents", {"TableName": names.prefix}),
            "machine": _metric("AWS/States", "ExecutionThrottled", {"StateMachineArn": names.machine_arn}),
        }


def daily(metric: cloudwatch.Metric) -> cloudwatch.Metric:
    return metric.with_(period=Duration.days(1))


class Alarm(NamedTuple):
    meaning: str
    metric: cloudwatch.IMetric
    # It goes off at this value, within the metric's period: five minutes, unless it is daily.
    threshold: float = 1


def alarms(metrics: Metrics) -> dict[str, Alarm]:
    """docs/runbook.md has an entry for each."""
    spend, errors = metrics.deployment.daily_spend_alarm_usd, metrics.logged_errors()
    return {
        "failed-runs": Alarm("A run failed.", metrics.own("RunsFailed")),
        "stage-errors": Alarm("Stages keep failing, though retries may hide it.", errors, 10),
        "finish-errors": Alarm("A run's end may not be recorded.", metrics.function("finish", "Errors")),
        "runner-errors": Alarm("The test runner itself failed.", metrics.function("runner", "Errors")),
        "api-errors": Alarm("The API answered with a 5xx.", metrics.api("5XXError")),
        "failed-mail": Alarm("SNS could not deliver a mail.", metrics.mail("NumberOfNotificationsFailed")),
        "failed-deliveries": Alarm("Tests did not reach their repository.", metrics.own("DeliveriesFailed")),
        "new-failures": Alarm("Approved tests began to fail.", metrics.own("NightlyNewFailures")),
        "failed-nights": Alarm("A scheduled run could not be finished.", metrics.own("NightsFailed")),
        "stale-gates": Alarm("A gate needed a reminder.", daily(metrics.own("GateReminders"))),
        "expired-runs": Alarm("Nobody answered a gate in time.", daily(metrics.own("RunsExpired"))),
        "spend": Alarm(f"Models cost ${spend:g} in a day.", daily(metrics.own("CostUsd")), spend),
        **{
            f"throttled-{name}": Alarm("AWS throttled it.", metric)
            for name, metric in metrics.throttles().items()
        },
    }


def graphs(metrics: Metrics) -> list[cloudwatch.GraphWidget]:
    """Three to a row."""
    own, documents = metrics.own, [kind.value for kind in Kind]
    lines: dict[str, Sequence[cloudwatch.IMetric]] = {
        "Runs": [own(f"Runs{event}") for event in RUN_EVENTS],
        "Verdicts": [own("Verdicts", verdict=verdict) for verdict in get_args(RunVerdict)],
        "Gate wait, median": [own("GateWait", "p50", gate=gate) for gate in [QUESTIONS, *documents]],
        "Judge score, mean": [own("JudgeScore", "Average", document=kind) for kind in documents],
        "Judge loops": [own("JudgeLoops", document=kind) for kind in documents],
        "Stage latency, p95": [own("StageLatency", "p95", stage=stage) for stage in [*STAGES, "run_shard"]],
        "Nights": [own("NightsCompleted"), own("NightsFailed"), own("NightlyNewFailures")],
        "Nightly tests": [own(f"Nightly{state}") for state in NIGHTLY_STATES],
        "Tokens": [own("InputTokens"), own("OutputTokens")],
        "Model cost, USD": [own("CostUsd")],
        "Mail and delivery": [
            metrics.mail("NumberOfMessagesPublished"),
            metrics.mail("NumberOfNotificationsDelivered"),
            own("GateReminders"),
            own("DeliveriesFailed"),
        ],
        "API requests": [metrics.api(name) for name in ("Count", "4XXError", "5XXError")],
        "Function errors": [metrics.function(name, "Errors") for name in MODULES],
        "Throttles": list(metrics.throttles().values()),
    }
    return [
        cloudwatch.GraphWidget(title=title, left=left, width=FULL_WIDTH // 3) for title, left in lines.items()
    ]


class MonitoringStack(QaGptStack):
    def __init__(self, app: App, deployment: Deployment) -> None:
        super().__init__(app, deployment, "monitoring", "alarms, the dashboard and saved queries")
        metrics, topic = Metrics(deployment), self._add_topic()
        self._count_logged_errors(metrics)
        watched = [self._add_alarm(name, alarm, topic) for name, alarm in alarms(metrics).items()]
        status = cloudwatch.AlarmStatusWidget(alarms=watched, width=FULL_WIDTH, height=5)
        cloudwatch.Dashboard(
            self,
            "Dashboard",
            # Dashboards are shared by all the regions of an account.
            dashboard_name=f"{self.names.prefix}-{self.region}",
            widgets=[[status], graphs(metrics)],
        )
        self._add_queries()

    def _add_topic(self) -> sns.Topic:
        topic, key = self.add_encrypted_topic(f"{self.names.prefix}-alarms")
        alarms_service = iam.ServicePrincipal("cloudwatch.amazonaws.com")
        ours = alarms_service.with_conditions({"StringEquals": {"aws:SourceAccount": Aws.ACCOUNT_ID}})
        key.grant(ours, *(f"kms:{action}*" for action in KEY_ACTIONS))
        topic.add_to_resource_policy(
            iam.PolicyStatement(principals=[ours], actions=["sns:Publish"], resources=[topic.topic_arn])
        )
        for address in sorted(set(self.deployment.operators)):
            topic.add_subscription(subscriptions.EmailSubscription(address))
        return topic

    def _count_logged_errors(self, metrics: Metrics) -> None:
        logs.MetricFilter(
            self,
            LOGGED_ERRORS,
            log_group=logs.LogGroup.from_log_group_name(self, "Logs", self.names.log_group("pipeline")),
            filter_pattern=logs.FilterPattern.string_value("$.level", "=", "ERROR"),
            metric_namespace=metrics.log_namespace,
            metric_name=LOGGED_ERRORS,
        )

    def _add_alarm(self, name: str, alarm: Alarm, topic: sns.Topic) -> cloudwatch.Alarm:
        added = cloudwatch.Alarm(
            self,
            name,
            alarm_name=f"{self.names.prefix}-{name}",
            alarm_description=f"{alarm.meaning} See docs/runbook.md.",
            metric=alarm.metric,
            threshold=alarm.threshold,
            evaluation_periods=1,
            treat_missing_data=cloudwatch.TreatMissingData.NOT_BREACHING,
        )
        added.add_alarm_action(actions.SnsAction(topic))
        return added

    def _add_queries(self) -> None:
        for name, commands in QUERIES.items():
            logs.CfnQueryDefinition(
                self,
                f"{name}-query",
                name=f"{self.names.prefix}/{name}",
                query_string="\n| ".join(commands),
                log_group_names=[self.names.log_group("pipeline"), self.names.log_group("api")],
            )


def _metric(
    namespace: str, name: str, dimensions: dict[str, str], statistic: str = "Sum"
) -> cloudwatch.Metric:
    return cloudwatch.Metric(
        namespace=namespace, metric_name=name, dimensions_map=dimensions, statistic=statistic
    )
