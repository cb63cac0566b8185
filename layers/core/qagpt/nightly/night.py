"""The steps of a night's execution. Each is safe to repeat."""

from dataclasses import dataclass

from qagpt.errors import SupersededError
from qagpt.nightly.clock import NightRef
from qagpt.nightly.ending import wake_night
from qagpt.nightly.history import add_night
from qagpt.nightly.projects import WatchedProject
from qagpt.nightly.tickets import enrol_earlier_runs
from qagpt.runs.control import restart
from qagpt.runs.intake import rerun_tests
from qagpt.runs.start import RUN_ID_CHARS, run_id_for
from qagpt.services import Services
from qagpt.store.records import ACTIVE, NIGHTLY_PREFIX, Status
from qagpt.store.watch import Night, Shift, Watched

# A ticket adds 13 events to a history of 25,000 at most, and more for each retry and each long wait.
TICKETS_PER_EXECUTION = 500


@dataclass(frozen=True)
class Tonight:
    project: WatchedProject
    shift: Shift
    night: Night

    @classmethod
    def of(cls, services: Services, ref: NightRef) -> "Tonight":
        project = WatchedProject(services, ref.team, services.profile(ref.team), ref.project)
        shift = project.store.shift(project.key)
        if shift.night is None or shift.night.execution != ref.execution:
            raise SupersededError(f"Execution {ref.execution} no longer speaks for its night.")
        return cls(project, shift, shift.night)

    def run_id(self, ticket_id: str) -> str:
        return (NIGHTLY_PREFIX + run_id_for(self.night.night_id, ticket_id))[:RUN_ID_CHARS]

    def is_pending(self, ticket: Watched) -> bool:
        return not ticket.retired and ticket.last_night != self.night.night_id


def begin(tonight: Tonight) -> list[str]:
    project = tonight.project
    enrol_earlier_runs(project.services, project.team)
    return [each.ticket_id for each in project.tickets() if tonight.is_pending(each)][:TICKETS_PER_EXECUTION]


def rerun(tonight: Tonight, ticket_id: str, task_token: str) -> None:
    project, execution = tonight.project, tonight.night.execution
    services, ticket = project.services, project.store.ticket(ticket_id)
    assert ticket is not None
    run = services.runs.find(tonight.run_id(ticket_id))
    if run and run.status in ACTIVE and run.night != execution:
        # What killed the night's last execution may have killed this one's too. Finished shards are kept.
        run = restart(services, run)
    elif run is None or run.checkpoint.step == 0:
        run = rerun_tests(
            services,
            services.runs.get(run.rerun_of if run else ticket.run_id),
            tonight.run_id(ticket_id),
            by=tonight.night.by,
        )
    # The run's end reads the token from the item that this writes, so one of the two sees the other.
    waiting = services.runs.change(run, tuple(Status), night=execution, night_token=task_token)
    if waiting:
        wake_night(services, waiting)


def record(tonight: Tonight, ticket_id: str, error: str) -> None:
    """`error` is why its rerun could not be started."""
    project, run_id = tonight.project, tonight.run_id(ticket_id)
    services, ticket = project.services, project.store.ticket(ticket_id)
    assert ticket is not None
    run = services.runs.find(run_id)
    if run and run.status == Status.COMPLETED:
        add_night(project.store, ticket, run_id, services.objects(run_id).report.get())
    else:
        add_night(project.store, ticket, run_id, error or (run and run.error) or "The run was cancelled.")
    project.store.change(ticket_id, last_night=tonight.night.night_id)
