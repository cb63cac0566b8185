"""The assertions on a response. Each gives back what it captured."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from .comparing import Comparison, compare, matcher_for, typed, verify
from .texts import TableText
from .values import MISSING, BodyText, HeaderValue, fraction


def assert_body(response: Any, expected: Any) -> dict[str, Any]:
    """An object or an array is compared with the body's JSON, and a text is looked for in the body."""
    __tracebackhide__ = True
    return verify(_in_body(response, expected))


def assert_header(response: Any, name: str, expected: Any) -> dict[str, Any]:
    """Case and spacing don't matter, nor do a Content-Type's unstated parameters."""
    __tracebackhide__ = True
    return verify(_in_header(response, name, expected))


def keep(captured: dict[str, Any], response: Any, expected: Any, header: str = "") -> None:
    """Captures before anything is asserted, so that the clean-up has its values after a failure too."""
    with suppress(AssertionError):
        for each in _in_header(response, header, expected) if header else _in_body(response, expected):
            captured.update((name, typed(value)) for name, value in (each.captures if each.holds else ()))


def _in_body(response: Any, expected: Any) -> list[Comparison]:
    __tracebackhide__ = True
    content_type = response.headers.get("Content-Type", "").lower()
    if not (isinstance(expected, (dict, list)) or ("json" in content_type and _reads_json(expected))):
        text = TableText if "json" in content_type or "csv" in content_type else BodyText
        return [Comparison("text", (), text(response.text), matcher_for(expected))]
    try:
        document = response.json(parse_float=fraction)
    except ValueError:
        raise AssertionError(f"the body should be JSON, but is {response.text!r}") from None
    return list(compare(document, expected))


def _reads_json(expected: Any) -> bool:
    matcher = matcher_for(expected)
    return not matcher.reads_text or any(isinstance(each, (dict, list)) for each in matcher.arguments)


def _in_header(response: Any, name: str, expected: Any) -> list[Comparison]:
    """Of several headers with one name, any may match, and none may be what is ruled out."""
    matcher, values = matcher_for(expected), response.headers.get_list(name)
    if not values:
        return [Comparison("header", (name,), MISSING, matcher)]
    whole = ", ".join(values)
    # A pattern would run across the cookies that httpx joins.
    readings = values if matcher.name == "like" and name.lower() == "set-cookie" else [whole, *values]
    if name.lower() == "content-type":
        readings.append(whole.partition(";")[0])
    decides = matcher.name != "other_than"
    deciding = (value for value in map(HeaderValue, readings) if matcher.holds(value) == decides)
    return [Comparison("header", (name,), next(deciding, HeaderValue(whole)), matcher)]
