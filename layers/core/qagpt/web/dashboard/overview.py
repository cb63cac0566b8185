"""The dashboard's first page. It makes three queries, however many runs there are."""

import re
from collections import defaultdict

from aws_lambda_powertools.event_handler.router import APIGatewayRouter

from qagpt.errors import InputError
from qagpt.knowledge.profile import domain_name
from qagpt.store.records import Run, Status
from qagpt.web.dashboard.at_the_gate import place_among
from qagpt.web.dashboard.member import Member, for_members
from qagpt.web.dashboard.standing import STANDINGS, Standing
from qagpt.web.dashboard.trends import COLUMNS, trends
from qagpt.web.responses import Reply

router = APIGatewayRouter()
LISTED = 20
RECENT = 100
WAITING = 500
CURSOR = re.compile(r"[0-9a-f-]{0,64}")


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
