"""Choosing from a list, native or styled."""

from __future__ import annotations

from playwright.sync_api import Error, Locator
from playwright.sync_api import TimeoutError as BrowserTimeoutError

from . import asking
from .asking import ask, listed, selector
from .finding import in_frames

FACTS = """list => ({
    options: list.options && [...list.options].map(option => [option.label, option.value]),
    takesText: Boolean(list.list),
    showsOptions: [...list.querySelectorAll("[role=option]")].some(option => option.checkVisibility()),
    isOpen: list.ariaExpanded === "true",
})"""


def choose(choices: Locator, option: str) -> None:
    """Pick an option by its label, else by its value."""
    facts = choices.evaluate(FACTS)
    index = index_of(option, facts["options"] or [])
    if facts["takesText"]:
        choices.fill(option)
    elif index is not None:
        choices.select_option(index=index)
    elif facts["options"] is not None:
        _choose_late(choices, option)
    elif facts["showsOptions"]:
        _click(choices.locator(selector(name=option, kind="option")), option)
    else:
        _choose_styled(choices, option, facts["isOpen"])


def index_of(option: str, options: list[list[str]]) -> int | None:
    words = option.casefold().split()
    exact = [at for at, (label, _) in enumerate(options) if label == option]
    alike = [at for at, (label, _) in enumerate(options) if label.casefold().split() == words]
    by_value = [at for at, (_, value) in enumerate(options) if value == option]
    return next(iter(exact + alike + by_value), None)


def _choose_late(choices: Locator, option: str) -> None:
    try:
        choices.select_option(option, timeout=asking.WAIT_S * 1000)
    except BrowserTimeoutError:
        labels = [label for label, _ in choices.evaluate(FACTS)["options"]]
        if option in labels:
            raise
        raise _no_such(option, listed(labels[:20])) from None


def _choose_styled(choices: Locator, option: str, is_open: bool) -> None:
    wanted = in_frames(choices.page, option, "option")
    if not is_open:
        choices.click()
    search = choices.page.locator("input:focus:read-write")
    # Some lists load their options only for what is typed.
    if search.count() and not wanted.count():
        search.fill(option)
    _click(wanted, option)


def _click(wanted: Locator, option: str) -> None:
    try:
        wanted.click(timeout=asking.WAIT_S * 1000)
    except Error:
        if wanted.count():
            raise
        others = ask(wanted.page, "miss", name=option, kind="option")["others"]
        raise _no_such(option, ", ".join(others) or "nothing") from None


def _no_such(option: str, others: str) -> Error:
    # It opens with the words that Playwright uses for a native list.
    return Error(f'Choosing "{option}" did not find some options. The list has {others}.')
