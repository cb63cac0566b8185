"""The dashboard's first page, with its charts. It makes three queries, however many runs there are."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

from aws_lambda_powertools.event_handler.router import APIGatewayRouter

from qagpt.documents.kinds import Kind
from qagpt.errors import InputError
from qagpt.knowledge.profile import domain_name
from qagpt.store.records import Run, Status
from qagpt.web.dashboard.at_the_gate import place_among
from qagpt.web.dashboard.member import Member, for_members
from qagpt.web.dashboard.standing import STANDINGS, Standing, standing_of
from qagpt.web.responses import Reply

router = APIGatewayRouter()
COLUMNS = 24
# Shown even where no run stands so.
COUNTED = ("pass", "healed", "incomplete", "fail", Status.FAILED, Status.WAITING_APPROVAL)

LISTED = 20
RECENT = 100
WAITING = 500
CURSOR = re.compile(r"[0-9a-f-]{0,64}")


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


@for_members(router, "GET", "/dashboard")
def overview(member: Member) -> Reply:
    runs, team = member.services.runs, member.caller.team
    wanted, domain, after = _filters(member)
    status, verdict = (wanted.status, wanted.verdict) if wanted else (None, "")
    listed, older = runs.page(team, LISTED, after, status, domain, verdict)
    recent, before_recent = runs.page(team, RECENT)
    waiting, more_waiting = runs.page(team, WAITING, status=Status.WAITING_APPROVAL)
    waiting.sort(key=lambda run: run.created_at)
    return member.page(
        "overview",
        runs=listed,
        older=older,
        filters={"status": wanted.code if wanted else "", "domain": domain},
        standings=STANDINGS.values(),
        domains=sorted({run.domain for run in recent} | ({domain} - {""})),
        recent=len(recent),
        has_more=before_recent is not None,
        trends=trends(recent),
        slots=COLUMNS,
        theirs=[run for run in waiting if place_among(run.waiting_for, member.caller.person)],
        waiting=_by_reviewer(waiting),
        more_waiting=more_waiting,
    )


def _averaged(values: list[tuple[Run, float]]) -> Chart:
    return Chart(sum(value for _, value in values) / len(values) if values else None, values[-COLUMNS:])


def _filters(member: Member) -> tuple[Standing | None, str, str]:
    status, domain, after = (member.query.get(name, "") for name in ("status", "domain", "after"))
    if status not in ("", *STANDINGS) or not CURSOR.fullmatch(after):
        raise InputError("There is no such list of runs.", "Start again from the dashboard.")
    return STANDINGS.get(status), domain and domain_name(domain), after


def _by_reviewer(waiting: list[Run]) -> dict[str, list[Run]]:
    queues = defaultdict(list)
    for run in waiting:
        for reviewer in run.waiting_for:
            queues[reviewer].append(run)
    return dict(queues)
