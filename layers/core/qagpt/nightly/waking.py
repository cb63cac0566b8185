"""A night waits for each of its reruns, and is woken when one ends."""

from qagpt.review.settle import answer_token
from qagpt.services import Services
from qagpt.store.records import ACTIVE, Run


def wake_night(services: Services, run: Run) -> None:
    if run.night_token and run.status not in ACTIVE:
        answer_token(services, run.night_token, "{}")
