"""The execution of a test that is under way."""

from __future__ import annotations

from dataclasses import dataclass, field
from time import perf_counter
from typing import TYPE_CHECKING, Literal

from .messages import Action, Outcome

if TYPE_CHECKING:
    from .healing.running import RunningTest
    from .proof.timeline import Timeline

MAX_ACTIONS = 100


@dataclass
class TestAttempt:
    node_id: str = ""
    outcome: Outcome = field(default_factory=Outcome)
    phase: str = "collect"
    # The exception behind `outcome.failure`.
    error: BaseException | None = None
    # Set while the test is being proven.
    timeline: Timeline | None = None
    # Set once the test has used a browser, unless healing is off.
    in_browser: RunningTest | None = None
    connected_remotely: bool = False

    def record(self, kind: Literal["http", "browser"], verb: str, target: str) -> Action:
        """A new action, which counts as failed until it is known to have ended well."""
        action = Action(kind, verb, target, self.phase, failed=True)
        self.outcome.actions.append(action)
        del self.outcome.actions[:-MAX_ACTIONS]
        return action


_attempts = [TestAttempt()]


def current() -> TestAttempt:
    return _attempts[0]


def begin(node_id: str, timeline: Timeline | None = None) -> TestAttempt:
    _attempts[0] = TestAttempt(node_id, timeline=timeline)
    return current()


def milliseconds_since(start: float) -> int:
    return round((perf_counter() - start) * 1000)
