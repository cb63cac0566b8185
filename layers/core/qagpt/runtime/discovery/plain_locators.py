"""Role and label locators for discovered elements. They are kept as Python source."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Mapping
from typing import Any

from playwright.sync_api import Locator, Page

from ..healing.locators import literal
from .found import Found
from .sightings import Query, Scope, Sighting

METHODS = re.compile(r"get_by_\w+|locator|frame_locator|filter")
# A number that the step doesn't mention is a count, or an id that a framework made up.
NUMBER = re.compile(r"\d+|:\w+:|«")
LONGEST_NAME = 80
STRING = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""")


def found_by(page: Page, sighting: Sighting, query: Query, name: str, region: str) -> Found:
    code = first_that_agrees(page, candidates(sighting, query), query)
    return Found(for_any_value(code, query, name, region), sighting.how, sighting.confidence)


def for_any_value(code: str, query: Query, name: str, region: str) -> str:
    """`name` and `region` are as the step wrote them: one that holds a variable becomes a parameter."""
    for parameter, written, text in (("name", name, query.name), ("region", region, query.region)):
        if written != text:
            general = _with_parameter(code, text, parameter)
            code = general if general != code else ""
    return code


def candidates(sighting: Sighting, query: Query) -> list[str]:
    """Best first. Every name is exact, so that none can fall on a lookalike once its element is gone."""
    if sighting.how in ("scrolled", "its surroundings"):
        return []
    own = list(_by_words(sighting, query))
    needs_row = sighting.how == "text of its row"
    unnamed = [f"get_by_role({literal(sighting.role)})"] if needs_row and sighting.role else []
    by_markup = list(_by_markup(sighting))
    scoped = [f"{scope}.{code}" for scope in _scopes(sighting.scope) for code in (*own, *unnamed, *by_markup)]
    return scoped if query.region or needs_row else [*own, *scoped, *by_markup]


def first_that_agrees(page: Page, codes: list[str], query: Query) -> str:
    """The first that finds the named element and nothing else, or ""."""
    agreement = query.selector("agreement")
    return next((code for code in codes if locator_of(code, page).locator(agreement).count() == 1), "")


def locator_of(code: str, page: Page, names: Mapping[str, str] | None = None) -> Locator:
    """Memory files hold such source too, so it is interpreted and never executed. Raises ValueError."""

    def value(node: Any) -> Any:
        if isinstance(node, ast.Constant):
            return node.value
        if isinstance(node, ast.Name) and names and node.id in names:
            return names[node.id]
        if ast.unparse(node) == "self.page":
            return page
        method = node.func if isinstance(node, ast.Call) else None
        if isinstance(method, ast.Attribute) and METHODS.fullmatch(method.attr):
            options = {keyword.arg: value(keyword.value) for keyword in node.keywords}
            return getattr(value(method.value), method.attr)(*map(value, node.args), **options)
        raise ValueError(f"{code} is not a locator")

    try:
        locator: Locator = value(ast.parse(f"self.page.{code}", mode="eval").body)
    except (SyntaxError, TypeError, AttributeError) as error:
        raise ValueError(f"{code} is not a locator") from error
    return locator


def _with_parameter(code: str, text: str, parameter: str) -> str:
    return STRING.sub(lambda found: parameter if found[0] == literal(text) else found[0], code)


def _by_words(sighting: Sighting, query: Query) -> Iterator[str]:
    def is_lasting(text: str) -> bool:
        mentioned = f"{query.name} {query.region}"
        return 0 < len(text) <= LONGEST_NAME and all(number in mentioned for number in NUMBER.findall(text))

    if sighting.how == "label" and is_lasting(sighting.label):
        yield f"get_by_label({literal(sighting.label)}, exact=True)"
    if sighting.role and is_lasting(sighting.name):
        yield f"get_by_role({literal(sighting.role)}, name={literal(sighting.name)}, exact=True)"
    others = {
        "placeholder": sighting.attributes["placeholder"],
        "title": sighting.attributes["title"],
        "text": sighting.text,
    }
    yield from (
        f"get_by_{kind}({literal(text)}, exact=True)" for kind, text in others.items() if is_lasting(text)
    )


def _by_markup(sighting: Sighting) -> Iterator[str]:
    """Only for an element whose own words can't find it: markup would outlive a change of its meaning."""
    if sighting.how not in ("nearby text", "scoped CSS"):
        return
    for name in ("data-testid", "name", "id"):
        text = sighting.attributes[name]
        if re.fullmatch(r"[\w\[\].-]+", text) and not NUMBER.search(text):
            css = f'{sighting.tag}[{name}="{text}"]'
            yield f"get_by_test_id({literal(text)})" if name == "data-testid" else f"locator({literal(css)})"


def _scopes(scope: Scope | None) -> Iterator[str]:
    if scope is None:
        return
    own = f"get_by_role({literal(scope.role)})" if scope.role else f"locator({literal(scope.css)})"
    if scope.role and scope.name:
        yield f"get_by_role({literal(scope.role)}, name={literal(scope.name)}, exact=True)"
    if text := scope.text or scope.name:
        holder = f"locator({literal(scope.css)})" if scope.is_region else own
        yield f"{holder}.filter(has=self.page.get_by_text({literal(text)}, exact=True))"
    elif scope.is_region:
        yield own
