"""The table of matchers. Parsing, generated code, the sign-in, Gherkin and proof all read it."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from typing import Any

from .patterns import groups_found
from .texts import find_parts, is_mentioned
from .values import MISSING, NUMBER, BodyText, Untyped, as_text, fraction, is_same, number_in, spelled

ALTERED = "altered"
_UUID = "[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
_HOUR = r"(?:[01]\d|2[0-3])"
_DATETIME = (
    rf"\d{{4}}-\d\d-\d\d[Tt ]{_HOUR}:[0-5]\d(?::(?:[0-5]\d|60)(?:\.\d+)?)?(?:[Zz]|[+-]{_HOUR}(?::?[0-5]\d)?)?"
)


@dataclass(frozen=True)
class Matcher:
    """Says something of a value. Calling it gives it its arguments."""

    # Its attribute of `Is`.
    name: str
    # Completes "the value is".
    wording: str
    # This and the other functions take the actual value, then the arguments.
    test: Callable[..., Any]
    # Its name in a ticket, and what follows that: a "number", "count", "value", "list" or "pattern".
    written: str = ""
    takes: str = ""
    # Plausible values that it may refuse.
    near: Callable[..., list[Any]] = lambda *_: []
    # The pattern by which it can stand inside a longer text.
    form: str = ""
    # Whether, said of a whole body, it looks at the text even if that is JSON.
    reads_text: bool = False
    captures: Callable[..., list[tuple[str, Any]]] = lambda *_: []
    arguments: tuple[Any, ...] = ()

    def __call__(self, *arguments: Any) -> Matcher:
        return replace(self, arguments=arguments)

    def __repr__(self) -> str:
        return f"<{self}>"

    def __str__(self) -> str:
        spell = str if self.takes == "pattern" else spelled
        return self.wording.format(" + ".join(map(spell, self.arguments)))

    def holds(self, actual: Any) -> bool:
        return self.name == "absent" if actual is MISSING else bool(self.test(actual, *self.arguments))

    def wrong(self, actual: Any) -> Any:
        """A value that this matcher refuses, for showing that a test can fail."""
        others = [*(self.near(actual, *self.arguments) if self.holds(actual) else []), ALTERED, "", 0]
        if isinstance(actual, Untyped):
            others = [type(actual)(as_text(other)) for other in others]
        return next((other for other in others if not self.holds(other)), MISSING)


def _equals(actual: Any, expected: Any) -> bool:
    if isinstance(actual, BodyText):
        return find_parts(actual, [as_text(expected)]) is not None
    return is_same(actual, expected)


def _differs(actual: Any, unwanted: Any) -> bool:
    """7 and "7" are taken for the same, so that a pair of quotes can't make this hold."""
    if isinstance(actual, BodyText):
        return not is_mentioned(actual, as_text(unwanted))
    # No array is a text, so said of an array it could never fail unless it meant the items.
    if isinstance(actual, (list, dict)) and not (unwanted is None or isinstance(unwanted, (list, dict))):
        return all(
            _differs(one, unwanted) for one in (actual.values() if isinstance(actual, dict) else actual)
        )
    return not (is_same(actual, unwanted) or is_same(Untyped(as_text(actual)), Untyped(as_text(unwanted))))


def _contains(actual: Any, wanted: Any) -> bool:
    if isinstance(actual, list):
        return any(is_same(item, wanted) for item in actual)
    return isinstance(actual, str) and _equals(BodyText(actual), wanted)


def _is_one_of(actual: Any, options: list[Any]) -> bool:
    whole = Untyped(actual.strip()) if isinstance(actual, BodyText) else actual
    return any(is_same(whole, option) for option in options)


def _has_content(actual: Any) -> bool:
    return bool(actual) if isinstance(actual, (str, list, dict)) else actual is not None


def _emptied(actual: Any) -> list[Any]:
    return [type(actual)() if isinstance(actual, (str, list, dict)) else None]


def _unlisted(actual: Any, options: list[Any]) -> list[Any]:
    numbers = [number for number in map(number_in, options) if number is not None]
    return [int(max(numbers)) + 1] if numbers and number_in(actual) is not None else []


def _matches(actual: Any, pattern: str) -> bool:
    is_scalar = isinstance(actual, str) or number_in(actual) is not None
    return is_scalar and groups_found(pattern, as_text(actual)) is not None


def _has_form(actual: Any, form: str) -> bool:
    text = actual.strip() if isinstance(actual, BodyText) else actual
    return isinstance(text, str) and bool(re.fullmatch(form, text, re.ASCII))


def _is_datetime(actual: Any) -> bool:
    try:
        return _has_form(actual, _DATETIME) and bool(date.fromisoformat(actual.strip()[:10]))
    except ValueError:
        return False


def _is_integer(actual: Any) -> bool:
    number = number_in(actual)
    return number is not None and number == number.to_integral_value()


def _is_boolean(actual: Any) -> bool:
    return isinstance(actual, bool) or (isinstance(actual, Untyped) and actual.strip() in ("true", "false"))


def _limit(argument: Any) -> Decimal:
    number = number_in(Untyped(argument) if isinstance(argument, str) else argument)
    if number is None:
        raise AssertionError(f"{spelled(argument)} should be a number, to compare with")
    return number


def _bound(name: str, compares: Callable[[Any, Any], bool], beyond: int) -> Matcher:
    def test(actual: Any, limit: Any) -> bool:
        return number_in(actual) is not None and compares(number_in(actual), _limit(limit))

    def near(_: Any, limit: Any) -> list[Any]:
        number = _limit(limit) + beyond
        return [int(number) if _is_integer(number) else fraction(str(number))]

    return Matcher(name, name.replace("_", " ") + " {}", test, name, "number", near)


def _has_length(actual: Any, length: Any) -> bool:
    return isinstance(actual, (str, list)) and len(actual) == _limit(length)


def _longer(actual: Any, _: Any) -> list[Any]:
    return [actual + (actual[-1:] or ([ALTERED] if isinstance(actual, list) else "x"))]


def _without(actual: Any, wanted: Any) -> list[Any]:
    if isinstance(actual, list):
        return [[item for item in actual if not is_same(item, wanted)]]
    return [actual.replace(as_text(wanted), ALTERED)]


def _with(actual: Any, unwanted: Any) -> list[Any]:
    if isinstance(actual, list) and not (unwanted is None or isinstance(unwanted, (list, dict))):
        return [[*actual, unwanted]]
    return [f"{actual} {as_text(unwanted)}" if isinstance(actual, BodyText) else unwanted]


def _is_there(actual: Any, *_: Any) -> bool:
    return not isinstance(actual, BodyText) or bool(actual)


def _taken(actual: Any, name: str) -> list[tuple[str, Any]]:
    return [(name, actual)]


def _gaps(actual: str, parts: tuple[Any, ...]) -> list[tuple[Matcher, Untyped]]:
    texts = iter(find_parts(actual, parts) or ())
    return [(part, Untyped(next(texts))) for part in parts if isinstance(part, Matcher)]


def _fits(actual: Any, *parts: Any) -> bool:
    is_found = isinstance(actual, str) and find_parts(actual, parts) is not None
    return is_found and all(gap.holds(text) for gap, text in _gaps(actual, parts))


def _taken_from_gaps(actual: str, *parts: Any) -> list[tuple[str, Any]]:
    return [each for gap, text in _gaps(actual, parts) for each in gap.captures(text, *gap.arguments)]


class Is:
    absent = Matcher("absent", "absent", lambda value: not _is_there(value), "absent", reads_text=True)
    string = Matcher("string", "a string", lambda value: isinstance(value, str), "string")
    number = Matcher("number", "a number", lambda value: number_in(value) is not None, "number", form=NUMBER)
    integer = Matcher("integer", "an integer", _is_integer, "integer", near=lambda _: [0.5], form=NUMBER)
    boolean = Matcher("boolean", "a boolean", _is_boolean, "boolean", form="true|false")
    an_array = Matcher("an_array", "an array", lambda value: isinstance(value, list), "array")
    an_object = Matcher("an_object", "an object", lambda value: isinstance(value, dict), "object")
    not_empty = Matcher("not_empty", "not empty", _has_content, "not_empty", near=_emptied)
    uuid = Matcher("uuid", "a UUID", lambda value: _has_form(value, _UUID), "uuid", form=_UUID)
    datetime = Matcher("datetime", "a datetime", _is_datetime, "datetime", form=_DATETIME)
    matching = Matcher("matching", "text matching {}", _matches, "matches", "pattern", reads_text=True)
    above = _bound("above", operator.gt, 0)
    below = _bound("below", operator.lt, 0)
    at_least = _bound("at_least", operator.ge, -1)
    at_most = _bound("at_most", operator.le, 1)
    of_length = Matcher("of_length", "of length {}", _has_length, "length", "count", _longer)
    other_than = Matcher("other_than", "other than {}", _differs, "not", "value", _with, reads_text=True)
    containing = Matcher(
        "containing", "something containing {}", _contains, "contains", "value", _without, reads_text=True
    )
    one_of = Matcher("one_of", "one of {}", _is_one_of, "one_of", "list", _unlisted)
    # Opens an array that has items, each of which fits the one that follows.
    each = Matcher("each", "each", lambda _: False, "each")
    # Opens an array whose items may come in any order. One that ends in ... may have others too.
    any_order = Matcher("any_order", "in any order", lambda _: False, "any_order")

    # A ticket says these with plain values and variables.
    equal_to = Matcher("equal_to", "{}", _equals, reads_text=True)
    anything = Matcher("anything", "there", _is_there, reads_text=True)
    captured = Matcher("captured", "there", _is_there, reads_text=True, captures=_taken)
    # For a capture in quotes. People quote that of a numeric id too.
    captured_not_null = Matcher(
        "captured_not_null", "not null", lambda value, _: value is not None, captures=_taken
    )
    like = Matcher("like", "like {}", _fits, reads_text=True, captures=_taken_from_gaps)


MATCHERS = {each.written: each for each in vars(Is).values() if isinstance(each, Matcher) and each.written}
