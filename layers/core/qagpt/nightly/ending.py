"""What the end of a run means to scheduled runs."""

from qagpt.review.settle import answer_token
from qagpt.services import Services
from qagpt.store.records import ACTIVE, Run, Status


def run_ended(services: Services, run: Run) -> None:
    wake_night(services, run)
    if run.status == Status.COMPLETED and not run.rerun_of:
        # Only now, since it loads the documents' parsers.
        from qagpt.nightly.tickets import enrol

        enrol(services, run)


def wake_night(services: Services, run: Run) -> None:
    """A night waits for each of its reruns, and is woken when one ends."""
    if run.night_token and run.status not in ACTIVE:
        answer_token(services, run.night_token, "{}")
