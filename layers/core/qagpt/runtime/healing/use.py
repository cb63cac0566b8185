"""One use of a locator: which of Playwright's calls are one, and whether it may be healed."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import Any

from playwright.sync_api import Frame, Locator, Page

from ..adapters.playwright import Call, origin_of, selector_of
from ..adapters.playwright_verbs import ACTIONS, CONTROL_READERS, ON_VISIBLE, READERS, TYPING
from ..discovery.sightings import Query
from ..sources import callers, short_name
from .edits import Origin, Site
from .expectations import CONTROL_MATCHERS, states_in, words_in
from .fingerprint import Traits
from .likeness import setting
from .locators import FIELDS
from .words import without_numbers

ABSENCE = {"to_be_hidden", "to_have_count"}
# How alike its surroundings must be for an element to stand in an assertion.
SETTING_FOR_ASSERTIONS = 0.5
CALLERS_KEPT = 5


@dataclass(frozen=True)
class Use:
    method: str
    locator: Locator
    selector: str
    origin: Origin | None
    args: tuple[Any, ...]
    options: dict[str, Any]
    # Makes the call on a locator, with any options changed.
    perform: Callable[..., Any]

    @cached_property
    def query(self) -> Query | None:
        return Query.within(self.selector)

    @property
    def is_action(self) -> bool:
        return self.method in ACTIONS

    @property
    def is_negative(self) -> bool:
        if self.query and self.method.removeprefix("not_") in CONTROL_MATCHERS:
            # A box that must not be ticked must still be there.
            return False
        denies = any(self.options.get(key) is False for key in ("visible", "attached", "checked", "enabled"))
        awaits_absence = self.options.get("state") in ("hidden", "detached")
        return self.method.startswith("not_") or self.method in ABSENCE or denies or awaits_absence

    @property
    def reads_a_control(self) -> bool:
        return self.method in CONTROL_MATCHERS | CONTROL_READERS

    @property
    def needs_visible(self) -> bool:
        return self.method in ON_VISIBLE and not self.options.get("force")

    @property
    def timeout_ms(self) -> float | None:
        timeout = self.options.get("timeout")
        return timeout.total_seconds() * 1000 if isinstance(timeout, timedelta) else timeout

    @property
    def typed(self) -> str | None:
        text = self.args[0] if self.args else self.options.get("value", self.options.get("text"))
        return text if self.method in TYPING and isinstance(text, str) else None

    @property
    def shown(self) -> str:
        if self.query:
            return f'by name: "{self.query.name}"' + (self.query.region and f' in "{self.query.region}"')
        return re.sub(r"internal:| >> nth=0$", "", self.selector)

    def may_be_healed(self, remembered: Traits) -> bool:
        """An assertion's locator may not, if what it asks for is part of what is asserted."""
        if self.is_action:
            return True
        prepares_a_field = remembered.kind in FIELDS and self.method in ("evaluate", "to_be_attached")
        is_only_a_label = prepares_a_field or (self.reads_a_control and remembered.kind != "content")
        asks_for_more = states_in(self.selector) or (words_in(self.selector) and not is_only_a_label)
        return not self.is_negative and not asks_for_more

    def accepts(self, old: Traits, new: Traits) -> bool:
        """What an assertion looks at must not have moved elsewhere, nor lost or changed its state."""
        if self.is_action or self.reads_a_control:
            return True
        lost = set(old.classes) - set(new.classes)
        lost_a_class = set(new.classes) < set(old.classes) and any(
            f".{name}" in self.selector for name in lost
        )
        is_in_place = without_numbers(old.section) == without_numbers(new.section)
        has_same_state = _states(old) == _states(new)
        return (
            is_in_place
            and has_same_state
            and not lost_a_class
            and setting(old, new) >= SETTING_FOR_ASSERTIONS
        )


def _states(traits: Traits) -> set[str]:
    return states_in(" ".join([*traits.classes, *traits.identifiers.values()]))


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
