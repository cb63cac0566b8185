"""One run of one test: its calls, what was healed, and why it failed."""

from __future__ import annotations

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import pytest
from playwright.sync_api import Error, Page
from playwright.sync_api import TimeoutError as BrowserTimeoutError

from ..adapters.playwright import unwatched
from ..order import ORDER
from ..secrets import VARIABLE_PREFIX, is_secret_field
from .edits import edits_for
from .evidence import Watcher
from .finder import PATIENCE_MS, Lookup
from .fingerprint import masked
from .healer import Healed
from .memory import Memory
from .named import StepFinder
from .use import Use

# How long after a failure it is worth looking whether the step was merely early.
LATE_MS = 2000
IS_PASSWORD = "fields => fields.some(field => field.type === 'password')"

Properties = list[tuple[str, object]]

# A browser context may serve many tests, and is listened to once.
_watcher = Watcher()


class RunningTest:
    def __init__(self, node_id: str) -> None:
        self._root, self._watcher = Path(ORDER.root), _watcher
        _watcher.forget()
        self._secrets = {
            name.removeprefix(VARIABLE_PREFIX): value
            for name, value in os.environ.items()
            if name.startswith(VARIABLE_PREFIX)
        }
        # With what the test types, which may be secret or fresh on each run, so that no fingerprint holds it.
        self._variables = dict(self._secrets)
        self._memory = Memory(os.environ.get("QAGPT_MEMORY_DIR", ""), node_id)
        self._finder = StepFinder(self._memory, _watcher, self._variables)
        self._passwords: list[str] = []
        self._resolved = self._typed = 0
        self._page: Page | None = None
        self._last: Lookup | None = None

    def visit(self, page: Page) -> None:
        self._page = page
        self._watcher.watch(page.context)

    def run(self, use: Use) -> Any:
        __tracebackhide__ = True
        self.visit(use.locator.page)
        attempt = self._last = self._finder.begin(use)
        try:
            result = self._act(attempt) if use.is_action else self._check(attempt)
        except (Error, AssertionError) as error:
            attempt.error = error
            raise
        self._resolved += 1
        return result

    def finish(self, is_green: bool) -> Properties:
        if self._page is None:
            return []
        return [
            *(("qagpt_heal", self._described(*heal)) for heal in self._finder.heals),
            *(("qagpt_password", password) for password in self._passwords),
            ("qagpt_metrics", {"selectors_resolved": self._resolved}),
            *self._finder.finish(is_green),
        ]

    @unwatched()
    def explain(self, error: BaseException) -> Properties:
        """The fields of a `causes.Failure`."""
        if self._page is None or isinstance(error, pytest.skip.Exception):
            return []
        seen = self._watcher.observe(self._page, self._secrets)
        facts: dict[str, Any] = {"error_type": type(error).__name__, "activity": _activity_of(error)}
        texts, last = {"message": str(error)}, self._last
        if last and last.error is error:
            facts |= {
                "activity": last.activity,
                "remembered": bool(last.remembered),
                "came_late": _came_late(last),
            }
            texts["step"] = f"{last.use.method} {last.use.shown}"
            if last.refusal:
                facts["refusal"] = last.refusal.kind
                texts["refusal_reason"] = last.refusal.reason
        return [("qagpt_failure", seen | facts | masked(texts, self._secrets))]

    def _act(self, attempt: Lookup) -> Any:
        __tracebackhide__ = True
        use, text = attempt.use, attempt.use.typed
        # A field that is not found can't be asked for its type.
        was_password = attempt.remembered and attempt.remembered.element.kind == "password"
        if text and (was_password or is_secret_field(use.selector)):
            self._keep_secret(text)
        target = self._finder.for_action(attempt)
        attempt.activity = "act"
        if text is not None:
            self._typed += 1
            self._variables[f"typed{self._typed}"] = text
            with suppress(Error):
                if attempt.is_password or (attempt.is_password is None and target.evaluate_all(IS_PASSWORD)):
                    self._keep_secret(text)
        return use.perform(target)

    def _keep_secret(self, password: str) -> None:
        if password not in self._passwords:
            self._passwords.append(password)
            self._secrets[f"password{len(self._passwords)}"] = password

    def _check(self, attempt: Lookup) -> Any:
        __tracebackhide__ = True
        use = attempt.use
        if use.is_negative:
            # A locator that is known to be broken would satisfy any check for absence, so both must.
            healed = self._finder.healed_earlier(use)
            if healed and (use.method != "to_have_count" or use.args == (0,)):
                use.perform(healed)
            return use.perform(use.locator)
        started = time.monotonic()
        target = self._finder.for_assertion(attempt)
        spent_ms = (time.monotonic() - started) * 1000
        if target is not use.locator:
            return use.perform(target)
        # Looking for the element must not give the application longer than the test allows it.
        if use.timeout_ms and spent_ms > PATIENCE_MS[0]:
            result = use.perform(target, timeout=max(use.timeout_ms - spent_ms, PATIENCE_MS[0]))
        else:
            result = use.perform(target)
        self._finder.note(use)
        return result

    def _described(self, use: Use, healed: Healed) -> dict[str, Any]:
        old, new = masked([use.shown, healed.code], self._secrets)
        sites = use.origin.sites if use.origin else []
        edits = (
            edits_for(use.origin, healed, self._root) if use.origin and sites and new == healed.code else []
        )
        places = [(edit["file"], edit["line"]) for edit in edits] + [(site.file, site.line) for site in sites]
        file, line = places[0] if places else ("", 0)
        heal = {"old_locator": old, "new_locator": new, "confidence": healed.confidence}
        return heal | {"file": file, "line": line, "edits": edits}


def _activity_of(error: BaseException) -> str:
    if isinstance(error, Error) and error.message.startswith(("Page.goto", "Page.reload")):
        return "open"
    return (
        "assert"
        if isinstance(error, (AssertionError, pytest.fail.Exception, BrowserTimeoutError))
        else "code"
    )


def _came_late(attempt: Lookup) -> bool:
    use = attempt.use
    timed_out = isinstance(attempt.error, (AssertionError, BrowserTimeoutError))
    if attempt.activity == "act" or use.is_negative or not timed_out:
        return False
    try:
        if use.is_action:
            use.locator.wait_for(timeout=LATE_MS)
        else:
            use.perform(use.locator, timeout=LATE_MS)
    except (Error, AssertionError):
        return False
    return True
