"""What one result says of its test, and what it changes against the test's history."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from statistics import median
from typing import get_args

from qagpt.results import CaseResult
from qagpt.store.history import CaseHistory, Change, ChangeKind, Point, State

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

RECENT = 7
SLOWER_TIMES = 3
SLOWER_MS = 2000
LEAST_TIMINGS = 3

BACK_FROM: dict[State, ChangeKind] = {"down": "up", "blocked": "unblocked"}
NEWLY: dict[State, ChangeKind] = {
    "down": "down",
    "blocked": "blocked",
    "fail": "failing",
    "flaky": "flaky",
    "unproven": "unproven",
    "not_run": "not_run",
}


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


def changes_of(name: str, history: CaseHistory, seen: Seen) -> Iterator[Change]:
    last = history.points[-1].state if history.points else "pass"
    # An outage is passed over, so that the night after it is compared with the night before.
    telling = [point for point in history.points if point.state not in SAYS_NOTHING]
    known = telling[-1].state if telling else "pass"
    if seen.state in SAYS_NOTHING:
        earlier = [last]
    elif seen.state == "flaky":
        earlier = [point.state for point in telling[-RECENT:]]
    else:
        earlier = [known]
    if seen.state in NEWLY and seen.state not in earlier:
        group = "" if seen.state == "down" else seen.group
        yield Change(kind=NEWLY[seen.state], test=name, detail=seen.cause, group=group)
    if last in BACK_FROM and seen.state not in SAYS_NOTHING:
        yield Change(kind=BACK_FROM[last], test=name)
    if seen.state in PASSING:
        yield from _while_passing(name, history, telling, seen)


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


def _while_passing(name: str, history: CaseHistory, telling: list[Point], seen: Seen) -> Iterator[Change]:
    if telling and telling[-1].state in ("fail", "not_run"):
        yield Change(kind="recovered", test=name)
    for heal in seen.heals:
        if heal not in history.heals:
            yield Change(kind="healed", test=name, detail=heal, group=heal)
    # Healing takes time of its own.
    timings = [point.duration_ms for point in telling if point.state in PASSING and not point.heals][-RECENT:]
    if len(timings) >= LEAST_TIMINGS and not seen.heals:
        usual = median(timings)
        limit = max(usual * SLOWER_TIMES, usual + SLOWER_MS)
        if timings[-1] < limit <= seen.duration_ms:
            detail = f"{seen.duration_ms / 1000:.1f} s, where {usual / 1000:.1f} s is usual"
            yield Change(kind="slower", test=name, detail=detail, group=f"{name} {detail}")
