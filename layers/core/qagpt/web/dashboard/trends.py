"""The figures behind the dashboard's charts."""

from collections import Counter
from dataclasses import dataclass

from qagpt.documents.kinds import Kind
from qagpt.store.records import Run, Status
from qagpt.web.dashboard.standing import STANDINGS, Standing, standing_of

COLUMNS = 24
# Shown even where no run stands so.
COUNTED = ("pass", "healed", "incomplete", "fail", Status.FAILED, Status.WAITING_APPROVAL)


@dataclass(frozen=True)
class Chart:
    """Over all the runs, with a column for each of the newest, oldest first."""

    overall: float | None
    columns: list[tuple[Run, float]]


@dataclass(frozen=True)
class Trends:
    standings: dict[Standing, int]
    first_pass: Chart
    revisions: Chart
    cost: Chart
    # Runs whose model has no known price, which the cost leaves out.
    unpriced: int


def trends(newest_first: list[Run]) -> Trends:
    runs = newest_first[::-1]
    completed = [run for run in runs if run.status == Status.COMPLETED]
    reviewed = [run for run in completed if not (run.is_suite or run.rerun_of)]
    costs = [(run, run.usage.cost_usd) for run in runs if run.usage.cost_usd is not None]
    counts = Counter(map(standing_of, runs))
    return Trends(
        standings={each: counts[each] for each in STANDINGS.values() if counts[each] or each.code in COUNTED},
        first_pass=_averaged([(run, run.first_pass_approvals / len(Kind)) for run in reviewed]),
        revisions=_averaged([(run, run.revisions) for run in reviewed]),
        cost=Chart(sum(cost for _, cost in costs) if costs else None, costs[-COLUMNS:]),
        unpriced=len(runs) - len(costs),
    )


def _averaged(values: list[tuple[Run, float]]) -> Chart:
    return Chart(sum(value for _, value in values) / len(values) if values else None, values[-COLUMNS:])
