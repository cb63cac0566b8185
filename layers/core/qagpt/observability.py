"""JSON logs and CloudWatch metrics. Callers pass the run id, as handlers may share a process."""

from aws_lambda_powertools import Logger
from aws_lambda_powertools.metrics import EphemeralMetrics, MetricUnit

NAMESPACE = "QAGPT"
UNITS = {
    "RunsStarted": MetricUnit.Count,
    "RunsCompleted": MetricUnit.Count,
    "RunsFailed": MetricUnit.Count,
    "RunsCancelled": MetricUnit.Count,
    "RunsExpired": MetricUnit.Count,
    "Verdicts": MetricUnit.Count,
    "DeliveriesFailed": MetricUnit.Count,
    "NightsCompleted": MetricUnit.Count,
    "NightsFailed": MetricUnit.Count,
    "NightlyPassed": MetricUnit.Count,
    "NightlyHealed": MetricUnit.Count,
    "NightlyFlaky": MetricUnit.Count,
    "NightlyFailed": MetricUnit.Count,
    "NightlyBlocked": MetricUnit.Count,
    "NightlyNewFailures": MetricUnit.Count,
    "JudgeScore": MetricUnit.NoUnit,
    "JudgeLoops": MetricUnit.Count,
    "GateWait": MetricUnit.Seconds,
    "GateReminders": MetricUnit.Count,
    "InputTokens": MetricUnit.Count,
    "OutputTokens": MetricUnit.Count,
    "CostUsd": MetricUnit.NoUnit,
    "StageLatency": MetricUnit.Milliseconds,
}

logger = Logger(service="qagpt", level="INFO")


def measure(environment: str, values: dict[str, float], **dimensions: str) -> None:
    metrics = EphemeralMetrics(namespace=NAMESPACE, service="qagpt")
    for name, value in {"environment": environment, **dimensions}.items():
        metrics.add_dimension(name, value)
    for name, amount in values.items():
        metrics.add_metric(name, UNITS[name], amount)
    metrics.flush_metrics()
