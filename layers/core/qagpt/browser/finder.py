"""From a step's target to one element: by its name, checked against memory, and healed if the name fails."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from playwright.sync_api import Error, Locator, Page

from qagpt.browser.memory import Remembered
from qagpt.codegen.pages import Found
from qagpt.runtime.discovery.plain_locators import candidates, first_that_agrees, is_named, locator_of
from qagpt.runtime.discovery.sightings import Miss, Query, discover
from qagpt.runtime.healing.fingerprint import Fingerprint, read_fingerprint, take_fingerprint
from qagpt.runtime.healing.healer import heal
from qagpt.runtime.healing.matching import Refusal, difference

# Long enough for a loose match to settle.
GLANCE_MS = 1000
HEALING = "healing"
HEALABLE = {"missing", "different", "hidden"}
EARLY_SHARE = 0.3


@dataclass(frozen=True)
class Resolved:
    locator: Locator
    found: Found
    fingerprint: Fingerprint | None
    is_password: bool = False
    is_disabled: bool = False
    heal_rounds: int = 0

    @property
    def is_healed(self) -> bool:
        return self.found.how == HEALING


class NoElementError(Exception):
    def __init__(self, miss: Miss, refusal: Refusal | None = None) -> None:
        self.miss, self.refusal = miss, refusal
        super().__init__(miss.message)


@dataclass
class Finder:
    page: Page
    timeout_ms: float
    # What is secret, or differs between runs, by name. No fingerprint keeps these values.
    variables: Mapping[str, str]

    def find(self, query: Query, remembered: Remembered | None) -> Resolved:
        if remembered is None:
            named = self._by_name(query, None, self.timeout_ms)
            if isinstance(named, Miss):
                raise NoElementError(named)
            return named
        if remembered.before_healing and (recalled := self._recall(query, remembered)):
            return self._unless_named(query, recalled)
        # Healing is tried early too, so that a renamed element doesn't cost the whole wait.
        with suppress(NoElementError):
            return self._find_or_heal(query, remembered, EARLY_SHARE, HEALABLE - {"hidden"})
        return self._find_or_heal(query, remembered, 1 - EARLY_SHARE, HEALABLE)

    def _find_or_heal(
        self, query: Query, remembered: Remembered, share: float, healable: set[str]
    ) -> Resolved:
        named = self._by_name(query, remembered, max(self.timeout_ms * share, GLANCE_MS))
        if isinstance(named, Resolved):
            return named
        if named.problem in ("ambiguous", "different") and (recalled := self._recall(query, remembered)):
            return self._unless_named(query, recalled)
        healed = self._heal(query, remembered) if named.problem in healable else None
        if not isinstance(healed, Resolved):
            raise NoElementError(named, healed)
        return self._unless_named(query, healed)

    def _by_name(self, query: Query, remembered: Remembered | None, timeout_ms: float) -> Resolved | Miss:
        seen = discover(self.page, query, timeout_ms)
        if isinstance(seen, Miss):
            return seen
        fingerprint = read_fingerprint(seen.fingerprint, self.variables)
        # A whole name inside a named region leaves memory nothing to add.
        is_pinned = seen.is_whole and query.region
        if remembered and not is_pinned and (why := difference(remembered.fingerprint, fingerprint)):
            return Miss("different", f'"{query.name}" has come to mean another element. {why}')
        found = Found(first_that_agrees(self.page, candidates(seen, query), query), seen.how, seen.confidence)
        locator = self.page.locator(query.selector()) if found.code else query.locator(self.page)
        return Resolved(locator, found, fingerprint, seen.is_password, seen.is_disabled)

    def _recall(self, query: Query, remembered: Remembered) -> Resolved | None:
        """The last good locator, if it still finds the element that it found then."""
        try:
            locator = locator_of(
                remembered.found.code, self.page, {"name": query.name, "region": query.region}
            )
            current = take_fingerprint(locator, self.variables)
        except (ValueError, Error):
            return None
        if not current or not current.element.visible or difference(remembered.fingerprint, current):
            return None
        if not _is_in_region(locator, query):
            return None
        return self._healed(locator, replace(remembered.found, how=HEALING, revealed_by=()), current)

    def _heal(self, query: Query, remembered: Remembered) -> Resolved | Refusal:
        healed = heal(self.page, remembered.fingerprint, self.variables)
        if isinstance(healed, Refusal):
            return healed
        if not _is_in_region(healed.locator, query):
            return Refusal("gone", f'the element most like it is not in "{query.region}".', healed.rounds)
        found = Found(healed.code, HEALING, healed.confidence, tuple(healed.revealed_by))
        return self._healed(
            healed.locator, found, take_fingerprint(healed.locator, self.variables), healed.rounds
        )

    def _healed(self, locator: Locator, found: Found, now: Fingerprint | None, rounds: int = 0) -> Resolved:
        is_password = now is not None and now.element.kind == "password"
        return Resolved(locator, found, now, is_password, locator.is_disabled(), rounds)

    def _unless_named(self, query: Query, healed: Resolved) -> Resolved:
        """An element that its name leads to was not healed: it came late, or only changed its looks."""
        if healed.found.revealed_by or not is_named(healed.locator, query):
            return healed
        named = self._by_name(query, None, GLANCE_MS)
        return named if isinstance(named, Resolved) else healed


def _is_in_region(locator: Locator, query: Query) -> bool:
    return not query.region or bool(locator.locator(query.selector("membership")).count())
