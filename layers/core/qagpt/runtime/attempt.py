"""The execution of a test that is under way."""

from __future__ import annotations

from dataclasses import dataclass, field
from time import perf_counter
from typing import TYPE_CHECKING, Literal

from .messages import Action, Outcome

if TYPE_CHECKING:
    from .proof.timeline import Timeline

MAX_ACTIONS = 100


@dataclass
class Attempt:
    outcome: Outcome = field(default_factory=Outcome)
    phase: str = "collect"
    # The exception behind `outcome.failure`.
    error: BaseException | None = None
    # Set while the test is being proven.
    timeline: Timeline | None = None
    connected_remotely: bool = False

    def record(self, kind: Literal["http", "browser"], verb: str, target: str) -> Action:
        """A new action, which counts as failed until it is known to have ended well."""
        action = Action(kind, verb, target, self.phase, failed=True)
        self.outcome.actions.append(action)
        del self.outcome.actions[:-MAX_ACTIONS]
        return action


_attempts = [Attempt()]


def current() -> Attempt:
    return _attempts[0]


def begin(timeline: Timeline | None = None) -> Attempt:
    _attempts[0] = Attempt(timeline=timeline)
    return current()


def milliseconds_since(start: float) -> int:
    return round((perf_counter() - start) * 1000)
