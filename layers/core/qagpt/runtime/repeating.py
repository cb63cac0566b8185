"""Running a collected test, once or again."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import _GeneratorContextManager, suppress
from functools import partial
from time import perf_counter
from typing import TYPE_CHECKING, Any

import pytest

from . import traces
from .adapters.pytest import tear_down
from .attempt import TestAttempt, begin, milliseconds_since
from .confinement import reset_fork_count
from .order import exit_if_cancelled

if TYPE_CHECKING:
    from .proof.timeline import Timeline

MAX_VALUES = 10_000
RESTORERS = pytest.StashKey[list[Callable[[], None]]]()


def run(
    item: pytest.Item, following: Any, timeline: Timeline | None = None, *, is_retry: bool = False
) -> TestAttempt:
    """Run the test, and tear down the fixtures that the following node doesn't share with it."""
    exit_if_cancelled()
    attempt, start = begin(TestAttempt(item.nodeid, timeline=timeline, is_retry=is_retry)), perf_counter()
    attempt.is_traced = is_retry or (not timeline and traces.traces_first_run())
    reset_fork_count()
    _restore_parameters(item)
    item.user_properties.clear()
    item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
    outcome = attempt.outcome
    outcome.duration_ms = milliseconds_since(start)
    traces.finish()
    for entry in [] if timeline else attempt.entries:
        outcome.secrets += entry.exchange.secrets() if entry.exchange else []
    outcome.secrets = list(dict.fromkeys(outcome.secrets))
    if attempt.in_browser:
        outcome.properties += attempt.in_browser.finish(is_green=outcome.passed)
    outcome.properties += [pair for pair in item.user_properties if str(pair[0]).startswith("qagpt_")]
    # What went over a connection that carried no HTTP, to a database say, is unknown.
    outcome.changes_remote |= attempt.connected_remotely and not outcome.actions
    return attempt


def repeat(
    item: pytest.Item, timeline: Timeline | None = None, *, afresh: bool = False, is_retry: bool = False
) -> TestAttempt:
    """Run the test again. Its module's and its class's fixtures are kept, unless it is run afresh."""
    kept = item.session if afresh else item.parent
    with suppress(Exception, pytest.fail.Exception):
        tear_down(item.session, kept)
    return run(item, kept, timeline, is_retry=is_retry)


def parameters_of(item: pytest.Item) -> dict[str, Any]:
    return getattr(getattr(item, "callspec", None), "params", {})


def _restore_parameters(item: pytest.Item) -> None:
    """A test may change or use up its own parameters. It is repeated with them as they first were.

    In place, since a test may compare them by identity. The first call only remembers them.
    """
    if RESTORERS in item.stash:
        for restore in item.stash[RESTORERS]:
            restore()
    else:
        item.stash[RESTORERS] = _restorers(parameters_of(item))


def _restorers(parameters: dict[str, Any]) -> list[Callable[[], None]]:
    restorers: list[Callable[[], None]] = []
    pending = list(parameters.values())
    seen: set[int] = set()
    while pending and len(seen) < MAX_VALUES:
        value = pending.pop()
        if id(value) in seen:
            continue
        seen.add(id(value))
        if type(value) in (list, dict, set):
            restorers.append(partial(_refill, value, value.copy()))
        if type(value) in (list, dict, tuple):
            pending += value.values() if isinstance(value, dict) else value
        elif type(value) is _GeneratorContextManager and hasattr(value, "func"):
            restorers.append(partial(type(value).__init__, value, value.func, value.args, value.kwds))
    return restorers


def _refill(container: Any, contents: Any) -> None:
    container.clear()
    (container.extend if isinstance(container, list) else container.update)(contents)
