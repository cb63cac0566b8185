"""What becomes of each of a test's calls to the browser: it is recorded, then proven or healed."""

from __future__ import annotations

import os
from time import perf_counter
from typing import Any

from .adapters import playwright
from .adapters.playwright import Call
from .adapters.playwright_verbs import INPUTS, NAVIGATIONS
from .adapters.wrapping import wrap
from .attempt import TestAttempt, current, milliseconds_since
from .network import check_url, is_remote
from .order import ORDER


def watch(module: Any) -> None:
    playwright.watch(module, _observe)
    if ORDER.heal:
        from .discovery.sightings import register_with_reports
        from .healing.interception import origin_for

        playwright.watch_builders(module, origin_for)
        wrap(module.Selectors, "register", register_with_reports)


def watch_async(module: Any) -> None:
    from .adapters import bridge

    bridge.prepare(module)
    playwright.watch(module, _observe, bridge.wrap_bridged)


def _observe(call: Call) -> Any:
    __tracebackhide__ = True
    attempt = current()
    if call.name == "url":
        return attempt.timeline.on_browser_call(call) if attempt.timeline else call.perform()
    action, start = attempt.record("browser", call.name, call.target), perf_counter()
    if call.name == "goto":
        check_url(call.target)
    if call.name in INPUTS:
        # A keyboard or an element handle doesn't tell its page.
        address = getattr(getattr(call.owner, "page", call.owner), "url", ORDER.base_url)
        attempt.outcome.changes_remote |= is_remote(address) and not ORDER.is_suite
    try:
        result = _perform(call, attempt)
    finally:
        action.duration_ms = milliseconds_since(start)
    action.failed = False
    action.status = result.status if call.name in NAVIGATIONS and result else 0
    return result


def _perform(call: Call, attempt: TestAttempt) -> Any:
    __tracebackhide__ = True
    if attempt.timeline:
        return attempt.timeline.on_browser_call(call)
    if not ORDER.heal or call.is_async or os.environ.get("QAGPT_HEALING") == "off":
        return call.perform()
    from .healing.interception import use_of
    from .healing.running import RunningTest

    test = attempt.in_browser = attempt.in_browser or RunningTest(attempt.node_id)
    if call.name == "goto":
        test.visit(getattr(call.owner, "page", call.owner))
    use = use_of(call)
    return test.run(use) if use else call.perform()
