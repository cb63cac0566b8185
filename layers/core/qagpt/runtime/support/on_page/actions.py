"""Actions that take more than one call of Playwright's."""

from __future__ import annotations

from typing import Any

from playwright.sync_api import Error, FileChooser, Locator, Page

from .asking import StepError, ask, listed, polling, selector, within
from .finding import why_missing
from .settling import await_outcome
from .tabs import tab, tabs_of
from .traffic import wait_for_replies

CHOOSER_MS = 2000
# Libraries for dragging start only once the pointer has moved some way.
DRAG_STEPS = 12


def upload(target: Locator, file: Any) -> None:
    """To a file field, a drop zone, or whatever opens the file chooser."""
    try:
        target.set_input_files(file)
        return
    except Error as error:
        if "HTMLInputElement" not in error.message:
            raise
    if chooser := _chooser_opened_by(target):
        chooser.element.set_input_files(file)
    else:
        _drop(target, file)


def drag(source: Locator, target: Locator) -> None:
    source.drag_to(target.locator(selector(kind="place")), steps=DRAG_STEPS)


def go_back(page: Page) -> None:
    current = tab(page)
    address = current.url
    current.go_back()
    if current.url == "about:blank" or (current.url == address and current.evaluate("history.length < 2")):
        raise StepError(f"Expected an earlier page to go back to. {address} is the first in its tab.")


def text_of(page: Page, name: str, region: str = "") -> str:
    """A field's value, an element's text, or what stands after a caption."""
    tabs = tabs_of(page)
    await_outcome(page)
    wait_for_replies(page)
    for _ in polling(page):
        texts: list[str] = ask(tabs.current, "content", name=name, kind="readable", region=region)["texts"]
        if len(texts) == 1:
            return texts[0].strip()
    actual = f"It could be {listed(texts)}." if texts else why_missing(page, name, "readable", region)
    raise StepError(f'Expected one value to remember for "{name}"{within(region)}. {actual}')


def _chooser_opened_by(target: Locator) -> FileChooser | None:
    """The wait for it starts only after the click, which may itself have to wait."""
    opened: list[FileChooser] = []

    def keep(chooser: FileChooser) -> None:
        opened.append(chooser)

    target.page.on("filechooser", keep)
    try:
        target.click()
        return next((opened[0] for _ in polling(target.page, CHOOSER_MS / 1000) if opened), None)
    finally:
        target.page.remove_listener("filechooser", keep)


def _drop(target: Locator, file: Any) -> None:
    try:
        target.drop({"files": file}, timeout=CHOOSER_MS)
    except Error:
        raise StepError("Expected a file chooser or a drop zone. The element is neither.") from None
