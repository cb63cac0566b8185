"""The ticket's status comment. It is written from what is stored, so a late or repeated call does no harm."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from qagpt.documents.kinds import Kind
from qagpt.errors import QaGptError, TransientError
from qagpt.observability import logger
from qagpt.services import Services
from qagpt.store.records import ACTIVE, Run, Status
from qagpt.store.ticket_events import TicketEvents
from qagpt.ticket import Origin
from qagpt.trackers.summary import Summary, status_summary

TURN_S = 60
LOOK_AGAIN_S = 0.25
ENDINGS = {
    Status.FAILED: "The run stopped on a fault. Its team can resume it.",
    Status.CANCELLED: "The run was cancelled.",
    Status.EXPIRED: "Nobody reviewed it in time. Its team can resume it.",
}


def update_comment(services: Services, about: dict[str, Any]) -> None:
    """`about` names a run, or the team and origin of a ticket that was refused."""
    try:
        if "run_id" not in about:
            write_comment(services, about["team"], Origin.model_validate(about["origin"]))
        elif (request := services.objects(about["run_id"]).request.get()).has_comment:
            assert request.ticket.origin is not None
            run = services.runs.get(about["run_id"])
            write_comment(services, run.team, request.ticket.origin, run.run_id)
    except TransientError:
        # Lambda tries an event twice more.
        raise
    except QaGptError as error:
        logger.error("The status comment was not written", reason=str(error))


def write_comment(services: Services, team: str, origin: Origin, run_id: str = "") -> None:
    # Most runs deliver nothing, and needn't import an HTTP client.
    from qagpt.trackers.delivery import access_for, keep_comment

    access = access_for(origin.tracker, services.settings_with_secrets())
    if access is None:
        return
    events = TicketEvents(services.table, team, origin)
    with _in_turn(events):
        run = _speaker(services, team, origin, run_id)
        refusal = events.last().refusal
        if run or refusal:
            keep_comment(access, origin, _summary(services, run, refusal))


@contextmanager
def _in_turn(events: TicketEvents) -> Iterator[None]:
    """Two writers at once would each find no comment, and make one. A dead writer's turn runs out."""
    while not events.take_turn(TURN_S):
        time.sleep(LOOK_AGAIN_S)
    try:
        yield
    finally:
        events.end_turn()


def _speaker(services: Services, team: str, origin: Origin, run_id: str) -> Run | None:
    """The run of the ticket's newest text. Once that has ended, a night's rerun speaks for the tests."""
    asked = services.runs.find(run_id) if run_id else None
    tracked = services.team(team).tracked(origin)
    newest = services.runs.find(tracked.run_id) if tracked else None
    if asked and asked.is_nightly and not (newest and newest.status in ACTIVE):
        return asked
    return newest or asked


def _summary(services: Services, run: Run | None, refusal: str) -> Summary:
    refused = "The ticket's newest text was refused. Edit it to try again."
    if run is None:
        return status_summary(refused, None, "", refusal=refusal)
    has_result = run.status == Status.COMPLETED or (run.status == Status.RUNNING and run.stage == "deliver")
    report = services.objects(run.run_id).report.get() if has_result else None
    delivered = services.runs.get(run.rerun_of) if run.rerun_of else run
    status = _result(run) if has_result else ENDINGS.get(run.status) or _progress(run)
    return status_summary(
        f"{refused} Of the text before: {status}" if refusal else status,
        report,
        delivered.delivery_url,
        run_url=services.run_url(run.run_id),
        refusal=refusal,
    )


def _result(run: Run) -> str:
    if run.is_nightly:
        found = "Tests are failing" if run.verdict == "fail" else "No test fails any more"
        return f"{found}, as of the scheduled run of {run.created_at:%Y-%m-%d}."
    return "The tests have run" + (", but could not be delivered." if run.delivery_error else ".")


def _progress(run: Run) -> str:
    state = run.checkpoint
    if run.status == Status.WAITING_APPROVAL:
        if run.stage == "gate_questions":
            return "Waiting for a reviewer to answer questions about the ticket."
        awaited = "patch" if state.mending else Kind(run.stage.removeprefix("gate_")).label
        return f"Waiting for a reviewer to approve the {awaited}."
    return "Working on what a reviewer has decided." if state.step > 1 else "Started: reading the ticket."
