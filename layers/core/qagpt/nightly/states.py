"""What one result says of its test, in the history's terms."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import get_args

from qagpt.results import CaseResult
from qagpt.store.history import State

GRAVEST_FIRST: tuple[State, ...] = get_args(State)
SAYS_NOTHING = ("down", "blocked")
PASSING = ("pass", "healed", "unproven")
CAUSE_CHARS = 300

_AWAY = re.compile(
    r"could not be reached|answered 50[234]|Connect(ion)?(Error|Timeout|Refused)|Connection refused"
    r"|net::ERR_(CONNECTION|NAME|ADDRESS|EMPTY)"
)
# Ids and times, which differ between two failures that have one cause. A status code stays.
_PARTICULARS = re.compile(r"\b(?=[a-f-]*\d)[0-9a-f-]{6,}\b|\d{4,}|(?<=/)\d+\b")


@dataclass(frozen=True)
class Seen:
    state: State
    duration_ms: int = 0
    heals: list[str] = field(default_factory=list)
    cause: str = ""

    @property
    def group(self) -> str:
        return _PARTICULARS.sub("#", self.cause)


def gravest(states: Iterable[State]) -> State:
    return min(states, key=GRAVEST_FIRST.index, default="not_run")


def seen_in(test: CaseResult, rejected_heals: Collection[str] = ()) -> Seen:
    heals = sorted({f"{heal.old_locator} is now {heal.new_locator}" for heal in test.heals})
    if rejected := [heal for heal in heals if heal in rejected_heals]:
        return Seen("fail", test.duration_ms, cause=f"A reviewer rejected this heal: {rejected[0]}")
    state = _state(test)
    return Seen(state, test.duration_ms, heals if state in PASSING else [], _cause(test, state))


def _state(test: CaseResult) -> State:
    match test.verdict:
        case "fail" | "error" if test.rca and test.rca.cause == "env_fault":
            return "down" if _AWAY.search(test.rca.notes) else "blocked"
        case "fail" | "error":
            return "fail"
        case "flaky":
            return "flaky"
        case "pass" | "healed":
            return "unproven" if test.lacks_proof else test.verdict
    return "not_run"


def _cause(test: CaseResult, state: State) -> str:
    if test.rca is None:
        return (test.proof_note if state == "unproven" else test.reason)[:CAUSE_CHARS]
    step = "" if state in SAYS_NOTHING else test.rca.evidence.step
    return " ".join((f"{step}: " * bool(step) + test.rca.notes).split())[:CAUSE_CHARS]
