"""What a page showed when a step failed."""

from __future__ import annotations

from contextlib import suppress
from difflib import SequenceMatcher

from playwright.sync_api import Error, JSHandle, Locator, Page

from ..attempt import current
from ..messages import PageFacts, shortened
from ..screenshots import PASSWORDS, screenshot
from ..secrets import Masker

ANSWER_MS = 3000
SHOWN_CHARACTERS = 200
OUTLINE_CHARACTERS = 6000
LEAST_LIKENESS = 0.55

ALERTS_JS = """() => {
    const alerts = "[role=alert], [class*=error i], [class*=danger i], [class*=invalid i], [class*=warn i]";
    const shown = [...document.querySelectorAll(alerts)].filter(one =>
        one.checkVisibility() && !one.matches("html, body, a, button, input, textarea, select") &&
        !one.querySelector("input, textarea, select"));
    const texts = shown.map(one => one.innerText || "");
    const focused = document.activeElement;
    if (focused?.matches(":user-invalid")) texts.push(`The form is invalid: ${focused.labels[0]?.innerText}`);
    return [...new Set(texts.map(text => text.replace(/\\s+/g, " ").trim()))].filter(Boolean).slice(0, 20);
}"""
# The visible elements whose text is short enough to be what a test looks for, inner ones last.
_PIECES_JS = """() => {
    const within = root => [...root.querySelectorAll("*")].flatMap(one =>
        [one, ...(one.shadowRoot ? within(one.shadowRoot) : [])]);
    return within(document.body || document).filter(one =>
        one.textContent.length < 1000 && one.checkVisibility() && one.innerText?.trim()).slice(0, 5000);
}"""
_TEXTS_JS = 'pieces => pieces.map(one => one.innerText.replace(/\\s+/g, " ").trim())'
_SCROLL_JS = "element => element?.scrollIntoView({block: 'center', inline: 'center', behavior: 'instant'})"


def answers(page: Page) -> bool:
    """Whatever else is asked of a page that hangs would wait for ever."""
    try:
        page.locator(":root").first.wait_for(state="attached", timeout=ANSWER_MS)
    except Error:
        return False
    return True


def look_at(page: Page, facts: PageFacts, subject: Locator | None) -> None:
    """The screenshot is of the step's element, or else of the text that is most like the expected one."""
    with suppress(Error):
        facts.alerts = page.evaluate(ALERTS_JS)
        facts.asks_for_password = page.locator("input[type=password]:visible").count() == 1
    with suppress(Error):
        if subject and subject.count():
            facts.expected = ""
            subject.evaluate_all(f"elements => ({_SCROLL_JS})(elements[0])")
        elif facts.expected:
            facts.actual = shortened(_show_nearest(page, facts.expected), SHOWN_CHARACTERS)
    with suppress(Error):
        facts.screenshot = screenshot(page, current().secrets)


def outline_of(page: Page) -> str:
    """A snapshot shows what each field holds, a password too."""
    with suppress(Error):
        typed = page.locator(PASSWORDS).evaluate_all("fields => fields.map(field => field.value)")
        outline = Masker(filter(None, typed)).mask(page.locator("body").aria_snapshot(timeout=ANSWER_MS))
        return shortened(outline, OUTLINE_CHARACTERS)
    return ""


def _show_nearest(page: Page, expected: str) -> str:
    best: tuple[float, str, JSHandle | None, int] = (LEAST_LIKENESS, "", None, 0)
    likeness = SequenceMatcher(b=expected.casefold(), autojunk=False)
    for frame in filter(lambda frame: frame.url, page.frames):
        pieces = frame.evaluate_handle(_PIECES_JS)
        for at, text in enumerate(pieces.evaluate(_TEXTS_JS)):
            likeness.set_seq1(text.casefold())
            if likeness.quick_ratio() >= best[0] and likeness.ratio() >= best[0]:
                best = likeness.ratio(), text, pieces, at
    _, text, holder, at = best
    if holder is None:
        return " ".join(
            page.evaluate("(document.querySelector('main') || document.body)?.innerText || ''").split()
        )
    holder.evaluate(f"(pieces, at) => ({_SCROLL_JS})(pieces[at])", at)
    return text
