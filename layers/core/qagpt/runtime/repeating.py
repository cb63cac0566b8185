"""Running a collected test, once or again."""

from __future__ import annotations

from contextlib import suppress
from time import perf_counter
from typing import TYPE_CHECKING, Any

import pytest

from . import traces
from .adapters.pytest import tear_down
from .attempt import TestAttempt, begin, milliseconds_since
from .cancelling import exit_if_cancelled
from .confinement import reset_fork_count
from .parameters import restore_parameters

if TYPE_CHECKING:
    from .proof.timeline import Timeline


def run(
    item: pytest.Item, following: Any, timeline: Timeline | None = None, *, is_retry: bool = False
) -> TestAttempt:
    """Run the test, and tear down the fixtures that the following node doesn't share with it."""
    exit_if_cancelled()
    attempt, start = begin(TestAttempt(item.nodeid, timeline=timeline, is_retry=is_retry)), perf_counter()
    attempt.is_traced = is_retry or (not timeline and traces.traces_first_run())
    reset_fork_count()
    restore_parameters(item)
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
