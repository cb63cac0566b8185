"""JSON logs and CloudWatch metrics. Callers pass the run id, as handlers may share a process."""

from aws_lambda_powertools import Logger
from aws_lambda_powertools.metrics import EphemeralMetrics, MetricUnit

NAMESPACE = "QAGPT"
# Every other metric is a count.
UNITS = {
    "JudgeScore": MetricUnit.NoUnit,
    "GateWait": MetricUnit.Seconds,
    "CostUsd": MetricUnit.NoUnit,
    "StageLatency": MetricUnit.Milliseconds,
}

logger = Logger(service="qagpt", level="INFO")


def measure(environment: str, values: dict[str, float], **dimensions: str) -> None:
    metrics = EphemeralMetrics(namespace=NAMESPACE, service="qagpt")
    for name, value in {"environment": environment, **dimensions}.items():
        metrics.add_dimension(name, value)
    for name, amount in values.items():
        metrics.add_metric(name, UNITS.get(name, MetricUnit.Count), amount)
    metrics.flush_metrics()
