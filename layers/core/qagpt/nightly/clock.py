"""Starting a project's night, by its schedule or by hand, and keeping it going."""

import json
import secrets
from datetime import datetime, timedelta

from qagpt.datamodel import DataModel
from qagpt.errors import SupersededError
from qagpt.knowledge.schedule import next_time
from qagpt.nightly.projects import WatchedProject
from qagpt.observability import logger, measure
from qagpt.runs.start import run_id_for, start_once
from qagpt.services import Services
from qagpt.store.watch import Night, Shift, teams_in

# A schedule that was set just before its time is first seen just after it.
GRACE = timedelta(minutes=2)
MOST_DEATHS = 5


class NightRef(DataModel):
    """All that an execution knows of its night."""

    team: str
    project: str
    night_id: str
    execution: str


def start_night(project: WatchedProject, night_id: str, by: str) -> tuple[Night, bool]:
    """The project's night, and whether this call started it."""
    while True:
        shift = project.store.shift(project.key)
        if shift.night and (shift.night.status == "RUNNING" or shift.night.night_id == night_id):
            return shift.night, False
        night = Night(night_id=night_id, execution=night_id, by=by)
        if _begin(project, shift, night):
            return night, True


def tick(services: Services, at: datetime) -> None:
    """Start the nights that are due, and replace executions that have died. Safe at any time, and twice."""
    for team in teams_in(services.bucket):
        try:
            for project in WatchedProject.every(services, team):
                _revive(project)
                _follow_schedule(project, at)
        except Exception:
            # One team's trouble must not cost the others their night.
            logger.exception("Tick failed", team=team)
            measure(services.wiring.environment, {"NightsFailed": 1})


def hand_over(project: WatchedProject, shift: Shift, night: Night, **changes: object) -> None:
    execution = f"{night.night_id}-{secrets.token_hex(4)}"
    _begin(project, shift, night.model_copy(update={"execution": execution, **changes}))


def change_night(project: WatchedProject, night: Night, **changes: object) -> Night:
    changed = night.model_copy(update=changes)
    while (shift := project.store.shift(project.key)).night and shift.night.execution == night.execution:
        if project.store.advance(project.key, shift, night=changed):
            return changed
    raise SupersededError("Another execution has taken this night over.")


def _follow_schedule(project: WatchedProject, at: datetime) -> None:
    settings, shift = project.settings, project.store.shift(project.key)
    schedule = settings.schedule and f"{settings.schedule} {settings.timezone}"
    if schedule != shift.schedule:
        shift = project.store.advance(project.key, shift, schedule=schedule, ticked_at=at - GRACE) or Shift()
    due = schedule and shift.ticked_at and next_time(settings.schedule, settings.timezone, shift.ticked_at)
    if not due or due > at:
        return
    if shift.night and shift.night.status == "RUNNING":
        logger.warning("The last night is still running", team=project.team, project=project.key)
        project.store.advance(project.key, shift, ticked_at=at)
    else:
        night_id = run_id_for(project.team, project.key, due.timestamp())
        _begin(project, shift, Night(night_id=night_id, execution=night_id, by="the schedule"), ticked_at=at)


def _revive(project: WatchedProject) -> None:
    shift = project.store.shift(project.key)
    night = shift.night
    if night is None or night.status != "RUNNING" or _is_alive(project.services, night):
        return
    finished = sum(ticket.last_night == night.night_id for ticket in project.tickets())
    deaths = 1 if finished > night.finished else night.deaths + 1
    if deaths <= MOST_DEATHS:
        hand_over(project, shift, night, deaths=deaths, finished=finished)
    elif project.store.advance(project.key, shift, night=night.model_copy(update={"status": "FAILED"})):
        logger.error("Night failed", team=project.team, project=project.key, night=night.night_id)
        measure(project.services.wiring.environment, {"NightsFailed": 1})


def _is_alive(services: Services, night: Night) -> bool:
    machine = services.client("stepfunctions")
    executions = services.wiring.night_machine_arn.replace(":stateMachine:", ":execution:")
    try:
        found = machine.describe_execution(executionArn=f"{executions}:{night.execution}")
    except machine.exceptions.ExecutionDoesNotExist:
        return False
    return bool(found["status"] == "RUNNING")


def _begin(project: WatchedProject, shift: Shift, night: Night, **changes: object) -> bool:
    """One conditional write decides who starts it. If that caller dies here, the next tick does."""
    if not project.store.advance(project.key, shift, night=night, **changes):
        return False
    ref = NightRef(team=project.team, project=project.key, night_id=night.night_id, execution=night.execution)
    given = json.dumps({"night": ref.model_dump()})
    start_once(project.services, project.services.wiring.night_machine_arn, night.execution, given)
    return True
