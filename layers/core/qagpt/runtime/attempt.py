"""The execution of a test that is under way."""

from __future__ import annotations

from dataclasses import dataclass, field
from time import perf_counter
from typing import TYPE_CHECKING, Any, Literal

from .adapters.playwright_verbs import INPUTS, NAVIGATIONS, is_expectation
from .messages import Action, Outcome
from .order import ORDER
from .sources import Place, callers
from .steps import Statement, is_support, step_of

if TYPE_CHECKING:
    from .exchanges import WatchedExchange
    from .healing.running import RunningTest
    from .proof.timeline import Timeline

MAX_ACTIONS = 100


@dataclass
class Entry:
    """An action, with what stays in this process."""

    action: Action
    callers: tuple[Place, ...]
    statement: Statement | None
    exchange: WatchedExchange | None = None


@dataclass
class TestAttempt:
    node_id: str = ""
    outcome: Outcome = field(default_factory=Outcome)
    phase: str = "collect"
    # The exception behind `outcome.failure`.
    error: BaseException | None = None
    # Set while the test is being proven.
    timeline: Timeline | None = None
    # Whether to listen to the browser and trace it, which is too slow for a run that is likely to be green.
    is_traced: bool = False
    is_retry: bool = False
    traced_contexts: list[Any] = field(default_factory=list)
    # Set once the test has used a browser, unless healing is off.
    in_browser: RunningTest | None = None
    connected_remotely: bool = False
    entries: list[Entry] = field(default_factory=list)

    @property
    def secrets(self) -> list[str]:
        return [*ORDER.secrets, *self.outcome.secrets]

    def record(self, kind: Literal["http", "browser"], verb: str, target: str) -> Entry:
        """A new action, which counts as failed until it is known to have ended well."""
        places = callers()
        statement = step_of(places)
        action = Action(
            kind, verb, target, self.phase, failed=True, words=statement.words if statement else ""
        )
        if kind == "browser" and statement and is_support(places[0][0].co_filename):
            action.code = statement.code
            action.is_probe = verb not in INPUTS | NAVIGATIONS and not is_expectation(verb)
        entry = Entry(action, places, statement)
        if self.entries and _continues(self.entries[-1], entry):
            _take_over(action, self.entries.pop().action)
        self.add(entry)
        return entry

    def add(self, entry: Entry, at: int = MAX_ACTIONS) -> None:
        self.entries.insert(at, entry)
        del self.entries[:-MAX_ACTIONS]
        self.outcome.actions = [one.action for one in self.entries]


def _continues(earlier: Entry, later: Entry) -> bool:
    """A step of the ticket, or a call of QA-GPT's support code, is one action however many calls it takes."""
    first, second = earlier.action, later.action
    is_alike = first.kind == second.kind and (first.kind == "browser" or first.target == second.target)
    return earlier.statement is later.statement and is_alike and bool(first.words or first.code)


def _take_over(action: Action, earlier: Action) -> None:
    action.duration_ms, action.words, action.is_healed = earlier.duration_ms, earlier.words, earlier.is_healed
    if action.is_probe and not earlier.is_probe:
        action.verb, action.target, action.status = earlier.verb, earlier.target, earlier.status
        action.code, action.is_probe = earlier.code, False


_attempts = [TestAttempt()]


def current() -> TestAttempt:
    return _attempts[0]


def begin(attempt: TestAttempt) -> TestAttempt:
    _attempts[0] = attempt
    return current()


def milliseconds_since(start: float) -> int:
    return round((perf_counter() - start) * 1000)
