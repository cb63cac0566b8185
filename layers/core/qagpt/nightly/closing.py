"""The end of a night: its summary is stored once, and then each party is told once."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from qagpt.errors import InputError
from qagpt.nightly import telling
from qagpt.nightly.clock import change_night, hand_over
from qagpt.nightly.digest import Found, digest_lines, headline
from qagpt.nightly.history import RESULTS_KEPT, listed
from qagpt.nightly.night import Tonight
from qagpt.nightly.operations import changed_operations, changes_for, present_operations
from qagpt.nightly.patch import propose_patch
from qagpt.nightly.projects import WatchedProject
from qagpt.observability import logger, measure
from qagpt.stages.status import ask_for_comment
from qagpt.store.history import History, Listed, NightSummary, Operations, State
from qagpt.store.records import now
from qagpt.store.watch import Watched

METRICS: dict[str, tuple[State, ...]] = {
    "NightlyPassed": ("pass", "unproven"),
    "NightlyHealed": ("healed",),
    "NightlyFlaky": ("flaky",),
    "NightlyFailed": ("fail",),
    "NightlyBlocked": ("down", "blocked"),
}


@dataclass
class Tally:
    """What the tickets' histories come to. They are read one at a time, since together they are large."""

    board: dict[str, Listed] = field(default_factory=dict)
    found: list[Found] = field(default_factory=list)
    counts: Counter[State] = field(default_factory=Counter)
    duration_ms: int = 0
    run_ids: list[str] = field(default_factory=list)
    # The reruns of the tickets that began or ceased to fail.
    turned: list[str] = field(default_factory=list)
    healed: list[tuple[Watched, str]] = field(default_factory=list)
    requests: list[tuple[str, list[str]]] = field(default_factory=list)

    def add(self, ticket: Watched, history: History, run_id: str) -> None:
        self.board[ticket.ticket_id] = listed(ticket, history)
        if ticket.retired or not history.runs or history.runs[-1].run_id != run_id:
            return
        points = [test.points[-1] for test in history.tests.values()]
        self.counts.update(point.state for point in points)
        self.duration_ms += sum(point.duration_ms for point in points)
        self.found += [(ticket.key, change) for change in history.changes]
        self.run_ids.append(run_id)
        self.requests.append((ticket.key, history.requests))
        if any(change.kind in ("failing", "recovered") for change in history.changes):
            self.turned.append(run_id)
        if any(point.heals for point in points):
            self.healed.append((ticket, run_id))


def close(tonight: Tonight) -> None:
    project, night, tickets = tonight.project, tonight.night, tonight.project.tickets()
    if night.status != "RUNNING":
        return
    if any(map(tonight.is_pending, tickets)):
        hand_over(project, tonight.shift, night)
        return
    tally = Tally()
    for ticket in tickets:
        history = project.store.history(ticket.ticket_id).find() or History()
        tally.add(ticket, history, tonight.run_id(ticket.ticket_id))
    stored = (each for each in project.board().nights if each.night_id == night.night_id)
    summary = next(stored, None) or _summarise(tonight, tally)
    parties: dict[str, Callable[[], str | None]] = {
        "mail": lambda: telling.mail_digest(project, summary),
        "tickets": lambda: _comment(project, tally),
        "chat": lambda: telling.post_digest(project, summary),
        "TestRail": lambda: telling.publish(project, summary, tally.run_ids),
        "metrics": lambda: _measure(project, tally),
    }
    for name, tell in parties.items():
        if name not in night.told:
            if problem := tell():
                _note_problem(project, summary, problem)
            night = change_night(project, night, told=[*night.told, name])
    change_night(project, night, status="COMPLETED")


def _summarise(tonight: Tonight, tally: Tally) -> NightSummary:
    project, problems = tonight.project, []
    slot = project.store.operations(project.key)
    before = after = slot.find() or Operations()
    try:
        after = present_operations(project)
    except InputError as error:
        problems.append(f"The OpenAPI document was not compared. {error}")
    changed = changed_operations(before, after) if after.details else {}
    for key, requests in tally.requests:
        tally.found += [(key, change) for change in changes_for(requests, changed, before)]
    patch_run_id = propose_patch(project, tally.healed, tonight.night.by)
    summary = NightSummary(
        night_id=tonight.night.night_id,
        started_at=tonight.night.started_at,
        ended_at=now(),
        tickets=len(tally.run_ids),
        counts=tally.counts,
        duration_ms=tally.duration_ms,
        digest=digest_lines(tally.found),
        headline=headline(tally.found),
        patch_run_id=patch_run_id,
        problems=problems,
    )
    board = project.board()
    board.tickets, board.nights = tally.board, [*board.nights, summary][-RESULTS_KEPT:]
    project.store.board(project.key).put(board)
    if after != before:
        slot.put(after)
    return summary


def _comment(project: WatchedProject, tally: Tally) -> None:
    for run_id in tally.turned:
        ask_for_comment(project.services, {"run_id": run_id})


def _measure(project: WatchedProject, tally: Tally) -> None:
    values = {name: sum(tally.counts[state] for state in states) for name, states in METRICS.items()}
    newly = sum(change.kind in ("failing", "down", "blocked") for _, change in tally.found)
    environment = project.services.wiring.environment
    measure(environment, {**values, "NightlyNewFailures": newly, "NightsCompleted": 1, "NightsFailed": 0})


def _note_problem(project: WatchedProject, summary: NightSummary, problem: str) -> None:
    logger.error("A night's result was not delivered", project=project.key, reason=problem)
    measure(project.services.wiring.environment, {"DeliveriesFailed": 1})
    summary.problems.append(problem)
    board = project.board()
    board.nights = [summary if each.night_id == summary.night_id else each for each in board.nights]
    project.store.board(project.key).put(board)
