"""The dashboard's graphs, three to a row."""

from collections.abc import Sequence
from typing import get_args

from aws_cdk import aws_cloudwatch as cloudwatch

from qagpt.documents.kinds import Kind
from qagpt.results import RunVerdict
from qagpt.store.records import QUESTIONS
from qagpt_lambdas.catalogue import MODULES, STAGES
from qagpt_stacks.monitoring.metrics import Metrics

RUN_EVENTS = ("Started", "Completed", "Failed", "Cancelled", "Expired")
NIGHTLY_STATES = ("Passed", "Healed", "Flaky", "Failed", "Blocked")
FULL_WIDTH = 24


def graphs(metrics: Metrics) -> list[cloudwatch.GraphWidget]:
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
