"""Decides which locator a call is made on: its own, or a healed one."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

from playwright.sync_api import Error, Locator
from playwright.sync_api import TimeoutError as BrowserTimeoutError

from .evidence import Watcher
from .fingerprint import Fingerprint, masked, take_fingerprint
from .healer import Healed, Healer
from .matching import Refusal, difference
from .memory import Memory
from .use import Use

# How long the locator itself has before each round of healing. Before a third, it has its whole timeout.
PATIENCE_MS = (500, 3000)


@dataclass
class Attempt:
    use: Use
    remembered: Fingerprint | None
    activity: str
    refusal: Refusal | None = None
    error: BaseException | None = None


class Finder:
    def __init__(self, memory: Memory, watcher: Watcher, variables: dict[str, str]) -> None:
        self.heals: list[tuple[Use, Healed]] = []
        self.rounds = 0
        self._memory, self._watcher, self._variables = memory, watcher, variables

    def begin(self, use: Use) -> Attempt:
        remembered = None if use.is_negative else self._memory.next_for(self._key(use))
        return Attempt(use, remembered, "locate" if use.is_action else "assert")

    def note(self, use: Use) -> None:
        """Remembers what an assertion has just passed on."""
        self._memory.note(self._key(use), take_fingerprint(use.locator, self._variables))

    def healed_earlier(self, use: Use) -> Locator | None:
        return next((new.locator for old, new in reversed(self.heals) if old.selector == use.selector), None)

    def for_action(self, attempt: Attempt) -> Locator:
        use, remembered = attempt.use, attempt.remembered
        if known := self._still_healed(attempt):
            return known
        healer = remembered and Healer(use.locator.page, remembered, self._variables)
        for patience in (*PATIENCE_MS, None) if healer else (None,):
            wait_ms = min(filter(None, (patience, use.timeout_ms)), default=None)
            timeout = _wait_for(use.locator, "visible" if use.needs_visible else "attached", wait_ms)
            current = None if timeout else take_fingerprint(use.locator, self._variables)
            error = timeout or (current and self._objection(attempt, current))
            if current and not error:
                self._memory.note(self._key(use), current)
                return use.locator
            # While the page waits for its server, the element may be on its way.
            is_early = patience == PATIENCE_MS[0] and self._watcher.is_waiting
            if healer and not is_early and (healed := self._heal(attempt, healer)):
                return healed
        if error:
            raise error
        # It matches several elements, which Playwright will say itself.
        return use.locator

    def for_assertion(self, attempt: Attempt) -> Locator:
        """Nothing is revealed for an assertion: what it looks for must be there unaided."""
        use, remembered = attempt.use, attempt.remembered
        if not remembered or not use.may_be_healed(remembered.element):
            return use.locator
        if known := self._still_healed(attempt):
            return known
        healer = Healer(use.locator.page, remembered, self._variables, may_reveal=False)
        is_control = use.reads_a_control and remembered.element.kind != "content"
        for patience in PATIENCE_MS:
            is_missing = _wait_for(use.locator, "attached", min(patience, (use.timeout_ms or 1e9) / 2))
            current = take_fingerprint(use.locator, self._variables) if is_control else None
            error = current and self._objection(attempt, current)
            if not is_missing and not error:
                return use.locator
            if healed := self._heal(attempt, healer):
                return healed
        if error:
            raise error
        # Content that is not there is what the assertion was written to find, and no drift.
        attempt.refusal = attempt.refusal if is_control else None
        return use.locator

    def _heal(self, attempt: Attempt, healer: Healer) -> Locator | None:
        use, outcome = attempt.use, healer.next_round()
        self.rounds = max(self.rounds, outcome.rounds)
        attempt.refusal = outcome if isinstance(outcome, Refusal) else None
        if isinstance(outcome, Refusal):
            return None
        found = take_fingerprint(outcome.locator, self._variables)
        if not found or not attempt.remembered or not use.accepts(attempt.remembered.element, found.element):
            return None
        has_arrived = take_fingerprint(use.locator, self._variables) == found
        if has_arrived and not outcome.revealed_by:
            self._memory.note(self._key(use), found)
            return use.locator
        self.heals.append((use, outcome))
        return outcome.locator

    def _still_healed(self, attempt: Attempt) -> Locator | None:
        use = attempt.use
        earlier = [(old, new) for old, new in self.heals if old.selector == use.selector]
        if not earlier or not attempt.remembered:
            return None
        healed = earlier[-1][1]
        current = take_fingerprint(healed.locator, self._variables)
        if not current or difference(attempt.remembered, current):
            return None
        # The same locator may be written in several places, and each needs its edit.
        if all(old.origin != use.origin for old, _ in earlier):
            self.heals.append((use, replace(healed, revealed_by=[])))
        return healed.locator

    def _objection(self, attempt: Attempt, current: Fingerprint) -> Error | None:
        """Any element that this selector found on the green run will do, as the test may have been edited."""
        earlier = self._memory.all_for(self._key(attempt.use))
        if not attempt.remembered or not all(difference(one, current) for one in earlier):
            return None
        return Error(
            f"The locator {attempt.use.shown} was not used. {difference(attempt.remembered, current)} "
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
        # Anything else, such as several matches, is for the test's own call to report.
        return error if isinstance(error, BrowserTimeoutError) else None
    return None
