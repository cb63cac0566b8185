"""Locators for elements and texts, wherever a person would see them: in a tab, a frame or a native dialog."""

from __future__ import annotations

from collections.abc import Callable

from playwright.sync_api import Error, FrameLocator, Locator, Page

from .asking import StepError, ask, polling, selector, within
from .dialogs import BUTTON, CANCEL, Raised
from .settling import await_start
from .tabs import Tabs, tabs_of

# The kinds of element that actions ask for. The others are only looked at.
ACTED_ON = {"clickable", "anything", "focusable", "field", "list", "box", "file"}
LATE_DIALOG_S = 3
PROBLEMS = {
    "no region": 'No region, row or card is called "{region}" or holds that text.',
    "hidden": '"{name}" is on the page, but can\'t be seen.',
    "covered": '"{name}" is behind a dialog or an overlay.',
    "too few": 'There are too few such elements{within} for "{name}".',
    "missing": 'Nothing{within} that fits the action is called "{name}".',
    "ambiguous": '"{name}" fits {count} elements equally: {rivals}. '
    "Say which, as in `{name}@Region`, `{name} button` or `{name} (2nd)`.",
    "unsettled": '"{name}" keeps being replaced.',
}


def element(page: Page, name: str, kind: str, region: str = "", **more: str) -> Locator:
    """The element of that name. Its kind, such as "field" or "clickable", follows from the action."""
    tabs = tabs_of(page)
    if (tabs.dialogs or tabs.answers) and (part := _part_of_dialog(tabs, name, kind, region, more)):
        return part
    if kind in ACTED_ON:
        await_start(page)
        tabs.begin_action()
    return in_frames(tabs.current, name, kind, region, **more)


def in_frames(page: Page, name: str, kind: str, region: str = "", **more: str) -> Locator:
    if frame := _frame_called(page, region):
        return frame.locator(selector(name=name, kind=kind, **more))
    return page.frame_locator().locator(selector(name=name, kind=kind, region=region, **more))


def text_on(page: Page, text: str, region: str = "", kind: str = "text") -> Locator:
    """The place that shows the text, ignoring case and spacing."""
    if not text.strip():
        raise ValueError("The expected text is empty, so any page would show it.")
    tabs = tabs_of(page)
    for dialog in reversed(tabs.open_dialogs()):
        if dialog.may_show(text, region) or (kind == "shown" and dialog.is_awaited):
            copy = tabs.copy_of(dialog, dialog.html).locator(selector(name=text, kind=kind, native="dialog"))
            if copy.count():
                return copy
    current = tabs.current
    on_page = current.locator(selector(name=text, kind=kind, region=region))
    is_on_top = len(current.frames) > 1 and on_page.count()
    return on_page if is_on_top else in_frames(current, text, kind, region)


def wherever_it_comes(page: Page, check: Callable[[], None]) -> None:
    """Makes a check again if a tab or a native dialog came while it waited."""
    __tracebackhide__ = True
    tabs = tabs_of(page)
    while True:
        waits_in = tabs.waits_in = tabs.current
        arrivals = tabs.arrivals
        try:
            return check()
        except (AssertionError, Error):
            if tabs.arrivals == arrivals and tabs.current is waits_in:
                raise
        finally:
            tabs.waits_in = None


def why_missing(page: Page, name: str, kind: str, region: str = "") -> str:
    """Why the name finds no element, with the nearest that there are, or which ones it can't choose from."""
    return miss_of(page, name, kind, region)[1]


def miss_of(page: Page, name: str, kind: str, region: str) -> tuple[str, str]:
    """One of the PROBLEMS, and its message."""
    tabs = tabs_of(page)
    report = ask(tabs.current, "miss", name=name, kind=kind, region=region)
    problem, others = report["problem"], report["others"]
    facts = {"within": within(region), "count": report.get("count"), "rivals": "; ".join(others)}
    message = PROBLEMS[problem].format(name=name, region=region, **facts)
    if problem == "missing" and others:
        message += f" There is: {', '.join(others)}."
    if problem == "missing" and any(arrow in name for arrow in (" > ", "→", "▸")):
        message += " Click a menu on one line, and its item on the next."
    if problem == "no region" and "." in region:
        message += r" Write an @ that is part of a name as \@."
    return problem, message + dialogs_raised(tabs)


def dialogs_raised(tabs: Tabs) -> str:
    return "".join(f' A native {one.type} said "{one.message}".' for one in tabs.dialogs)


def _frame_called(page: Page, region: str) -> FrameLocator | None:
    """A frame of another origin can't see its own title, so it is entered from outside."""
    if not region or len(page.frames) == 1:
        return None
    frames = page.locator(selector(kind="frame", region=region))
    return frames.content_frame if frames.count() == 1 else None


def _part_of_dialog(tabs: Tabs, name: str, kind: str, region: str, more: dict[str, str]) -> Locator | None:
    """The button or the field of a native dialog, if that is what the step means."""
    button = BUTTON.fullmatch(name) if kind == "clickable" else None
    if not button and kind not in ("field", "value"):
        return None
    if tabs.answers and not tabs.open_dialogs():
        _await_either(tabs, in_frames(tabs.current, name, kind, region))
    dialog = next((one for one in tabs.open_dialogs() if _has_part(one, button and button[1].lower())), None)
    if not dialog:
        # The page has its own dialog, and this is the answer that was kept for it.
        del tabs.answers[: 1 if button and not more else 0]
        return None
    wanted = {"name": name, "kind": kind, "native": "dialog", **more}
    return tabs.copy_of(dialog, dialog.html).locator(selector(**wanted))


def _await_either(tabs: Tabs, on_page: Locator) -> None:
    for _ in polling(tabs.current, LATE_DIALOG_S):
        if tabs.dialogs or on_page.count():
            return


def _has_part(dialog: Raised, button: str | None) -> bool:
    if not button:
        return dialog.type == "prompt" and dialog.is_awaited
    if button == "cancel" and dialog.type != "alert" and dialog.answer is not CANCEL:
        raise StepError(
            f'The {dialog.type} "{dialog.message}" was accepted before this step could cancel it.'
        )
    return button == "ok" or dialog.type != "alert"
