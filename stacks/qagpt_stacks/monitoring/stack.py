"""Alarms that mail the operators, one dashboard, and saved queries."""

from aws_cdk import App, Aws
from aws_cdk import aws_cloudwatch as cloudwatch
from aws_cdk import aws_cloudwatch_actions as actions
from aws_cdk import aws_iam as iam
from aws_cdk import aws_logs as logs
from aws_cdk import aws_sns as sns
from aws_cdk import aws_sns_subscriptions as subscriptions

from qagpt_stacks.deployment import Deployment
from qagpt_stacks.monitoring.alarms import Alarm, alarms
from qagpt_stacks.monitoring.dashboard import FULL_WIDTH, graphs
from qagpt_stacks.monitoring.metrics import LOGGED_ERRORS, Metrics
from qagpt_stacks.monitoring.queries import QUERIES
from qagpt_stacks.stack import KEY_ACTIONS, QaGptStack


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
