"""What becomes of each of a test's calls to the browser: it is recorded, then proven or healed."""

from __future__ import annotations

import os
from time import perf_counter
from typing import Any

from . import traces
from .adapters import playwright
from .adapters.playwright import Call
from .adapters.playwright_verbs import INPUTS, NAVIGATIONS
from .adapters.wrapping import wrap
from .attempt import TestAttempt, current, milliseconds_since
from .network import check_url, is_remote
from .order import ORDER
from .secrets import secrets_in

# A page that never came is waited for only briefly on the test's second run.
SECOND_WAIT_MS = 10_000

_never_opened: set[tuple[str, str]] = set()


def watch(module: Any) -> None:
    playwright.watch(module, _observe)
    playwright.watch_endings(module, traces.stop)
    if ORDER.heal:
        from .discovery.sightings import register_with_reports
        from .healing.use import origin_for

        playwright.watch_builders(module, origin_for)
        wrap(module.Selectors, "register", register_with_reports)


def watch_async(module: Any) -> None:
    from .adapters import bridge

    bridge.prepare(playwright.classes_of(module))
    playwright.watch(module, _observe, bridge.wrap_bridged)
    playwright.watch_endings(module, traces.stop, bridge.wrap_bridged)


def _observe(call: Call) -> Any:
    __tracebackhide__ = True
    attempt = current()
    if call.name == "url":
        return attempt.timeline.on_browser_call(call) if attempt.timeline else call.perform()
    page = call.page
    if page:
        traces.start(page.context)
    action, start = attempt.record("browser", call.name, call.target).action, perf_counter()
    if call.is_expectation and call.arguments:
        action.expected = str(getattr(call.arguments[0], "pattern", call.arguments[0]))
    if call.name == "goto":
        attempt.outcome.secrets += secrets_in(call.target)
        check_url(call.target)
        if attempt.is_retry and (attempt.node_id, call.target) in _never_opened:
            call.options["timeout"] = SECOND_WAIT_MS
    if call.name in INPUTS and not ORDER.is_suite:
        attempt.outcome.changes_remote |= is_remote(page.url if page else ORDER.base_url)
    try:
        result = _perform(call, attempt)
    except Exception:
        if call.name == "goto" and milliseconds_since(start) > SECOND_WAIT_MS:
            _never_opened.add((attempt.node_id, call.target))
        raise
    finally:
        action.duration_ms += milliseconds_since(start)
    action.failed = False
    if call.name in NAVIGATIONS and result:
        action.status = result.status
    return result


def _perform(call: Call, attempt: TestAttempt) -> Any:
    __tracebackhide__ = True
    if attempt.timeline:
        return attempt.timeline.on_browser_call(call)
    if not ORDER.heal or call.is_async or os.environ.get("QAGPT_HEALING") == "off":
        return call.perform()
    from .healing.running import RunningTest
    from .healing.use import use_of

    test = attempt.in_browser = attempt.in_browser or RunningTest(attempt)
    use = use_of(call)
    if call.page:
        test.visit(call.page)
    if not use and call.name in INPUTS | NAVIGATIONS:
        test.step_begins(call.name, call.target)
    return test.run(use) if use else call.perform()
