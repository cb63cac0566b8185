"""/projects: scheduled runs, and their history."""

import re
from datetime import datetime
from typing import Annotated
from urllib.parse import quote, unquote

from aws_lambda_powertools.event_handler.openapi.params import Query
from aws_lambda_powertools.event_handler.router import APIGatewayRouter
from pydantic import BaseModel, ConfigDict, Field

from qagpt.api.runs import IdempotencyKey, caller
from qagpt.nightly.clock import start_night
from qagpt.nightly.drift import gravest
from qagpt.nightly.projects import WatchedProject
from qagpt.nightly.tickets import retire
from qagpt.runs.start import new_run_id, run_id_for
from qagpt.services import current_services
from qagpt.store.history import History, NightSummary, State

router = APIGatewayRouter()
_KEYED_PATH = re.compile(r"^/projects/(.+)(/\w+)/?$")
RESULTS_SHOWN = 20_000


class NightStarted(BaseModel):
    night_id: str
    started: bool = Field(description="False when this night was under way, or was asked for before.")


class TicketState(BaseModel):
    key: str
    title: str
    state: State
    retired: bool


class ProjectStatus(BaseModel):
    project: str
    schedule: str
    night_id: str | None = Field(description="The newest night.")
    status: str | None = Field(description="Its status: RUNNING, COMPLETED or FAILED.")
    last_night: NightSummary | None = Field(description="The newest night that was completed.")
    tickets: list[TicketState]


class Retirement(BaseModel):
    model_config = ConfigDict(extra="forbid")

    ticket: str = Field(min_length=1, max_length=200, description="Its key.")
    retired: bool = True


class PastResult(BaseModel):
    run_id: str
    at: datetime
    state: State
    duration_ms: int
    heals: int


class TicketHistory(BaseModel):
    tests: dict[str, list[PastResult]] = Field(description="By test, oldest first.")


def with_key_quoted(path: str) -> str:
    """A project's key may hold slashes, as "acme/shop" does, and a route takes one segment for it."""
    return _KEYED_PATH.sub(lambda found: f"/projects/{quote(unquote(found[1]), safe='')}{found[2]}", path)


@router.post("/projects/<key>/rerun", summary="Run a project's approved tests now", status_code=202)
def rerun(key: str, idempotency_key: IdempotencyKey = None) -> NightStarted:
    project = _project(key)
    night_id = run_id_for(project.team, project.key, idempotency_key) if idempotency_key else new_run_id()
    night, started = start_night(project, night_id, caller().name)
    return NightStarted(night_id=night.night_id, started=started)


@router.get("/projects/<key>/status", summary="A project's tickets, and its last night")
def status(key: str) -> ProjectStatus:
    project = _project(key)
    night, board = project.store.shift(project.key).night, project.board()
    return ProjectStatus(
        project=project.key,
        schedule=project.settings.schedule,
        night_id=night.night_id if night else None,
        status=night.status if night else None,
        last_night=board.nights[-1] if board.nights else None,
        tickets=[
            TicketState(
                key=each.key,
                title=each.title,
                state=gravest(standing.state for standing in each.requirements),
                retired=each.retired,
            )
            for each in board.tickets.values()
        ],
    )


@router.get("/projects/<key>/history", summary="The past results of a ticket's tests")
def history(key: str, ticket: Annotated[str, Query(max_length=200)]) -> TicketHistory:
    project = _project(key)
    found = project.store.history(project.ticket(ticket).ticket_id).find() or History()
    runs = {played.number: played for played in found.runs}
    # So that a suite of thousands of cases fits one response.
    newest = max(1, RESULTS_SHOWN // max(1, len(found.tests)))
    return TicketHistory(
        tests={
            name: [
                PastResult(run_id=runs[point.run].run_id, at=runs[point.run].at, **point._asdict())
                for point in test.points[-newest:]
            ]
            for name, test in found.tests.items()
        }
    )


@router.post("/projects/<key>/retire", summary="Leave a ticket out of scheduled runs, or bring it back")
def retire_ticket(key: str, body: Retirement) -> Retirement:
    project = _project(key)
    ticket = retire(project, project.ticket(body.ticket), body.retired)
    return Retirement(ticket=ticket.key, retired=ticket.retired)


def _project(key: str) -> WatchedProject:
    return WatchedProject.named(current_services(), caller().team, unquote(key))
