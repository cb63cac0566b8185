"""Finding and healing for an element that a step names, in a ticket's tests and in a suite's alike."""

from __future__ import annotations

import random
from contextlib import suppress
from dataclasses import asdict, dataclass, replace

from playwright.sync_api import Error, Locator, expect
from playwright.sync_api import TimeoutError as BrowserTimeoutError

from ..discovery.found import HEALING, Found, Reached, route_of
from ..discovery.learning import Learner, WrittenStep, step_of, values_of_test
from ..discovery.plain_locators import for_any_value, locator_of
from ..discovery.sightings import Miss, Query, can_report, discover, is_in_region
from ..network import check_url
from ..order import ORDER
from .evidence import Watcher
from .finder import Finder, Lookup
from .fingerprint import Fingerprint, masked, read_fingerprint, take_fingerprint
from .healer import Healed, Healer
from .matching import Refusal, difference
from .memory import Memory, Remembered
from .memory_by_route import FOLDER, MemoryByRoute
from .use import Use
from .words import without_numbers

PACE_MS = (200, 800)
GLANCE_MS = 200
# Playwright itself would send keys to a disabled element.
NEEDS_ENABLED = {"press", "type", "focus"}


@dataclass
class _Visit:
    """A step's dealings with one element, which may take several calls."""

    step: WrittenStep
    query: Query
    lookup: Lookup
    target: Locator | Error | None = None
    fingerprint: Fingerprint | None = None


class StepFinder(Finder):
    def __init__(self, memory: Memory, watcher: Watcher, variables: dict[str, str]) -> None:
        super().__init__(memory, watcher, variables)
        self._learner = Learner(variables)
        self._visit: _Visit | None = None
        self._reached: dict[int, Reached] = {}
        self._by_route: MemoryByRoute | None = None

    def begin(self, use: Use) -> Lookup:
        if ORDER.is_suite and use.query:
            check_url(use.locator.page.url)
        if not (use.query and use.query.names_element):
            # Nothing but an element is healed, so a text or an option costs no look at the page.
            return (
                Lookup(use, None, "act" if use.is_action else "assert") if use.query else super().begin(use)
            )
        step, visit = step_of(use), self._visit
        if not (visit and step.line and (visit.step, visit.lookup.use.selector) == (step, use.selector)):
            lookup = super().begin(use) if step.acts else Lookup(use, None, "assert")
            visit = self._visit = _Visit(step, use.query, lookup)
            if step.acts:
                lookup.activity = "locate"
                self._begin_action(visit)
        visit.lookup.use = use
        return visit.lookup

    def for_action(self, lookup: Lookup) -> Locator:
        if not lookup.use.query:
            return super().for_action(lookup)
        return self._target(lookup)

    def for_assertion(self, lookup: Lookup) -> Locator:
        return self._target(lookup) if lookup.use.query else super().for_assertion(lookup)

    def note(self, use: Use) -> None:
        visit = self._visit
        if not use.query:
            super().note(use)
        elif ORDER.is_suite and visit and visit.lookup.use is use and visit.step.line not in self._reached:
            with suppress(Error):
                self._learn(visit, GLANCE_MS)

    def finish(self, is_green: bool) -> list[tuple[str, object]]:
        """A suite's healed step keeps its old fingerprint, so its run may be remembered too."""
        if is_green and ORDER.is_suite and self.heals:
            self._memory.save()
        reached = {line: asdict(one) for line, one in self._reached.items()}
        return [*super().finish(is_green), *[("qagpt_reached", reached)] * ORDER.is_suite]

    def _begin_action(self, visit: _Visit) -> None:
        page, folder = visit.lookup.use.locator.page, self._memory.folder
        if ORDER.pace:
            page.wait_for_timeout(random.uniform(*PACE_MS))
        if ORDER.is_suite and folder and (folder / FOLDER).is_dir() and visit.step.is_in_test:
            self._by_route = self._by_route or MemoryByRoute(folder, values_of_test())
            step = visit.step
            earlier = self._by_route.recall(
                page.url, visit.query.kind, step.name, step.region, self._variables
            )
            if earlier and not visit.lookup.entry:
                visit.lookup.entry, visit.lookup.remembered = earlier, earlier.fingerprint

    def _target(self, lookup: Lookup) -> Locator:
        __tracebackhide__ = True
        visit = self._visit
        if not visit or visit.lookup is not lookup:
            return lookup.use.locator
        if visit.target is None:
            try:
                visit.target = self._for_step(visit) if visit.step.acts else self._for_check(visit)
            except Error as error:
                visit.target = error
        if isinstance(visit.target, Error):
            raise visit.target
        return visit.target

    def _for_step(self, visit: _Visit) -> Locator:
        lookup, use = visit.lookup, visit.lookup.use
        timeout = ORDER.step_timeout_ms or None
        is_first_sight = ORDER.is_suite and not lookup.remembered and self._learner.is_new(use)
        lookup.use = replace(use, method="focus", options={"timeout": timeout})
        try:
            target = use.locator if is_first_sight else super().for_action(lookup)
        finally:
            lookup.use = use
        lookup.activity = "act"
        if ORDER.is_suite:
            check_url(use.locator.page.url)
            healed = None if target is use.locator else self._healed_for(use)
            self._note_heal(visit, healed) if healed else self._learn(visit, timeout)
        if visit.step.verb in NEEDS_ENABLED:
            expect(target).to_be_enabled()
        return target

    def _for_check(self, visit: _Visit) -> Locator:
        """A check is never healed. It only follows an element that an action of its test has healed."""
        healed = self._healed_for(visit.lookup.use)
        earlier = (one for one in self._reached.values() if healed and one.found.code == healed.code)
        if reached := next(earlier, None):
            self._reached[visit.step.line] = reached
        return healed.locator if healed else visit.lookup.use.locator

    def _healed_for(self, use: Use) -> Healed | None:
        same = (
            new
            for old, new in reversed(self.heals)
            if old.query and use.query and old.query.is_like(use.query)
        )
        return next(same, None)

    def _learn(self, visit: _Visit, timeout_ms: float | None) -> None:
        lookup, page = visit.lookup, visit.lookup.use.locator.page
        learned = self._learner.learn(lookup.use, visit.step, timeout_ms)
        if isinstance(learned, Miss):
            raise _error_for(learned, lookup)
        check_url(page.url)
        found, lookup.is_password, described = learned
        self._reach(visit, found, found)
        fingerprint = visit.fingerprint or (
            read_fingerprint(described, self._variables) if described else None
        )
        if fingerprint and visit.step.acts:
            self._memory.note(self._key(lookup.use), Remembered(fingerprint, found))

    def _note_heal(self, visit: _Visit, healed: Healed) -> None:
        """Each heal is judged against the element that the name last found, so drifts can't add up."""
        entry = visit.lookup.entry
        assert entry
        step, code = visit.step, healed.code
        if healed.rounds:
            code = for_any_value(code, visit.query, step.name, step.region)
        code = code if masked(code, step.unmentioned(self._variables)) == code else ""
        found = Found(code, HEALING, healed.confidence, tuple(healed.revealed_by))
        before = entry.found if entry.found and _locator(entry.found, visit) else Found()
        visit.lookup.is_password = entry.fingerprint.element.kind == "password"
        self._reach(visit, found, before)
        self._memory.note(self._key(visit.lookup.use), replace(entry, healed=found))

    def _reach(self, visit: _Visit, found: Found, before: Found) -> None:
        lookup = visit.lookup
        if visit.step.is_in_test:
            url = masked(lookup.use.locator.page.url, {"unique": values_of_test().get("unique", "")})
            reached = Reached(url, found, before, bool(lookup.is_password), bool(lookup.entry))
            self._reached.setdefault(visit.step.line, reached)

    def _seen(self, use: Use, fingerprint: Fingerprint | None) -> None:
        if ORDER.is_suite and use.query and self._visit:
            self._visit.fingerprint = fingerprint
        else:
            super()._seen(use, fingerprint)

    def _give_up(self, lookup: Lookup, error: Error) -> Locator:
        """Says why in the step's terms, unless the tests carry the scripts of another version."""
        use = lookup.use
        if use.query and can_report() and error.message.startswith("Locator."):
            seen = None
            with suppress(Error):
                seen = discover(use.locator.page, use.query, GLANCE_MS)
            if isinstance(seen, Miss):
                raise _error_for(seen, lookup) from None
        return super()._give_up(lookup, error)

    def _objection(self, lookup: Lookup, current: Fingerprint) -> Error | None:
        query, old = lookup.use.query, lookup.remembered
        objection = super()._objection(lookup, current)
        if not (query and old and objection):
            return objection
        # Memory has nothing to add to the same name inside a named region, or on another page.
        is_pinned = query.region and old.element.label == current.element.label
        if is_pinned or len({route_of(without_numbers(one.route)) for one in (old, current)}) > 1:
            return None
        return Error(f'"{query.name}" has come to mean another element. {difference(old, current)}')

    def _candidate(self, lookup: Lookup, healer: Healer) -> Healed | Refusal:
        query, visit = lookup.use.query, self._visit
        if not (query and visit):
            return super()._candidate(lookup, healer)
        outcome = self._last_good(visit) or super()._candidate(lookup, healer)
        if isinstance(outcome, Healed) and not is_in_region(outcome.locator, query):
            return Refusal("gone", f'the element most like it is not in "{query.region}".', outcome.rounds)
        return outcome

    def _last_good(self, visit: _Visit) -> Healed | None:
        """A remembered locator, if it still finds the element that it found then."""
        entry = visit.lookup.entry
        found = entry and (entry.healed or entry.found)
        if not (entry and found and (locator := _locator(found, visit))):
            return None
        current = take_fingerprint(locator, self._variables)
        if not current or not current.element.visible or difference(entry.fingerprint, current):
            return None
        return Healed(locator, found.code, "", found.confidence, 0, [])


def _locator(found: Found, visit: _Visit) -> Locator | None:
    names = {"name": visit.query.name, "region": visit.query.region}
    with suppress(ValueError):
        return locator_of(found.code, visit.lookup.use.locator.page, names)
    return None


def _error_for(miss: Miss, lookup: Lookup) -> Error:
    if lookup.activity != "assert":
        lookup.activity = "act" if miss.problem == "covered" else "locate"
    return (Error if miss.problem == "ambiguous" else BrowserTimeoutError)(miss.message)
