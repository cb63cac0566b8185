"""A durable locator for an element that has been found."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from playwright.sync_api import ElementHandle, Frame, Locator, Page

from .fingerprint import Traits

FIELDS = {"text", "password", "choice", "check", "radio", "file"}
AREA_ROLES = {"nav": "navigation", "header": "banner", "footer": "contentinfo", "aside": "complementary"}

_CSS_PATH_JS = """element => {
    const steps = [];
    for (; element.parentElement; element = element.parentElement) {
        const position = [...element.parentElement.children].indexOf(element) + 1;
        steps.unshift(`${element.localName}:nth-child(${position})`);
    }
    return steps.join(" > ") || element.localName;
}"""


@dataclass(frozen=True)
class Call:
    """One link of a chain such as `get_by_role("row").get_by_text("Edit")`."""

    method: str
    argument: str
    options: dict[str, Any] = field(default_factory=dict)

    def __str__(self) -> str:
        options = [f"{key}={literal(value)}" for key, value in self.options.items()]
        return f"{self.method}({', '.join([literal(self.argument), *options])})"


def code_of(chain: list[Call]) -> str:
    return ".".join(map(str, chain))


def follow(start: Page | Frame, chain: list[Call]) -> Locator:
    found: Any = start
    for call in chain:
        found = getattr(found, call.method)(call.argument, **call.options)
    locator: Locator = found
    return locator


def durable_chain(frame: Frame, element: ElementHandle, traits: Traits) -> list[Call]:
    """From the page to the element, by the most readable calls that find it and nothing else."""
    chain = next((chain for chain in _chains(traits) if finds_only(follow(frame, chain), element)), None)
    return frame_chain(frame) + (chain or [Call("locator", element.evaluate(_CSS_PATH_JS))])


def durable_selector(frame: Frame, element: ElementHandle, traits: Traits) -> str:
    by_role = [f"role={traits.role}[name={_quoted(traits.name)}]"] if traits.role and traits.name else []
    selectors = [] if frame.parent_frame else [*by_role, *_by_identifier(traits)]
    return next((selector for selector in selectors if finds_only(frame.locator(selector), element)), "")


def _chains(traits: Traits) -> Iterator[list[Call]]:
    by_identifier = [[Call("locator", selector)] for selector in _by_identifier(traits)]
    # The text of anything but a control is what tests assert, so it is the last thing to find it by.
    if traits.kind == "content":
        yield from by_identifier
    by_words = list(_by_words(traits))
    yield from ([call] for call in by_words)
    for scope in _scopes(traits):
        yield from ([scope, call] for call in by_words or [Call("get_by_role", traits.role or "generic")])
    yield from by_identifier


def _by_identifier(traits: Traits) -> Iterator[str]:
    for attribute, key in (("data-testid", "test_id"), ("name", "name"), ("id", "id"), ("href", "href")):
        if key in traits.identifiers:
            yield _css(traits.tag, attribute, traits.identifiers[key])
    if traits.kind == "content":
        yield from (f"{traits.tag}.{name}" for name in traits.classes if re.fullmatch(r"[a-z][a-z_-]*", name))


def _by_words(traits: Traits) -> Iterator[Call]:
    if traits.name:
        if traits.kind in FIELDS:
            yield Call("get_by_label", traits.name, {"exact": True})
        if traits.role:
            yield Call("get_by_role", traits.role, {"name": traits.name, "exact": True})
            yield Call("get_by_role", traits.role, {"name": traits.name})
        yield Call("get_by_text", traits.name, {"exact": True})
    if traits.hint:
        yield Call("get_by_placeholder" if traits.kind in FIELDS else "get_by_title", traits.hint)


def _scopes(traits: Traits) -> Iterator[Call]:
    for text in traits.cells[:3]:
        yield from (Call("locator", tag, {"has_text": text}) for tag in ("tr", "li", "article", "[role=row]"))
        if text == traits.section:
            yield Call("get_by_role", "group", {"name": text, "exact": True})
        yield Call("locator", f":has(> :text-is({_quoted(text)}))")
    for role in ("group", "region", "form", "dialog") if traits.section else ():
        yield Call("get_by_role", role, {"name": traits.section})
    if traits.area:
        yield Call("get_by_role", AREA_ROLES.get(traits.area, traits.area))
    for tag in ("section", "form") if traits.section else ():
        yield Call("locator", tag, {"has_text": traits.section})


def frame_chain(frame: Frame) -> list[Call]:
    parent = frame.parent_frame
    if parent is None:
        return []
    owner = frame.frame_element()
    tag = owner.evaluate("element => element.localName")
    values = {attribute: owner.get_attribute(attribute) for attribute in ("title", "name", "id")}
    selectors = [*(_css(tag, attribute, value) for attribute, value in values.items() if value), tag]
    selector = next((one for one in selectors if finds_only(parent.locator(one), owner)), None)
    return [*frame_chain(parent), Call("frame_locator", selector or owner.evaluate(_CSS_PATH_JS))]


def finds_only(locator: Locator, element: ElementHandle) -> bool:
    return bool(locator.evaluate_all("(found, wanted) => found.length === 1 && found[0] === wanted", element))


def _css(tag: str, attribute: str, value: str) -> str:
    if attribute == "id" and re.fullmatch(r"[A-Za-z][\w-]*", value):
        return f"#{value}"
    return f"{tag}[{attribute}={_quoted(value)}]"


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def literal(value: object) -> str:
    """As Python source, with double quotes unless it holds some."""
    return _quoted(value) if isinstance(value, str) and '"' not in value else repr(value)
