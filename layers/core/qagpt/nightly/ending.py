"""What the end of a run means to scheduled runs."""

from qagpt.nightly.waking import wake_night
from qagpt.services import Services
from qagpt.store.records import Run, Status


def run_ended(services: Services, run: Run) -> None:
    wake_night(services, run)
    if run.status == Status.COMPLETED and not run.rerun_of:
        # Only now, since it loads the documents' parsers.
        from qagpt.nightly.tickets import enrol

        enrol(services, run)
