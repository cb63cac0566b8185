"""One line of `qagpt doctor`. A check says what it saw, or raises an error that has the remedy."""

from collections.abc import Callable
from typing import Literal

from qagpt.datamodel import DataModel
from qagpt.errors import QaGptError

State = Literal["ok", "warning", "failed"]


class Diagnosis(DataModel):
    subject: str
    state: State
    detail: str


def examine(subject: str, check: Callable[[], str], otherwise: State = "failed") -> Diagnosis:
    try:
        return Diagnosis(subject=subject, state="ok", detail=check())
    except QaGptError as error:
        return Diagnosis(subject=subject, state=otherwise, detail=str(error))
