"""Which of Playwright's calls are uses of a locator, and where each locator was made."""

from __future__ import annotations

from typing import Any

from playwright.sync_api import Frame, Locator, Page

from ..adapters.playwright import Call, origin_of, selector_of
from ..adapters.playwright_verbs import ACTIONS, READERS
from ..sources import callers, short_name
from .edits import Origin, Site
from .use import Use

CALLERS_KEPT = 5


def use_of(call: Call) -> Use | None:
    subject, options = call.subject, call.options
    if not call.is_expectation and call.name not in ACTIONS | READERS:
        return None
    if isinstance(subject, Locator):
        if call.is_expectation:
            options = {**options, "timeout": call.expectation_timeout}
        origin = origin_of(subject)
        return Use(call.name, subject, call.target, origin, call.arguments, options, call.perform_on)
    takes_selector = call.arguments and not call.is_expectation and call.name != "evaluate"
    return _use_of_selector(call) if isinstance(subject, (Page, Frame)) and takes_selector else None


def origin_for(call: Call) -> Origin:
    earlier = origin_of(call.owner)
    links = 1 if isinstance(call.owner, Page) else earlier.links + 1 if earlier and earlier.links else 0
    sites = [
        Site(short_name(code.co_filename), line, code.co_name) for code, line in callers()[:CALLERS_KEPT]
    ]
    return Origin(call.name, call.arguments[0] if call.arguments else None, links, sites)


def _use_of_selector(call: Call) -> Use:
    """`page.click(selector)` and its like, which take the first match."""
    locator = call.owner.locator(call.arguments[0])
    locator = locator if call.options.get("strict") else locator.first

    def perform(target: Locator, **changes: Any) -> Any:
        return call.perform(**changes) if target is locator else call.perform_on(target, **changes)

    origin = origin_for(call)
    return Use(call.name, locator, selector_of(locator), origin, call.arguments[1:], call.options, perform)
