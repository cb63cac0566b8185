"""What a new result changes, against the test's history."""

from collections.abc import Iterator
from statistics import median

from qagpt.nightly.states import PASSING, SAYS_NOTHING, Seen
from qagpt.store.history import CaseHistory, Change, ChangeKind, Point, State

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
