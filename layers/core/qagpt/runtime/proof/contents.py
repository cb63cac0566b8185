"""Alters a page so that an expectation which holds should hold no longer."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..adapters.playwright import Call
from .texts import DECOY, WRONG, example_of

SCRIPT = Path(__file__).with_name("contents.js").read_text(encoding="utf-8")
PRESENCE = {"to_be_visible", "to_be_attached", "to_be_in_viewport", "to_have_count", "to_be_hidden"}
PLACES = "body, main, form, dialog, section, nav, aside, fieldset, tbody, ul, [role]"
QUOTED = r'"(?:[^"\\]|\\.)*"'
MAX_ROUNDS = 20
ANY_ELEMENT = re.compile(r"""(css=)?((html|body|:root|div|span|\*|internal:text=""i?)[\s>,]*)+(nth=-?\d+)?""")
ON_THE_PAGE = re.compile(r"document|window|[sS]torage|location|history|\w\.\w")


def is_whole_page(selector: str) -> bool:
    return selector.removeprefix("css=") in ("html", "body", ":root")


def is_anything(call: Call) -> bool:
    """Whether it finds out only what is true of any page."""
    if call.name == "evaluate":
        return not call.target and not ON_THE_PAGE.search(str(call.arguments[:1]))
    counts = call.name.removeprefix("not_") in (*PRESENCE, "is_visible", "count")
    is_exact = call.name == "to_have_count"
    return (counts and not is_exact and bool(ANY_ELEMENT.fullmatch(call.target))) or (
        call.name == "not_to_be_empty" and is_whole_page(call.target)
    )


def states_absence(call: Call) -> bool:
    name, is_negated = call.name.removeprefix("not_"), call.name.startswith("not_")
    return name in PRESENCE and is_negated != (name == "to_be_hidden" or _given(call)[:1] in ([0], [False]))


def _given(call: Call) -> list[Any]:
    return [*call.arguments, *(value for key, value in call.options.items() if key != "timeout")]


def contradict(call: Call) -> None:
    name, is_negated, given = call.name.removeprefix("not_"), call.name.startswith("not_"), _given(call)
    if name not in PRESENCE:
        texts = [_text(value) for value in given if isinstance(value, (str, list, re.Pattern))]
        decoy = WRONG if any(len(text) > 3 and text in DECOY for text in texts) else DECOY
        subject = call.subject if call.target else call.subject.locator(":root")
        subject.evaluate_all(SCRIPT, {"change": name, "negated": is_negated, "texts": texts, "decoy": decoy})
    elif states_absence(call):
        _make_appear(call.subject, call.target)
    else:
        _remove(call.subject)


def _text(value: Any) -> str:
    if isinstance(value, list):
        return " ".join(map(_text, value))
    return value if isinstance(value, str) else example_of(value.pattern)


def _remove(locator: Any) -> None:
    """Again and again, since with `.first` another element takes the place."""
    for _ in range(MAX_ROUNDS):
        if not locator.evaluate_all(SCRIPT, {"change": "remove"}):
            return


def _make_appear(locator: Any, selector: str) -> None:
    if locator.evaluate_all(SCRIPT, {"change": "reveal"}):
        return
    parts = selector.split(" >> ")
    outer = [" >> ".join(parts[:count]) for count in reversed(range(1, len(parts)))]
    if re.fullmatch(r"[\w.#>\s-]+\s[\w.#-]+", selector):
        outer.append(selector.rsplit(None, 1)[0].rstrip(" >"))
    for around in [*outer, PLACES]:
        # Not every start of a selector is one itself.
        with suppress(Exception):
            for place in locator.page.locator(around).all()[:MAX_ROUNDS]:
                own = selector.removeprefix(around)
                place.evaluate_all(SCRIPT, {"change": "insert", **_element_for(own)})
                if locator.count():
                    return


def _element_for(selector: str) -> dict[str, Any]:
    """An element that the selector is likely to match."""
    strings = [json.loads(found[0]) for found in re.finditer(f"{QUOTED}(:?)", selector) if not found[1]]
    unquoted = re.sub(QUOTED, '""', selector)
    patterns = [_text(re.compile(found)) for found in re.findall(r"=/(.+?)/", unquoted)]
    text = next(iter([*strings, *patterns, *re.findall(r"\btext=([^>]+)", unquoted)]), "altered")
    attributes = {name: json.loads(value) for name, value in re.findall(rf"\[([\w-]+)=({QUOTED})", selector)}
    attributes.update(re.findall(r"\b(role)=(\w+)", unquoted))
    css = next(
        (part.split()[-1] for part in unquoted.split(">>") if re.fullmatch(r"[\w.#>\s-]*\w\s*", part)), ""
    )
    attributes.update(("id", found) for found in re.findall(r"#([\w-]+)", css))
    attributes.update({"class": " ".join(re.findall(r"\.([\w-]+)", css)), "aria-label": text})
    return {"tag": re.split("[.#]", css)[0] or "div", "attributes": attributes, "texts": [text]}
