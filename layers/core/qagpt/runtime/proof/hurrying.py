"""A poll that waits for what a fault withholds would take its whole deadline. Its clock is run fast."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest import mock

from ..sources import side_of

# Each pause counts for this many, so that the application isn't flooded with requests.
SPEED = 10


@contextmanager
def hurried(is_hopeless: Callable[[], bool]) -> Iterator[None]:
    """Only the tests' own code sees that clock."""
    skipped, real_sleep = [0.0], time.sleep

    def sleep(seconds: float) -> None:
        if is_hopeless() and _is_asked_by_a_test():
            skipped[0] += seconds * SPEED
        else:
            real_sleep(seconds)

    def fast(clock: Callable[[], float]) -> Any:
        return lambda: clock() + (skipped[0] if skipped[0] and _is_asked_by_a_test() else 0)

    with ExitStack() as stack:
        stack.enter_context(mock.patch.object(time, "sleep", sleep))
        for name in ("time", "monotonic", "perf_counter"):
            stack.enter_context(mock.patch.object(time, name, fast(getattr(time, name))))
        yield


def _is_asked_by_a_test() -> bool:
    return side_of(sys._getframe(2).f_code.co_filename) == "test"
