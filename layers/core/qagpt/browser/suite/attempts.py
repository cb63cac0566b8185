"""Runs one case in a fresh browser context, and once more if it fails."""

import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

from playwright.sync_api import Browser, Error, Page

from qagpt.browser.causes import Failure
from qagpt.browser.finder import NoElementError
from qagpt.browser.memory import Memory
from qagpt.browser.player import Played, Player
from qagpt.browser.session import Session, fresh_page
from qagpt.browser.sign_in import fresh_unique
from qagpt.browser.suite.hindsight import Hindsight
from qagpt.browser.suite.literal_passwords import Secrets
from qagpt.browser.suite.plan import Case
from qagpt.errors import InputError
from qagpt.notation.variables import UNIQUE, fill
from qagpt.runtime.support.by_name import text_on
from qagpt.target import Target


@dataclass
class Attempt:
    """What came of a case. If it failed and was tried again, this is the first try."""

    case: Case
    played: list[Played] = field(default_factory=list)
    failure: Failure | None = None
    passwords: dict[str, str] = field(default_factory=dict)
    duration_ms: int = 0


@dataclass(frozen=True)
class CaseRunner:
    target: Target
    session: Session
    secrets: Secrets
    memory: Memory
    uploads: dict[str, str]
    timeout_ms: float
    pace: bool

    def run(self, browser: Browser, case: Case) -> Attempt:
        started = time.monotonic()
        attempt = Attempt(case)
        try:
            self._attempt(browser, attempt)
        except Error as error:
            attempt.failure = attempt.failure or environment_failure(f"The browser failed: {error.message}")
        attempt.duration_ms = round((time.monotonic() - started) * 1000)
        return attempt

    def _attempt(self, browser: Browser, attempt: Attempt) -> None:
        case = attempt.case
        with fresh_page(browser, self.target, self.session, self.timeout_ms) as page:
            hindsight = Hindsight(page)
            player = self._player(page, case)
            attempt.played, attempt.passwords = player.played, player.passwords
            if not (failed := player.play([*case.opening, *case.steps])):
                return
            attempt.failure = self._failure(failed, player, hindsight)
            if _is_final(failed):
                return
            with fresh_page(browser, self.target, self.session, self.timeout_ms) as second:
                retry = self._player(second, case)
                attempt.failure.passed_on_retry = not retry.play([*case.opening, *case.steps])
            # The first page has had all that time to catch up.
            attempt.failure.came_late = _has_come(failed, player)

    def _player(self, page: Page, case: Case) -> Player:
        outside = self.secrets.given | self.secrets.literal | {UNIQUE: fresh_unique()}
        row = {name: fill(text, outside) for name, text in case.data.items()}
        return Player(
            page,
            self.target,
            outside | row,
            self.memory,
            self.timeout_ms,
            self.uploads,
            self.pace,
            self.secrets.public,
        )

    def _failure(self, failed: Played, player: Player, hindsight: Hindsight) -> Failure:
        if isinstance(failed.error, InputError):
            return environment_failure(str(failed.error))
        refusal = failed.error.refusal if isinstance(failed.error, NoElementError) else None
        return Failure(
            activity=_activity(failed),
            error_type=type(failed.error).__name__,
            message=failed.message,
            refusal=refusal.kind if refusal else "",
            refusal_reason=refusal.reason if refusal else "",
            remembered=failed.remembered is not None,
            **hindsight.observe(player.page, self.secrets.hidden | player.passwords),
        )


def environment_failure(message: str) -> Failure:
    return Failure(error_type=ConnectionError.__name__, message=message)


def _activity(failed: Played) -> Literal["open", "locate", "act", "assert", "code"]:
    if isinstance(failed.error, NoElementError):
        return "act" if failed.error.miss.problem == "covered" else "locate"
    if isinstance(failed.error, ValueError):
        return "code"
    return "assert" if failed.step.is_assertion else "open" if failed.step.action == "open" else "act"


def _is_final(failed: Played) -> bool:
    """A retry repeats the case's writes, so it is spared where it can't end otherwise."""
    is_tie = isinstance(failed.error, NoElementError) and failed.error.miss.problem == "ambiguous"
    return is_tie or isinstance(failed.error, InputError | ValueError)


def _has_come(failed: Played, player: Player) -> bool:
    query = player.query(failed.step)
    with suppress(Error):
        if failed.step.action == "expect_text":
            return text_on(player.page, query.name, query.region).is_visible()
        if isinstance(failed.error, NoElementError) and failed.error.miss.problem != "different":
            return query.locator(player.page).is_visible()
    return failed.step.action == "expect_url" and query.name in player.page.url
