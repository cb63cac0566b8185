"""The alarms. docs/runbook.md has an entry for each."""

from typing import NamedTuple

from aws_cdk import aws_cloudwatch as cloudwatch

from qagpt_stacks.monitoring.metrics import Metrics, daily


class Alarm(NamedTuple):
    meaning: str
    metric: cloudwatch.IMetric
    # It goes off at this value, within the metric's period: five minutes, unless it is daily.
    threshold: float = 1


def alarms(metrics: Metrics) -> dict[str, Alarm]:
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
