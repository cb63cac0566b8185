"""A project's page and a ticket's history. More tickets mean no more reads."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from aws_lambda_powertools.event_handler.router import APIGatewayRouter

from qagpt.errors import InputError, NotFoundError
from qagpt.knowledge.schedule import next_time
from qagpt.nightly.clock import start_night
from qagpt.nightly.drift import GRAVEST_FIRST
from qagpt.nightly.history import RESULTS_KEPT
from qagpt.nightly.overview import as_csv, flakiest, rows_of
from qagpt.nightly.projects import WatchedProject, watch_of
from qagpt.nightly.tickets import retire
from qagpt.runs.start import new_run_id, run_id_for
from qagpt.store.history import History
from qagpt.store.records import now
from qagpt.store.watch import Watched
from qagpt.web.dashboard.member import Member, for_members
from qagpt.web.responses import Reply, download, redirect

router = APIGatewayRouter()
ROWS = 50
COLUMNS = 30
CHANGES_SHOWN = 7


@for_members(router, "GET", "/dashboard/projects")
def every_project(member: Member) -> Reply:
    projects = WatchedProject.every(member.services, member.caller.team)
    return member.page("projects", projects=[(each, each.board()) for each in projects], states=GRAVEST_FIRST)


@for_members(router, "GET", "/dashboard/project")
def show(member: Member) -> Reply:
    project, state = _project(member), member.query.get("state", "")
    board, settings = project.board(), project.settings
    rows = rows_of(board)
    counts = Counter(row.state for row in rows)
    return member.page(
        "project",
        project=project,
        night=project.store.shift(project.key).night,
        next_at=settings.schedule and next_time(settings.schedule, settings.timezone, now()),
        nights=board.nights[-COLUMNS:],
        last=board.nights[-1] if board.nights else None,
        changes=[each for each in reversed(board.nights) if each.digest][:CHANGES_SHOWN],
        counts={name: counts[name] for name in (*GRAVEST_FIRST, "retired") if counts[name]},
        state=state,
        flakiest=flakiest(board),
        states=GRAVEST_FIRST,
        slots=COLUMNS,
        **_paged(member, [row for row in rows if state in ("", row.state)]),
    )


@for_members(router, "GET", "/dashboard/project/csv")
def export(member: Member) -> Reply:
    return download("requirements.csv", as_csv(rows_of(_project(member).board())))


@for_members(router, "GET", "/dashboard/project/history")
def history(member: Member) -> Reply:
    project, ticket = _project(member), _ticket(member)
    found = project.store.history(ticket.ticket_id).find() or History()
    tests = sorted(found.tests.items(), key=lambda item: GRAVEST_FIRST.index(item[1].points[-1].state))
    return member.page(
        "history",
        project=project,
        ticket=ticket,
        runs={played.number: played for played in found.runs},
        kept=RESULTS_KEPT,
        slots=COLUMNS,
        **_paged(member, tests),
    )


@for_members(router, "POST", "/dashboard/project/rerun")
def rerun(member: Member) -> Reply:
    project = _project(member)
    # The form's nonce makes a double click start one night.
    start_night(project, run_id_for(project.team, member.form["nonce"] or new_run_id()), member.caller.name)
    return redirect("/dashboard/project", key=project.key)


@for_members(router, "POST", "/dashboard/project/retire")
def retire_ticket(member: Member) -> Reply:
    project, ticket = _project(member), _ticket(member)
    holding = WatchedProject.holding(member.services, project.team, ticket.project)
    retire(holding, ticket, member.form["retired"] == "yes")
    return redirect("/dashboard/project/history", key=project.key, ticket=ticket.ticket_id)


def _asked(member: Member, name: str) -> str:
    return member.query.get(name) or member.form[name]


def _project(member: Member) -> WatchedProject:
    return WatchedProject.named(member.services, member.caller.team, _asked(member, "key"))


def _ticket(member: Member) -> Watched:
    ticket = watch_of(member.services, member.caller.team).ticket(_asked(member, "ticket"))
    if ticket is None:
        raise NotFoundError("There is no such ticket. The project's page lists those that it has.")
    return ticket


def _paged(member: Member, rows: Sequence[object]) -> dict[str, Any]:
    asked = member.query.get("page") or "1"
    if not (asked.isdecimal() and len(asked) < 9 and int(asked)):
        raise InputError("There is no such page.", "Start again from the project.")
    number = int(asked)
    return {
        "rows": rows[(number - 1) * ROWS : number * ROWS],
        "number": number,
        "pages": -(-len(rows) // ROWS),
    }
