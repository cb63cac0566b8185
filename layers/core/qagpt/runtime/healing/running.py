"""One run of one test: its calls, what was healed, and why it failed."""

from __future__ import annotations

import os
import re
import time
from contextlib import suppress
from copy import copy
from typing import Any
from urllib.parse import urlsplit

from playwright.sync_api import Error, Locator, Page
from playwright.sync_api import TimeoutError as BrowserTimeoutError

from ..adapters.playwright import unwatched
from ..adapters.playwright_verbs import NAVIGATIONS
from ..attempt import TestAttempt
from ..failures import chain_of
from ..messages import PageFacts
from ..order import ORDER
from ..secrets import MASK, given_variables, is_distinctive, is_secret_field
from .edits import edits_for
from .evidence import Watcher
from .expectations import words_in
from .finder import PATIENCE_MS, Lookup
from .fingerprint import masked
from .healer import Healed
from .memory import Memory
from .named import StepFinder
from .sight import ALERTS_JS, answers, look_at, outline_of
from .use import Use

# How long after a failure it is worth looking whether the step was merely early.
LATE_MS = 2000

Properties = list[tuple[str, object]]

# A browser context may serve many tests, and is listened to once.
_watcher = Watcher()


class RunningTest:
    def __init__(self, attempt: TestAttempt) -> None:
        self._attempt = attempt
        _watcher.forget()
        self._secrets = given_variables()
        # With what the test types, which may be secret or fresh on each run, so that no fingerprint holds it.
        unnamed = [value for value in ORDER.secrets if value not in self._secrets.values()]
        self._variables = dict(self._secrets)
        self._variables.update({f"secret{at}": one for at, one in enumerate(unnamed) if is_distinctive(one)})
        self._memory = Memory(os.environ.get("QAGPT_MEMORY_DIR", ""), attempt.node_id)
        self._finder = StepFinder(self._memory, _watcher, self._variables)
        self._resolved = self._typed = 0
        self._page: Page | None = None
        self._failed: Lookup | None = None
        self._opened = ""
        # The path of the form that the test is filling, and the alerts that it showed before.
        self._form: tuple[str, list[str]] | None = None

    def visit(self, page: Page) -> None:
        self._page = page
        _watcher.watch(page.context, closely=self._attempt.is_traced)

    def step_begins(self, verb: str, target: str = "") -> None:
        _watcher.step_begins(is_input=verb not in NAVIGATIONS)
        self._opened = target if verb == "goto" else ""
        self._form = None if verb in NAVIGATIONS else self._form

    def run(self, use: Use) -> Any:
        __tracebackhide__ = True
        attempt, heals = self._finder.begin(use), len(self._finder.heals)
        try:
            result = self._act(attempt) if use.is_action else self._check(attempt)
        except (Error, AssertionError) as error:
            attempt.error = error
            # The step may use the element again, to word its message.
            self._failed = copy(attempt)
            raise
        self._resolved += 1
        self._attempt.outcome.actions[-1].is_healed |= len(self._finder.heals) > heals
        return result

    def finish(self, is_green: bool) -> Properties:
        if self._page is None:
            return []
        return [
            *(("qagpt_heal", self._described(*heal)) for heal in self._finder.heals),
            ("qagpt_metrics", {"selectors_resolved": self._resolved}),
            *self._finder.finish(is_green),
        ]

    @unwatched()
    def explain(self, error: BaseException) -> PageFacts | None:
        if self._page is None:
            return None
        page, failed = self._page, self._failed
        failed = failed if failed and any(failed.error is link for link in chain_of(error)) else None
        facts = PageFacts(requests=_watcher.troubled_requests(), console_errors=_watcher.console_errors())
        self._attempt.outcome.secrets += _watcher.secrets()
        if self._attempt.is_retry:
            return facts
        facts.answers = page.is_closed() or answers(page)
        if failed:
            facts.activity, facts.remembered = failed.activity, bool(failed.remembered)
            facts.came_late = facts.answers and _came_late(failed)
            facts.expected = "" if failed.use.is_action or failed.use.is_negative else _sought(failed.use)
            if failed.refusal:
                facts.refusal, facts.refusal_reason = failed.refusal.kind, failed.refusal.reason
        if facts.answers:
            look_at(page, facts, failed.use.locator if failed else None)
            facts.outline = outline_of(page) if failed and not failed.remembered and ORDER.pictures else ""
        path = urlsplit(page.url).path
        facts.was_redirected = bool(self._opened) and not path.endswith(urlsplit(self._opened).path)
        if self._form and self._form[0] == path:
            facts.alerts = [alert for alert in facts.alerts if alert not in self._form[1]]
        elif not facts.was_redirected:
            facts.alerts = []
        return facts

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
            self._before_typing(target, text, attempt.is_password)
        self.step_begins(use.method)
        return use.perform(target)

    def _before_typing(self, field: Locator, text: str, is_password: bool | None) -> None:
        self._typed += 1
        self._variables[f"typed{self._typed}"] = text
        path = urlsplit(field.page.url).path
        is_new_form = not self._form or self._form[0] != path
        with suppress(Error):
            if is_password is None:
                is_password = field.evaluate_all("fields => fields.some(field => field.type === 'password')")
            if is_new_form:
                # Asked through the field, Playwright would first load its scripts into the page's own world.
                self._form = (path, field.page.evaluate(ALERTS_JS))
        if is_password and text:
            self._keep_secret(text)

    def _keep_secret(self, password: str) -> None:
        outcome = self._attempt.outcome
        action = outcome.actions[-1]
        action.words = re.sub(rf"\| {re.escape(password)}$", f"| {MASK}", action.words)
        action.code = action.code.replace(f", {password!r})", f", {MASK!r})")
        if password not in outcome.secrets:
            outcome.secrets.append(password)
            self._secrets[f"password{len(outcome.secrets)}"] = password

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
        edits = edits_for(use.origin, healed) if use.origin and sites and new == healed.code else []
        places = [(edit["file"], edit["line"]) for edit in edits] + [(site.file, site.line) for site in sites]
        file, line = places[0] if places else ("", 0)
        heal = {"old_locator": old, "new_locator": new, "confidence": healed.confidence}
        heal |= {"before_jpeg_base64": healed.before, "after_jpeg_base64": healed.after}
        return heal | {"file": file, "line": line, "edits": edits}


def _sought(use: Use) -> str:
    """The text that an assertion looks for, through its argument or its locator."""
    if use.method in ("to_have_text", "to_contain_text") and use.args and isinstance(use.args[0], str):
        return use.args[0]
    innermost: set[str] = next(filter(None, map(words_in, reversed(use.selector.split(" >> ")))), set())
    return max(innermost, key=len, default="")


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
