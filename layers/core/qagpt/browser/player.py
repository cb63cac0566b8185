"""Plays steps in a page, where there is no pytest: to sign in for snapshots, and to learn locators."""

from dataclasses import dataclass, field
from typing import Any

from playwright.sync_api import Error, Locator, Page

from qagpt.addresses import NOT_ALLOWED, allowed_url
from qagpt.errors import InputError
from qagpt.notation.concealing import concealed
from qagpt.notation.steps import StepLine, answers_after
from qagpt.notation.variables import environment_name, names_in, rendered
from qagpt.runtime.carried import import_line
from qagpt.runtime.discovery.found import Found
from qagpt.runtime.discovery.plain_locators import found_by
from qagpt.runtime.discovery.sightings import Miss, Query, discover
from qagpt.runtime.support.on_page.tabs import answer_dialogs, tabs_of
from qagpt.target import Target, origin


@dataclass
class Player:
    page: Page
    target: Target
    # Every variable's value, by name.
    values: dict[str, str]
    timeout_ms: float
    # What it has typed into password fields.
    _passwords: dict[str, str] = field(default_factory=dict)

    def play_all(self, steps: list[StepLine]) -> None:
        for step in steps:
            self.foresee_dialogs(step, steps)
            self.play(step)

    def foresee_dialogs(self, step: StepLine, steps: list[StepLine]) -> None:
        """Tells the browser how the steps after this one answer, in case it raises a native dialog."""
        if answers := answers_after(step, steps):
            filled = (rendered(one, self.values) if isinstance(one, str) else one for one in answers)
            answer_dialogs(self.page, *filled)

    def play(self, step: StepLine) -> Found:
        """How its element was found, with a plain locator where one agrees. Raises InputError."""
        if unbound := [name for text in step.texts for name in names_in(text) if name not in self.values]:
            raise InputError(f"{environment_name(unbound[0])} is not set.", "Set it.", line=step.line)
        try:
            return self._perform(step)
        except (Error, AssertionError, ValueError) as error:
            # The log of an expectation would show what the page's fields hold.
            problem = f"`{step}` did not hold." if isinstance(error, AssertionError) else str(error)
            raise InputError(concealed(problem.partition("\n")[0], self._passwords), line=step.line) from None

    def _perform(self, step: StepLine) -> Found:
        target, region, value = (rendered(text, self.values) for text in step.texts)
        names: dict[str, Any] = {"target": target, "region": region, "value": value}
        verb, found = step.verb, Found()
        if verb.target == "role":
            raise InputError(f"`{step}` can't be played here.", "Change roles in a case's own steps.")
        if verb.value == "file":
            raise InputError(f"{value} can't be uploaded here.", "Upload it in a case's own steps.")
        if verb.target == "url":
            names["url"] = allowed_url(target, self.target)
        if step.names_element:
            names["element"], found = self._find(step)
        if verb.value == "other":
            names["other"], _ = self._find(step.other)
        # The statement that a generated test would hold. The step's texts reach it only as values.
        imports = [import_line(name, "qagpt.runtime.support") for name in verb.needs]
        names["page"] = self.page
        exec("\n".join([*imports, verb.source(region=region and "region")]), names)
        self.page = names["page"]
        if step.binds:
            self.values[step.binds] = names["variable"]
        return found

    def _find(self, step: StepLine) -> tuple[Locator, Found]:
        query = Query(rendered(step.target, self.values), step.verb.kind, rendered(step.region, self.values))
        seen = discover(self.page, query, self.timeout_ms)
        page = tabs_of(self.page).current
        if origin(page.url) and not self.target.allowed.allows(page.url):
            place = page.url.partition("?")[0]
            raise InputError(f"the browser is at {place}, off the allow-list.", NOT_ALLOWED, line=step.line)
        if isinstance(seen, Miss):
            raise Error(seen.message)
        if seen.is_password and step.action != "press":
            self._passwords[f"typed_password_{len(self._passwords) + 1}"] = rendered(step.value, self.values)
        return query.locator(self.page), found_by(page, seen, query, step.target, step.region)
