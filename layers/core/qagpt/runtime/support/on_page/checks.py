"""Checks that something is there."""

from __future__ import annotations

import re
import time
from string import punctuation
from urllib.parse import quote

from playwright.sync_api import Locator, Page, expect

from .asking import ask, explained, listed, within
from .finding import PROBLEMS, dialogs_raised, text_on, wherever_it_comes, why_missing
from .settling import await_outcome
from .tabs import tabs_of

# Skips a parameter whose value is an address, as in /login?next=/orders.
OUTSIDE_ADDRESSES = "^(?:(?!={0}).|={0}[^&#]*[&#])*?".format("(?:/|%2[Ff]|https?[:%])")
DISABLED_CLASS = re.compile(r"(^|\s)(\S*[-_])?disabled(\s|$)", re.IGNORECASE)
# How a widget that is no native control says that it is disabled.
DISABLED_MARKS = {
    "class": DISABLED_CLASS,
    "aria-disabled": re.compile("^true$"),
    "disabled": re.compile("^(|true|disabled)$"),
}
MARKS_OF = "(element, names) => Object.fromEntries(names.map(name => [name, element.getAttribute(name)]))"
LAST_LOOK_MS = 200


def expect_text(page: Page, text: str, region: str = "") -> None:
    await_outcome(page, name=text, kind="text", region=region)
    with explained(lambda: f'Expected the text "{text}"{within(region)}. {_instead(page, text, region)}'):
        wherever_it_comes(page, lambda: expect(text_on(page, text, region)).to_be_visible())


def expect_text_within(page: Page, text: str, seconds: float | str, region: str = "") -> None:
    deadline = time.monotonic() + float(seconds)

    def check() -> None:
        left_ms = max((deadline - time.monotonic()) * 1000, LAST_LOOK_MS)
        expect(text_on(page, text, region)).to_be_visible(timeout=left_ms)

    await_outcome(page, float(seconds), name=text, kind="text", region=region)
    expected = f'Expected the text "{text}"{within(region)} within {seconds} s.'
    with explained(lambda: f"{expected} {_instead(page, text, region)}"):
        wherever_it_comes(page, check)


def expect_exact_text(page: Page, text: str, region: str = "") -> None:
    """The whole of some element's text, in the same case."""
    await_outcome(page, name=text, kind="exact", region=region)
    with explained(lambda: f'Expected exactly "{text}"{within(region)}. {_instead(page, text, region)}'):
        wherever_it_comes(page, lambda: expect(text_on(page, text, region, "exact")).to_be_visible())


def expect_visible(page: Page, name: str, region: str = "") -> None:
    await_outcome(page, name=name, kind="shown", region=region)
    with explained(lambda: f'Expected "{name}" to be visible. {why_missing(page, name, "shown", region)}'):
        wherever_it_comes(page, lambda: expect(text_on(page, name, region, "shown")).to_be_visible())


def expect_enabled(control: Locator) -> None:
    await_outcome(control.page)
    with explained(lambda: _state_message(control, "enabled", "disabled")):
        for name, pattern in DISABLED_MARKS.items():
            expect(control).not_to_have_attribute(name, pattern)
        expect(control).to_be_enabled()


def expect_disabled(control: Locator) -> None:
    await_outcome(control.page, kind="disabled")
    with explained(lambda: _state_message(control, "disabled", "enabled")):
        expect(control).to_be_attached()
        values = control.evaluate(MARKS_OF, list(DISABLED_MARKS))
        marks = [
            name for name, value in values.items() if value is not None and DISABLED_MARKS[name].search(value)
        ]
        if marks and control.is_enabled():
            expect(control).to_have_attribute(marks[0], DISABLED_MARKS[marks[0]])
        else:
            expect(control).to_be_disabled()


def expect_url(page: Page, part: str) -> None:
    tabs, pattern = tabs_of(page), containing(part)
    await_outcome(page)
    with explained(lambda: f'Expected "{part}" in the address. It is {tabs.current.url}'):
        wherever_it_comes(page, lambda: expect(tabs.current).to_have_url(pattern))


def containing(text: str) -> re.Pattern[str]:
    """As in a text, the part starts where a word does, and a number in it is whole."""
    if not text:
        raise ValueError("The expected part of the URL is empty, so any URL would hold it.")
    # The browser reports a URL with its spaces and accents encoded.
    spellings = "|".join(map(re.escape, sorted({text, quote(text, safe=punctuation)})))
    run = "A-Za-z" if text[0].isalpha() else "0-9" if text[0].isdigit() else ""
    before = f"(?:(?<![{run}])|(?<=%[0-9A-F][0-9A-F]))" if run else ""
    # "/log" is not "/login".
    after = r"(?!\d)" if text[-1].isdigit() else "(?![A-Za-z])" if text[-1].isalpha() and "/" in text else ""
    return re.compile(f"{OUTSIDE_ADDRESSES}{before}(?:{spellings}){after}")


def _instead(page: Page, text: str, region: str) -> str:
    tabs = tabs_of(page)
    report = ask(tabs.current, "instead", name=text, region=region)
    if not report["hasRegion"]:
        return PROBLEMS["no region"].format(region=region)
    if report["isOld"]:
        return "An earlier action left that message, and the last one did not raise it again."
    if report["isTyped"]:
        return "Only an editor that a step typed into has it. Check that with `expect_value`."
    return f"The page shows {listed(report['lines'])}.{dialogs_raised(tabs)}"


def _state_message(control: Locator, wanted: str, other: str) -> str:
    found = control.count()
    actual = other if found == 1 else f"one of {found} with that name" if found else "not on the page"
    return f"Expected the element to be {wanted}. It is {actual}."
