"""Plays steps in a page, one after another."""

import base64
import hashlib
import mimetypes
import random
import time
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import PureWindowsPath
from typing import Any

from playwright.sync_api import Error, Page, expect

from qagpt.browser.addresses import NOT_ALLOWED, allowed_url
from qagpt.browser.finder import Finder, NoElementError, Resolved
from qagpt.browser.memory import Intent, Memory, Remembered
from qagpt.codegen.pages import Found, route_of
from qagpt.codegen.source import with_parameter
from qagpt.errors import InputError
from qagpt.notation.steps import StepLine
from qagpt.notation.variables import fill, names_in
from qagpt.runtime.carried import import_line
from qagpt.runtime.discovery.sightings import Query
from qagpt.runtime.healing.fingerprint import masked
from qagpt.target import Target, origin

PACE_MS = (200, 800)
# ValueError is an expectation that a variable left empty.
STEP_ERRORS = (Error, AssertionError, NoElementError, InputError, ValueError)


@dataclass
class Played:
    """One step as it ran."""

    step: StepLine
    route: str
    error: Exception | None = None
    duration_ms: int = 0
    intent: Intent | None = None
    remembered: Remembered | None = None
    resolved: Resolved | None = None

    @property
    def found(self) -> Found | None:
        return self.resolved.found if self.resolved else None

    @property
    def message(self) -> str:
        if not isinstance(self.error, AssertionError):
            return str(self.error)
        # These logs would spell out a secret, or part of one, in a way that no masking could recognise.
        if self.step.action == "expect_populated" or (self.resolved and self.resolved.is_password):
            return f"`{self.step}` did not hold."
        # Playwright appends a snapshot of the page, which shows what its fields hold.
        log = str(self.error).partition("Aria snapshot:")[0].strip()
        return f"`{self.step}` did not hold.\n{log}"


@dataclass
class Player:
    page: Page
    target: Target
    # Every variable's value, by name.
    values: dict[str, str]
    memory: Memory
    timeout_ms: float
    uploads: Mapping[str, str] = field(default_factory=dict)
    pace: bool = False
    # Values that the steps also use in the open, so that there is no hiding them.
    public: Collection[str] = ()
    played: list[Played] = field(default_factory=list)
    # What it has typed into password fields.
    passwords: dict[str, str] = field(default_factory=dict)
    _healed: dict[tuple[str, str, str], Resolved] = field(default_factory=dict)
    _repeats: Counter[Intent] = field(default_factory=Counter)

    def play(self, steps: list[StepLine]) -> Played | None:
        """Stops at the first step that fails, and returns it."""
        for step in steps:
            if self.pace and self.played and not step.is_assertion:
                self.page.wait_for_timeout(random.uniform(*PACE_MS))
            started = time.monotonic()
            played = Played(step, self._route())
            try:
                self._perform(played)
            except STEP_ERRORS as error:
                played.error = error
            played.duration_ms = round((time.monotonic() - started) * 1000)
            self.played.append(played)
            if played.error:
                return played
        return None

    @property
    def _unrepeatable(self) -> dict[str, str]:
        """The values that memory and generated code must not hold."""
        return {name: one for name, one in (self.passwords | self.values).items() if one not in self.public}

    def query(self, step: StepLine) -> Query:
        return Query(fill(step.target, self.values), step.verb.kind, fill(step.region, self.values))

    def _perform(self, played: Played) -> None:
        step, query = played.step, self.query(played.step)
        verb, value = step.verb, fill(step.value, self.values)
        names: dict[str, object] = {"target": query.name, "region": query.region, "value": value}
        if verb.target == "url":
            names["url"] = allowed_url(query.name, self.target)
        elif step.action != "expect_url":
            self._refuse_if_strayed()
        if step.names_element:
            resolved = played.resolved = self._resolve(played, query)
            self._refuse_if_strayed()
            self._before_acting(resolved, step.action, value)
            names["element"] = resolved.locator
        if verb.value == "file":
            names["file"] = self._file(value)
        elif verb.value == "other":
            names["other"] = self.query(step.other).locator(self.page)
        self._run(step, names)

    def _run(self, step: StepLine, names: dict[str, Any]) -> None:
        """Runs the statement that a generated test would hold. The step's texts reach it only as values."""
        imports = [import_line(name, "qagpt.runtime.support") for name in step.verb.needs]
        names["page"] = self.page
        exec("\n".join([*imports, step.verb.source(region=step.region and "region")]), names)
        self.page = names["page"]
        if step.binds:
            self.values[step.binds] = names["variable"]

    def _refuse_if_strayed(self) -> None:
        if origin(self.page.url) and not self.target.allowed.allows(self.page.url):
            raise InputError(
                f"the browser is at {self.page.url.partition('?')[0]}, off the allow-list.", NOT_ALLOWED
            )

    def _resolve(self, played: Played, query: Query) -> Resolved:
        step = played.step
        finder = Finder(self.page, self.timeout_ms, self._unrepeatable)
        subject = (played.route, query.name.lower(), query.region.lower())
        if step.is_assertion:
            # An assertion is never healed. It only follows an element that an action of its case has healed.
            if subject in self._healed:
                return self._healed[subject]
        else:
            played.intent = self._intent(played)
            played.remembered = self.memory.recall(played.intent)
        resolved = finder.find(query, played.remembered)
        if not (played.remembered and played.remembered.found.code == resolved.found.code):
            resolved = replace(resolved, found=self._portable(resolved.found, step, query))
        if resolved.is_healed:
            self._healed[subject] = resolved
        return resolved

    def _before_acting(self, resolved: Resolved, action: str, value: str) -> None:
        is_new = value and value not in (*self.passwords.values(), *self.public)
        if resolved.is_password and action != "press" and is_new:
            self.passwords[f"typed_password_{len(self.passwords) + 1}"] = value
        if resolved.is_disabled and action != "hover" and not action.startswith("expect_"):
            # Playwright itself would press a key on a disabled element.
            expect(resolved.locator).to_be_enabled()

    def _file(self, path: str) -> dict[str, object]:
        if path not in self.uploads:
            raise InputError(f"{path} can't be uploaded here.", "Upload it in a suite's own steps.")
        name = PureWindowsPath(path).name
        media_type = mimetypes.guess_type(name)[0] or "application/octet-stream"
        return {"name": name, "mimeType": media_type, "buffer": base64.b64decode(self.uploads[path])}

    def _route(self) -> str:
        """A value in the address names a record, unless the steps wrote that part themselves."""
        written = {
            part for one in self.played if one.step.action == "open" for part in one.step.target.split("/")
        }
        varying = {name: value for name, value in self._unrepeatable.items() if value not in written}
        return route_of(masked(self.page.url, varying))

    def _intent(self, played: Played) -> Intent:
        step = played.step
        actions = [one.step for one in self.played if one.intent and one.route == played.route]
        after = hashlib.sha256(actions[-1].target.lower().encode()).hexdigest()[:8] if actions else "arrival"
        intent = Intent(played.route, f"{step.verb.kind} {step.target}@{step.region}".lower(), after)
        self._repeats[intent] += 1
        return replace(intent, after=f"{after}/{self._repeats[intent]}")

    def _portable(self, found: Found, step: StepLine, query: Query) -> Found:
        """Its source with no variable's value in it, or with no source if that can't be had."""
        code = found.code
        for parameter, written, value in (
            ("name", step.target, query.name),
            ("region", step.region, query.region),
        ):
            if names_in(written):
                general = with_parameter(code, value, parameter)
                code = general if general != code else ""
        return replace(found, code=code if masked(code, self._unrepeatable) == code else "")
