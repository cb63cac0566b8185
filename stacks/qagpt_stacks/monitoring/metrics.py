"""One environment's metrics: those of qagpt.observability, and those that AWS keeps."""

from dataclasses import dataclass

from aws_cdk import Duration
from aws_cdk import aws_cloudwatch as cloudwatch

from qagpt.observability import NAMESPACE
from qagpt_lambdas.catalogue import MODULES
from qagpt_stacks.deployment import Deployment

LOGGED_ERRORS = "LoggedErrors"


@dataclass(frozen=True)
class Metrics:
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


def _metric(
    namespace: str, name: str, dimensions: dict[str, str], statistic: str = "Sum"
) -> cloudwatch.Metric:
    return cloudwatch.Metric(
        namespace=namespace, metric_name=name, dimensions_map=dimensions, statistic=statistic
    )
