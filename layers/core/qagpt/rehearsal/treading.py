"""Takes a route's steps in one page, and notes of each its locator and what it brought up."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from playwright.sync_api import Error, Locator, Page

from qagpt.browser.player import Player
from qagpt.errors import InputError
from qagpt.notation.concealing import concealed
from qagpt.notation.steps import StepLine, is_answer
from qagpt.notation.variables import rendered
from qagpt.rehearsal import locating
from qagpt.rehearsal.guard import steps_of
from qagpt.rehearsal.locating import Element, Wanted
from qagpt.rehearsal.reading import abridged, added, address_of, outline_of, passwords_on
from qagpt.rehearsal.walks import Picture, Trodden
from qagpt.runtime.discovery.sightings import Miss, Query, discover
from qagpt.runtime.healing.locators import literal
from qagpt.runtime.screenshots import screenshot
from qagpt.runtime.support.by_name import selector, text_on, wait_for_replies
from qagpt.runtime.support.on_page.finding import in_frames
from qagpt.runtime.support.on_page.tabs import tabs_of

# For a menu or a dialog to finish opening.
SETTLING_MS = 150
APPEARED_CHARACTERS = 4000
MOST_PICTURES = 8
ENTERING = ("fill", "type", "select")
PRESENT = {"expect_text": "text", "expect_exact_text": "exact", "expect_visible": "shown"}
ENTERED = """field => field.matches("input[type=password]") ? null
    : field.selectedOptions?.[0]?.label ?? field.value ?? null"""


@dataclass
class Treader:
    player: Player
    # By the names that stand for them in whatever is written down.
    secrets: dict[str, str]
    # Whether the last step was kept from changing something.
    is_held_back: Callable[[], bool]
    takes_pictures: bool = False
    pictures: list[Picture] = field(default_factory=list)
    _typed: set[str] = field(default_factory=set)
    _outline: str = ""
    _address: str = ""
    # For a check that something has gone: its locator while it was there.
    _while_there: dict[StepLine, str] = field(default_factory=dict)

    @property
    def page(self) -> Page:
        return tabs_of(self.player.page).current

    @property
    def last_page(self) -> str:
        return self._outline and f"At {self._address}\n{abridged(self._outline)}"

    def take(self, lines: list[str]) -> list[Trodden]:
        """Up to the first action that fails. A failed check stops nothing, so later locators are learned."""
        steps = steps_of(lines)
        ahead, trodden = list(steps), []
        for line in lines:
            if "|" not in line:
                trodden.append(Trodden(line=line))
                continue
            step = ahead.pop(0)
            done = Trodden(line=line, is_check=step.is_assertion)
            trodden.append(done)
            try:
                if step.is_assertion:
                    self._check(step, done)
                else:
                    self._act(step, steps, ahead, done)
            except (InputError, Error) as error:
                done.problem = re.sub(r"^(line \d+|:\d+): ", "", str(error).partition("\n")[0])
            self._look(step, done, len(trodden) - 1, is_last=not ahead)
            done.locator, done.hint, done.problem = map(self._hide, (done.locator, done.hint, done.problem))
            if (done.problem and not done.is_check) or self.is_held_back():
                break
        return trodden

    def _act(self, step: StepLine, steps: list[StepLine], ahead: list[StepLine], done: Trodden) -> None:
        tabs = tabs_of(self.player.page)
        self._note_what_will_go(ahead)
        is_native = bool(tabs.dialogs) and (is_answer(step) or step.action in ENTERING)
        named = step if is_native else self._as_named(step)
        control = self._control(named) if step.names_element and not is_native else None
        if control:
            done.locator = locating.control_locator(control, self._wanted(step))
            if step.action == "select" and not control.handle.evaluate("one => one.matches('select')"):
                raise InputError("this is no native list.", "Click it, and then click the option.")
        if step.verb.value == "other" and (other := self._control(step.other)):
            done.hint = f"onto page.{locating.control_locator(other, self._wanted(step.other))}"
        self.player.foresee_dialogs(step, steps)
        tab_count = len(tabs.open)
        self.player.play(named)
        if is_native:
            done.hint = "this answers the native dialog, so its handler does it"
        elif step.binds:
            done.locator = self._remembered(step)
        elif control and step.action in ENTERING:
            done.hint = self._entered(control, step)
        self.page.wait_for_timeout(0 if step.action in ENTERING else SETTLING_MS)
        wait_for_replies(self.player.page)
        if tabs.dialogs and not is_native:
            done.hint = f'it raises a native {tabs.dialogs[0].type}: call page.once("dialog", ...) before it'
        elif len(tabs.open) > tab_count:
            done.hint = "it opens a new tab, in which the next steps are taken"

    def _check(self, step: StepLine, done: Trodden) -> None:
        try:
            self.player.play(self._as_named(step))
        except InputError as error:
            done.problem = "it does not hold." if "did not hold" in str(error) else str(error)
        with suppress(Error, InputError):
            done.locator, done.hint = self._checked(step, holds=not done.problem)

    def _checked(self, step: StepLine, holds: bool) -> tuple[str, str]:
        wanted = self._wanted(step)
        if step.names_element:
            control = self._control(self._as_named(step))
            return locating.control_locator(control, wanted) if control else "", ""
        if step.action in ("expect_url", "expect_download"):
            return "", ""
        if step.action in PRESENT and holds:
            found = text_on(self.player.page, wanted.name, wanted.region, PRESENT[step.action])
            if found.page is not self.page:
                return "", "this is the native dialog's message"
            element = Element.at(found.first)
            if step.action == "expect_visible" and wanted.name.casefold() != element.text.casefold():
                return locating.control_locator(element, wanted), ""
            return locating.text_locator(element, wanted)
        if step in self._while_there:
            return self._while_there[step], ""
        region = self._region(wanted)
        inside = f"{region}." if region else ""
        if step.action == "expect_count":
            is_role = re.fullmatch("[a-z]+", wanted.name) and self.page.get_by_role(wanted.name).count()  # type: ignore[arg-type]
            return f"{inside}get_by_{'role' if is_role else 'text'}({literal(wanted.name)})", "count these"
        exact = ", exact=True" if step.action == "expect_exact_text" else ""
        return f"{inside}get_by_text({literal(wanted.name)}{exact}).filter(visible=True)", ""

    def _as_named(self, step: StepLine) -> StepLine:
        """In a row, a name often holds an id, which is new in each play. So a part will do."""
        wanted = self._wanted(step)
        if not (step.names_element and wanted.region):
            return step
        region = self.page.locator(selector(kind="region", region=wanted.region))
        with suppress(Error):
            region.first.wait_for(state="attached", timeout=self.player.timeout_ms / 2)
            if not in_frames(self.page, wanted.name, step.verb.kind, wanted.region).count():
                names = {name for each in region.all() for name in locating.whole_names(each, wanted.name)}
                return replace(step, target=names.pop()) if len(names) == 1 else step
        return step

    def _control(self, step: StepLine) -> Element | None:
        wanted = self._wanted(step)
        seen = discover(
            self.player.page, Query(wanted.name, step.verb.kind, wanted.region), self.player.timeout_ms
        )
        if isinstance(seen, Miss):
            raise InputError(seen.message)
        if tabs_of(self.player.page).dialogs and is_answer(step):
            return None
        return Element.at(in_frames(self.page, wanted.name, step.verb.kind, wanted.region))

    def _region(self, wanted: Wanted) -> str:
        found = self.page.locator(selector(kind="region", region=wanted.region))
        is_there = wanted.region and found.count()
        return locating.region_locator(Element.at(found.first), wanted) if is_there else ""

    def _remembered(self, step: StepLine) -> str:
        wanted = self._wanted(step)
        field = in_frames(self.page, wanted.name, "value", wanted.region)
        shown = text_on(self.player.page, self.player.values[step.binds] or wanted.name, wanted.region)
        found: Locator = field if field.count() == 1 else shown
        return locating.value_locator(Element.at(found.first), wanted) if found.count() else ""

    def _entered(self, control: Element, step: StepLine) -> str:
        """The player is lenient about an option's name and a date's form, and Playwright is not."""
        with suppress(Error):
            held = control.handle.evaluate(ENTERED)
            is_strict = step.action == "select" or control.handle.evaluate(
                "one => /date|time/.test(one.type)"
            )
            if is_strict and held not in (None, rendered(step.value, self.player.values)):
                return f"Playwright needs it written as {literal(held)}"
        return ""

    def _note_what_will_go(self, ahead: list[StepLine]) -> None:
        for step in ahead:
            if step.action == "expect_hidden" and step not in self._while_there:
                wanted = self._wanted(step)
                found = in_frames(self.page, wanted.name, "shown", wanted.region)
                if found.count() == 1:
                    self._while_there[step] = locating.control_locator(Element.at(found), wanted)

    def _wanted(self, step: StepLine) -> Wanted:
        values = self.player.values
        own = tuple(value for name, value in values.items() if value and name not in self.secrets)
        return Wanted(rendered(step.target, values), rendered(step.region, values), own)

    def _look(self, step: StepLine, done: Trodden, index: int, is_last: bool) -> None:
        page = self.page
        if not self.player.target.allowed.allows(page.url):
            self._outline, done.problem = "", done.problem or "the browser is no longer in the application."
            done.is_check = False
            return
        with suppress(Error):
            self._typed.add(rendered(step.value, self.player.values))
            for password in set(passwords_on(page)) - self._typed - set(self.secrets.values()):
                self.secrets[f"password_on_page_{len(self.secrets)}"] = password
            raised = [f'- native {one.type} "{one.message}"' for one in tabs_of(self.player.page).dialogs]
            outline = self._hide("\n".join([outline_of(page), *raised]))
            address = self._hide(address_of(page))
            new = outline if address != self._address else added(self._outline, outline)
            # What was typed is no news, unless it brought up more, such as suggestions.
            if step.action not in ENTERING or outline.count("\n") > self._outline.count("\n") + 1:
                done.appeared = abridged(new, APPEARED_CHARACTERS)
            self._outline, self._address, done.address = outline, address, address
            is_moment = bool(done.appeared) and len(self.pictures) < MOST_PICTURES - 1
            if self.takes_pictures and (is_moment or is_last or (done.problem and not done.is_check)):
                self._take_picture(page, index)

    def _take_picture(self, page: Page, index: int) -> None:
        self.pictures.append(Picture(step=index, jpeg_base64=screenshot(page, [*self.secrets.values()])))

    def _hide(self, text: str) -> str:
        return concealed(text, self.player.values | self.secrets)


class ExampleTreader(Treader):
    """For a ticket's own steps. Their code can find by name, so a suite's locators will do."""

    def _act(self, step: StepLine, steps: list[StepLine], ahead: list[StepLine], done: Trodden) -> None:
        self.player.foresee_dialogs(step, steps)
        self._play(step, done)
        wait_for_replies(self.player.page)

    def _check(self, step: StepLine, done: Trodden) -> None:
        self._play(step, done)

    def _play(self, step: StepLine, done: Trodden) -> None:
        # A page object looks in the first tab, and knows nothing of native dialogs.
        is_plain = self.page is self.player.page and not tabs_of(self.page).dialogs
        found = self.player.play(step)
        is_lasting = is_plain and self._hide(found.code) == found.code
        done.found = found if is_lasting else replace(found, code="")
        done.locator = done.found.code.replace("self.page", "page")

    def _look(self, step: StepLine, done: Trodden, index: int, is_last: bool) -> None:
        is_end = is_last or bool(done.problem and not done.is_check)
        if self.takes_pictures and is_end and self.player.target.allowed.allows(self.page.url):
            with suppress(Error):
                self._take_picture(self.page, index)
