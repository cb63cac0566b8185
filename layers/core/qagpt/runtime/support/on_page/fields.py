"""Putting text in a field, and checking what it holds."""

from __future__ import annotations

import re
from contextlib import suppress
from decimal import Decimal
from typing import Any

from playwright.sync_api import Error, Locator, Page, expect

from .asking import StepError, ask, explained, polling
from .lists import index_of
from .moments import FORMS, converted
from .settling import await_outcome

# How long a field has to show what it was given.
TAKING_S = 1
# What a mask may put in front, as "+44" before a phone number.
LONGEST_PREFIX = 3
REFUSED = re.compile(r"Malformed value|Cannot type text into|Element is not an <input>|cannot be filled")
NUMBER = re.compile(r"[^\w\s.+-]?\s?(-?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?)\s?[^\w\s.]?")
EDITOR_LINES = ".CodeMirror-code .CodeMirror-line, .cm-line, .view-line, .ace_line"
FACTS = """(field, lines) => ({
    type: field.matches("input, textarea, select") ? field.type : field.querySelector(lines) ? "editor" : "",
    options: [...field.options ?? []].map(option => [option.label, option.value]),
    held: field.selectedOptions?.[0]?.label ?? field.value ?? field.innerText,
})"""
PASTE = """(field, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    return field.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true, cancelable: true}));
}"""


def fill(field: Locator, text: str, read_back: bool = True) -> None:
    """Replaces what the field holds, and sees that it took the text."""
    try:
        field.fill(text)
    except Error as error:
        if not REFUSED.search(error.message):
            raise
        text = _enter_otherwise(field, text)
    typed = _typed(field.page)
    if typed.get("type") in FORMS and typed["content"] != text:
        text = _enter_otherwise(field, text)
        typed = _typed(field.page)
    elif typed.get("type") in ("editor", "rich") and typed["content"].split() != text.split():
        _paste(field, text)
        typed = _typed(field.page)
    if read_back:
        _see_taken(field.page, typed, text, is_whole=True)


def type_into(field: Locator, text: str, read_back: bool = True) -> None:
    """Presses each key, and sees that the field took them."""
    field.press_sequentially(text)
    typed = _typed(field.page)
    if typed.get("type") in FORMS:
        # Which key goes to which part of a date depends on the browser's language.
        fill(field, text, read_back)
    elif read_back:
        _see_taken(field.page, typed, text, is_whole=False)


def expect_value(field: Locator, value: str) -> None:
    """The field's whole value. For a list, the chosen option's label will do as well."""
    await_outcome(field.page)
    _expect_content(field, value, value)


def expect_populated(field: Locator, typed: str) -> None:
    """The field holds what was typed, though it may have changed its case, spacing or punctuation."""
    characters = [character for character in typed if character.isalnum()] or list(typed)
    _expect_content(field, re.compile(r"[\W_]*".join(map(re.escape, characters)), re.IGNORECASE), typed)


def _expect_content(field: Locator, content: str | re.Pattern[str], text: str) -> None:
    expect(field).to_be_attached()
    facts = field.evaluate(FACTS, EDITOR_LINES)
    index = index_of(text, facts["options"])
    with explained(lambda: _mismatch(text, field.evaluate(FACTS, EDITOR_LINES)["held"], facts["type"])):
        if facts["type"] == "editor" and isinstance(content, str):
            lines = field.locator(EDITOR_LINES).filter(has_text=re.compile(r"[^\s\u200b]"))
            expect(lines).to_have_text([line for line in content.splitlines() if line.strip()])
        elif facts["type"] in ("", "editor"):
            expect(field).to_have_text(content, use_inner_text=True)
        elif index is not None:
            expect(field).to_have_value(facts["options"][index][1])
        else:
            expect(field).to_have_value(converted(text, facts["type"]) or content)


def _enter_otherwise(field: Locator, text: str) -> str:
    """For a field that takes only its own form, or only keys. Gives the text as it was entered."""
    field_type = field.evaluate(FACTS, EDITOR_LINES)["type"]
    if not field_type:
        _paste(field, text)
        return text
    moment = converted(text, field_type)
    if moment is None:
        form = FORMS[field_type][1] if field_type in FORMS else f"a plain {field_type} value"
        raise StepError(f'The {field_type} field did not take "{text}". Write it as {form}.')
    field.fill(moment)
    return moment


def _paste(field: Locator, text: str) -> None:
    """An editor would close the brackets and indent the lines of what is typed."""
    field.press("ControlOrMeta+a")
    field.page.keyboard.press("Delete")
    if text and field.evaluate(PASTE, text):
        field.page.keyboard.insert_text(text)


def _typed(page: Page) -> dict[str, Any]:
    reports = [ask(page, "typed")]
    for frame in page.frames[1:] if reports[0].get("isFrameElsewhere") else []:
        with suppress(Error):
            reports += [ask(frame, "typed")] if frame.url and frame.evaluate("!window.frameElement") else []
    return max(reports, key=lambda report: report["at"])


def _see_taken(page: Page, typed: dict[str, Any], text: str, is_whole: bool) -> None:
    for _ in polling(page, TAKING_S):
        # A field that has gone has been sent off, as a code is with its last digit.
        if "content" not in typed or typed["isTerminal"] or _took(text, typed["content"], is_whole):
            return
        is_long_code = typed["type"] == "editor" and text.count("\n") > 10
        if is_long_code and _letters(typed["content"]) and _letters(typed["content"]) in _letters(text):
            return
        if len(typed["content"]) <= 1 and _letters(text) and _letters(text) in _letters(typed["around"]):
            return
        typed = _typed(page)
    raise StepError(_mismatch(text, typed.get("content", ""), typed.get("type", "")))


def _took(text: str, held: str, is_whole: bool) -> bool:
    """A mask may change the case and the punctuation, and a suggestion may complete the text."""
    if text.split() == held.split() or (not is_whole and text.strip() in held):
        return True
    numbers = [NUMBER.fullmatch(one.strip()) for one in (text, held)]
    if numbers[0] and numbers[1]:
        return Decimal(numbers[0][1].replace(",", "")) == Decimal(numbers[1][1].replace(",", ""))
    wanted, found = _letters(text), _letters(held)
    if not wanted:
        return not text and not found
    lost_a_sign = re.search(r"[^\W\d]", text) and set(re.findall(r"[^\w\s-]", text)) - set(held)
    is_there = 0 <= found.find(wanted) <= LONGEST_PREFIX if is_whole else wanted in found
    return is_there and not lost_a_sign


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _mismatch(text: str, held: str, field_type: str) -> str:
    if field_type == "password":
        return f"Expected the password field to hold the {len(text)} characters given. It holds {len(held)}."
    return f'Expected the field to hold "{text}". It holds "{held}".'
