"""Plain locators for a model to copy. Each finds its element alone, and would with other data beside it.

A suite's locators fall back on finding by name. These can't, so they reach further: to a part of a name, to a
row by the walk's own data, and to the texts that checks look for.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from playwright.sync_api import ElementHandle, Error, Locator, Page

from qagpt.runtime.discovery.plain_locators import LONGEST_NAME, locator_of
from qagpt.runtime.healing.locators import code_of, finds_only, frame_chain, literal

HEAD = re.compile(r"""- '?(?P<role>\w+)(?: (?P<name>"(?:\\.|[^"\\])*"))?""")
CONTROLS = re.compile(
    r"button|link|menuitem\w*|tab|option|radio|switch|spinbutton|(check|text|combo|search)box"
)
RECORDS = ("row", "listitem", "article")
PLACES = (
    "dialog",
    "alertdialog",
    "menu",
    "listbox",
    "tabpanel",
    "form",
    "group",
    "region",
    "navigation",
    "table",
)
MESSAGES = ("alert", "status")
LANDMARKS = ("main", "banner", "contentinfo", "complementary", "list")
NEAREST_HOLDERS = 4
SURROUNDINGS = """element => {
    const roles = {tr: "row", li: "listitem", article: "article", dialog: "dialog", form: "form",
        table: "table", td: "cell",
        fieldset: "group", section: "region", nav: "navigation", main: "main", header: "banner", ul: "list",
        ol: "list", footer: "contentinfo", aside: "complementary", output: "status"};
    const tidy = text => (text ?? "").replace(/\\s+/g, " ").trim();
    const nameOf = one => tidy(one.getAttribute("aria-label")
        || one.getRootNode().getElementById(one.getAttribute("aria-labelledby"))?.textContent
        || one.querySelector(":scope > legend, :scope > caption")?.textContent);
    const around = [];
    for (let one = element; one && one.localName !== "body"; one = one.parentElement) around.push({
        role: one.getAttribute("role") || roles[one.localName] || "",
        name: nameOf(one),
        css: one.localName + (one.classList[0] ? `.${CSS.escape(one.classList[0])}` : ""),
        text: tidy(one.textContent).slice(0, 5000),
    });
    const attributes = ["placeholder", "title", "data-testid", "name", "id"];
    return {around, label: tidy(element.labels?.[0]?.textContent),
        ...Object.fromEntries(attributes.map(name => [name, element.getAttribute(name) ?? ""]))};
}"""


@dataclass(frozen=True)
class Wanted:
    """What a step says, with its variables filled."""

    name: str
    region: str
    # The values of the walk's variables, which a test has too.
    values: tuple[str, ...] = ()

    def is_lasting(self, text: str) -> bool:
        """Any other number is a count or an id, and will differ when the test runs."""
        rest = text
        for value in self.values:
            rest = rest.replace(value, "")
        mentioned = set(re.findall(r"\d+", f"{self.name} {self.region}"))
        return 0 < len(text) <= LONGEST_NAME and mentioned.issuperset(re.findall(r"\d+", rest))


@dataclass(frozen=True)
class Element:
    page: Page
    handle: ElementHandle
    role: str
    name: str
    facts: dict[str, Any]

    @classmethod
    def at(cls, locator: Locator) -> "Element":
        role, name = role_and_name(locator.aria_snapshot())
        return cls(locator.page, locator.element_handle(), role, name, locator.evaluate(SURROUNDINGS))

    @property
    def text(self) -> str:
        return str(self.facts["around"][0]["text"]) if self.facts["around"] else ""

    def found(self, code: str) -> Locator:
        return locator_of(code, self.page)

    def within_frame(self, codes: list[str]) -> list[str]:
        frame = self.handle.owner_frame()
        entry = code_of(frame_chain(frame)) if frame else ""
        return [f"{entry}.{code}" if entry else code for code in codes]


def role_and_name(line: str) -> tuple[str, str]:
    """Of a line of an accessibility snapshot."""
    head = HEAD.match(line.lstrip())
    role = head["role"] if head and head["role"] != "text" else ""
    return role, json.loads(head["name"].replace("''", "'")) if head and head["name"] else ""


def whole_names(region: Locator, part: str) -> set[str]:
    """Of the controls in it that have these words in their names, whatever numbers they have there."""
    words = re.compile(r"\d+".join(map(re.escape, re.split(r"\d+", part))), re.IGNORECASE)
    named = map(role_and_name, region.aria_snapshot().split("\n"))
    return {name for role, name in named if CONTROLS.fullmatch(role) and words.search(name)}


def control_locator(element: Element, wanted: Wanted) -> str:
    codes = _placed(element, wanted, list(_by_words(element, wanted)))
    codes += _placed(element, wanted, list(_by_markup(element)))
    return _first_alone(element, codes) or _by_position(element, codes)


def text_locator(element: Element, wanted: Wanted) -> tuple[str, str]:
    """And a hint. Its words are the step's own, so that nothing else that the page shows gets into a test."""
    for holder in (each for each in element.facts["around"] if each["role"] in MESSAGES):
        codes = _placed(element, wanted, [f"get_by_role({literal(holder['role'])})"])
        if wanted.name in holder["text"] and (code := _first_around(element, codes)):
            return code, f"the text is {'all' if holder['text'] == wanted.name else 'a part'} of it"
    text = literal(wanted.name)
    own = [f"get_by_role({literal(element.role)}, name={text}, exact=True)"] if element.role else []
    codes = _placed(element, wanted, [*own, f"get_by_text({text}, exact=True)"])
    loose = _placed(element, wanted, [f"get_by_text({text})"])
    if code := _first_alone(element, codes) or _first_around(element, codes + loose):
        return code, ""
    several = next((code for code in reversed(loose) if element.found(code).count()), "")
    if several:
        return f"{several}.filter(visible=True).first", ""
    return region_locator(element, wanted), "the text is a part of it"


def value_locator(element: Element, wanted: Wanted) -> str:
    """For an element whose text is not known beforehand."""
    roles = [element.facts["around"][0]["role"], element.role]
    own = [f"get_by_role({literal(role)})" for role in roles if role]
    labelled = [f"get_by_label({literal(wanted.name)})", f"get_by_text({literal(wanted.name)})"]
    codes = _placed(element, wanted, [*labelled, *own, *_by_markup(element)])
    return _first_alone(element, codes) or _by_position(element, _placed(element, wanted, own))


def region_locator(element: Element, wanted: Wanted) -> str:
    """For the region that the step names, given it or anything inside it."""
    return _first_around(element, element.within_frame(list(_regions(element, wanted))))


def _placed(element: Element, wanted: Wanted, own: list[str]) -> list[str]:
    """A step that names a region keeps to it, even while it is the only one of its kind."""
    if regions := list(_regions(element, wanted)):
        return element.within_frame([f"{region}.{code}" for code in own for region in regions])
    scopes = ["", *(f"{scope}." for scope in _scopes(element, wanted))]
    return element.within_frame([f"{scope}{code}" for code in own for scope in scopes])


def _regions(element: Element, wanted: Wanted) -> Iterator[str]:
    region = wanted.region.casefold()
    if not region:
        return
    by_markup = []
    for each in element.facts["around"]:
        role, holds = each["role"], f".filter(has_text={literal(wanted.region)})"
        if role and region in each["name"].casefold():
            yield f"get_by_role({literal(role)}, name={literal(wanted.region)}, exact=True)"
            yield f"get_by_role({literal(role)}, name={literal(wanted.region)})"
        elif role and role.endswith(region):
            yield f"get_by_role({literal(role)})"
        elif region in each["text"].casefold():
            by_markup.append(f"locator({literal(each['css'])}){holds}")
            if role in RECORDS + PLACES:
                yield f"get_by_role({literal(role)}){holds}"
            # Anything further out holds the neighbours too.
            if role in RECORDS + PLACES or len(by_markup) == NEAREST_HOLDERS:
                break
    yield from by_markup


def _scopes(element: Element, wanted: Wanted) -> Iterator[str]:
    for each in element.facts["around"][1:]:
        role = literal(each["role"])
        if each["role"] in RECORDS:
            own = (value for value in wanted.values if value in each["text"])
            yield from (f"get_by_role({role}).filter(has_text={literal(value)})" for value in own)
        elif each["role"] in PLACES + LANDMARKS:
            if wanted.is_lasting(each["name"]):
                yield f"get_by_role({role}, name={literal(each['name'])}, exact=True)"
            yield f"get_by_role({role})"


def _by_words(element: Element, wanted: Wanted) -> Iterator[str]:
    role, facts = literal(element.role), element.facts
    if element.role and wanted.is_lasting(element.name):
        yield f"get_by_role({role}, name={literal(element.name)}, exact=True)"
    for kind in ("label", "placeholder", "title"):
        if wanted.is_lasting(facts[kind]):
            yield f"get_by_{kind}({literal(facts[kind])}, exact=True)"
    before_number = re.split(r"\S*\d", element.name)[0].strip()
    if element.role:
        for part in filter(None, (wanted.name, before_number)):
            yield f"get_by_role({role}, name={literal(part)})"
    if wanted.is_lasting(element.text):
        yield f"get_by_text({literal(element.text)}, exact=True)"
    yield f"get_by_label({literal(wanted.name)})"
    yield f"get_by_text({literal(wanted.name)})"
    if element.role:
        yield f"get_by_role({role})"


def _by_markup(element: Element) -> Iterator[str]:
    for name in ("data-testid", "name", "id"):
        if re.fullmatch(r"[A-Za-z_\[\].-]+", text := element.facts[name]):
            css = f"[{name}={json.dumps(text)}]"
            yield f"get_by_test_id({literal(text)})" if name == "data-testid" else f"locator({literal(css)})"
    yield from (f"locator({literal(each['css'])})" for each in element.facts["around"][:1])


def _first_alone(element: Element, codes: list[str]) -> str:
    return next((code for code in codes if _asked(element, code, None)), "")


def _first_around(element: Element, codes: list[str]) -> str:
    holds = "(all, one) => all.length === 1 && (all[0].contains(one) || one.contains(all[0]))"
    return next((code for code in codes if _asked(element, code, holds)), "")


def _by_position(element: Element, codes: list[str]) -> str:
    for code in codes:
        if place := _asked(element, code, "(all, one) => all.indexOf(one) + 1"):
            return f"{code}.nth({place - 1})"
    return ""


def _asked(element: Element, code: str, question: str | None) -> Any:
    # A page can give any word as a role.
    with suppress(Error):
        found = element.found(code)
        return found.evaluate_all(question, element.handle) if question else finds_only(found, element.handle)
    return None
