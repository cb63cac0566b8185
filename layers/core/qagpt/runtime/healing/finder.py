"""Decides which locator a call is made on: its own, or a healed one."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

from playwright.sync_api import Error, Locator
from playwright.sync_api import TimeoutError as BrowserTimeoutError

from ..order import ORDER
from .evidence import Watcher
from .fingerprint import Fingerprint, masked, take_fingerprint
from .healer import Healed, Healer
from .matching import Refusal, difference
from .memory import Memory, Remembered
from .pictures import Pictures, picture
from .use import Use

# How long the locator itself has before each round of healing. Before a third, it has its whole timeout.
PATIENCE_MS = (500, 3000)


@dataclass
class Lookup:
    """The search for one use's element."""

    use: Use
    remembered: Fingerprint | None
    activity: str
    refusal: Refusal | None = None
    error: BaseException | None = None
    entry: Remembered | None = None
    # None until the element has been looked at.
    is_password: bool | None = None


class Finder:
    def __init__(self, memory: Memory, watcher: Watcher, variables: dict[str, str]) -> None:
        self.heals: list[tuple[Use, Healed]] = []
        self.rounds = 0
        self._memory, self._watcher, self._variables = memory, watcher, variables
        self._pictures = Pictures(memory.folder) if ORDER.pictures and memory.folder else None

    def begin(self, use: Use) -> Lookup:
        key = self._key(use)
        entry = None if use.is_negative else self._memory.next_for(key)
        remembered = self._memory.among_others(entry.fingerprint, key) if entry else None
        return Lookup(use, remembered, "locate" if use.is_action else "assert", entry=entry)

    def note(self, use: Use) -> None:
        """Remembers what an assertion has just passed on."""
        self._seen(use, self._fingerprint(use))

    def finish(self, is_green: bool) -> list[tuple[str, object]]:
        """Only a run that needed no healing is remembered, so that small drifts can't add up."""
        if is_green and not self.heals:
            self._memory.save()
        return [("qagpt_heal_rounds", self.rounds)]

    def healed_earlier(self, use: Use) -> Locator | None:
        return next((new.locator for old, new in reversed(self.heals) if old.selector == use.selector), None)

    def for_action(self, lookup: Lookup) -> Locator:
        use, remembered = lookup.use, lookup.remembered
        if known := self._still_healed(lookup):
            return known
        healer = remembered and Healer(use.locator.page, remembered, self._variables)
        for patience in (*PATIENCE_MS, None) if healer else (None,):
            wait_ms = min(filter(None, (patience, use.timeout_ms)), default=None)
            failure = _wait_for(use.locator, "visible" if use.needs_visible else "attached", wait_ms)
            current = None if failure else self._fingerprint(use)
            error = failure or (current and self._objection(lookup, current))
            if not error and (current or not remembered):
                lookup.is_password = current.element.kind == "password" if current else None
                self._seen(use, current)
                return use.locator
            # While the page waits for its server, the element may be on its way.
            is_early = patience == PATIENCE_MS[0] and self._watcher.is_waiting
            if healer and not is_early and (healed := self._heal(lookup, healer)):
                return healed
        return self._give_up(lookup, error) if error else use.locator

    def for_assertion(self, lookup: Lookup) -> Locator:
        """Nothing is revealed for an assertion: what it looks for must be there unaided."""
        use, remembered = lookup.use, lookup.remembered
        if not remembered or not use.may_be_healed(remembered.element):
            return use.locator
        if known := self._still_healed(lookup):
            return known
        healer = Healer(use.locator.page, remembered, self._variables, may_reveal=False)
        is_control = use.reads_a_control and remembered.element.kind != "content"
        for patience in PATIENCE_MS:
            failure = _wait_for(use.locator, "attached", min(patience, (use.timeout_ms or 1e9) / 2))
            is_missing = isinstance(failure, BrowserTimeoutError)
            current = take_fingerprint(use.locator, self._variables) if is_control else None
            error = current and self._objection(lookup, current)
            if not is_missing and not error:
                return use.locator
            if healed := self._heal(lookup, healer):
                return healed
        if error:
            raise error
        # Content that is not there is what the assertion was written to find, and no drift.
        lookup.refusal = lookup.refusal if is_control else None
        return use.locator

    def _fingerprint(self, use: Use) -> Fingerprint | None:
        return take_fingerprint(use.locator, self._variables) if self._memory.folder else None

    def _seen(self, use: Use, fingerprint: Fingerprint | None) -> None:
        if fingerprint:
            self._memory.note(self._key(use), Remembered(fingerprint))
            if self._pictures and use.is_action:
                self._pictures.keep(self._key(use), fingerprint, use.locator)

    def _give_up(self, lookup: Lookup, error: Error) -> Locator:
        if error.message.startswith("Locator.") and not isinstance(error, BrowserTimeoutError):
            # It matches several elements, say, which is for the test's own call to report.
            return lookup.use.locator
        raise error

    def _candidate(self, lookup: Lookup, healer: Healer) -> Healed | Refusal:
        return healer.next_round()

    def _heal(self, lookup: Lookup, healer: Healer) -> Locator | None:
        use, outcome = lookup.use, self._candidate(lookup, healer)
        self.rounds = max(self.rounds, outcome.rounds)
        lookup.refusal = outcome if isinstance(outcome, Refusal) else None
        if isinstance(outcome, Refusal):
            return None
        found = take_fingerprint(outcome.locator, self._variables)
        if not found or not lookup.remembered or not use.accepts(lookup.remembered.element, found.element):
            return None
        has_arrived = take_fingerprint(use.locator, self._variables) == found
        if has_arrived and not outcome.revealed_by:
            self._seen(use, found)
            return use.locator
        if self._pictures:
            before = self._pictures.kept(self._key(use), lookup.remembered)
            outcome = replace(outcome, before=before, after=picture(outcome.locator))
        self.heals.append((use, outcome))
        return outcome.locator

    def _still_healed(self, lookup: Lookup) -> Locator | None:
        use = lookup.use
        earlier = [(old, new) for old, new in self.heals if old.selector == use.selector]
        if not earlier or not lookup.remembered:
            return None
        healed = earlier[-1][1]
        current = take_fingerprint(healed.locator, self._variables)
        if not current or difference(lookup.remembered, current):
            return None
        # The same locator may be written in several places, and each needs its edit.
        if all(old.origin != use.origin for old, _ in earlier):
            self.heals.append((use, replace(healed, revealed_by=[])))
        return healed.locator

    def _objection(self, lookup: Lookup, current: Fingerprint) -> Error | None:
        """Any element that this selector found on the green run will do, as the test may have been edited."""
        earlier = self._memory.all_for(self._key(lookup.use)) or filter(None, [lookup.remembered])
        if not lookup.remembered or not all(difference(one, current) for one in earlier):
            return None
        return Error(
            f"The locator {lookup.use.shown} was not used. {difference(lookup.remembered, current)} "
            f"If that is intended, delete {self._memory.name} from the memory folder."
        )

    def _key(self, use: Use) -> str:
        return str(masked(use.selector, self._variables))


def _wait_for(
    locator: Locator, state: Literal["attached", "visible"], timeout_ms: float | None
) -> Error | None:
    try:
        locator.wait_for(state=state, timeout=timeout_ms)
    except Error as error:
        return error
    return None
