"""Repeating a request until its response is as expected."""

from __future__ import annotations

import time
from collections.abc import Iterator

LONGEST_PAUSE_S = 1.0


class Attempt:
    """Swallows a failed assertion while there is time left."""

    def __init__(self, seconds: float) -> None:
        self.seconds, self.start, self.has_passed = seconds, time.monotonic(), False

    @property
    def time_left(self) -> float:
        return self.start + self.seconds - time.monotonic()

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: object, traceback: object) -> bool:
        __tracebackhide__ = True
        self.has_passed = error is None
        # The last request leaves as the time runs out, and needs a moment to be answered.
        if self.has_passed and self.time_left < -min(1, self.seconds / 4):
            took = self.seconds - self.time_left
            raise AssertionError(f"the expected response took {took:.1f} s, not at most {self.seconds:g} s")
        if not isinstance(error, AssertionError):
            return False
        error.args = (f"after {self.seconds:g} s, {error}",)
        return self.time_left > 0


def within(seconds: float) -> Iterator[Attempt]:
    attempt, pause = Attempt(seconds), 0.05
    yield attempt
    while not attempt.has_passed:
        pause = min(2 * pause, LONGEST_PAUSE_S)
        time.sleep(max(0, min(pause, attempt.time_left)))
        yield attempt
