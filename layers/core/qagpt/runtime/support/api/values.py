"""When two values are the same, and how one is read and spelled. A number keeps every digit."""

from __future__ import annotations

import json
import re
from decimal import Decimal
from typing import Any

# Stands for a field or a header that is not there.
MISSING: Any = ...
NUMBER = r"-?\d+(?:\.\d+)?(?:[eE][+-]?\d{1,9})?"


class Untyped(str):
    """A value that was read from text has no type, so "7" also equals the number 7."""


class HeaderValue(Untyped):
    """Its case and spacing don't matter."""


class BodyText(Untyped):
    """What is expected may stand anywhere in it."""


def fraction(written: str) -> float | Decimal:
    """A float, unless that would be another number."""
    short = float(written)
    return short if Decimal(repr(short)) == Decimal(written) else Decimal(written)


def number_in(value: Any) -> Decimal | None:
    if isinstance(value, Untyped):
        return Decimal(value) if re.fullmatch(NUMBER, value.strip(), re.ASCII) else None
    if isinstance(value, bool) or not isinstance(value, (int, float, Decimal)):
        return None
    exact = Decimal(str(value))
    return exact if exact.is_finite() else None


def json_text(value: Any, separators: tuple[str, str] = (", ", ": "), ensure_ascii: bool = True) -> str:
    """As json.dumps, which knows no Decimal."""
    if isinstance(value, Decimal):
        return format(value, "f") if -50 < int(value.as_tuple().exponent) <= 0 else str(value)
    comma, colon = separators
    if isinstance(value, (list, tuple)):
        return f"[{comma.join(json_text(item, separators, ensure_ascii) for item in value)}]"
    if not isinstance(value, dict):
        return json.dumps(value, ensure_ascii=ensure_ascii)
    members = (
        (json_text(each, separators, ensure_ascii) for each in (as_text(key), value[key])) for key in value
    )
    return f"{{{comma.join(map(colon.join, members))}}}"


def as_text(value: Any) -> str:
    """A captured value as JSON spells it: true and null, not True and None."""
    return value if isinstance(value, str) else json_text(value)


def spelled(value: Any) -> str:
    """For a message."""
    if isinstance(value, dict):
        return f"{{{', '.join(f'{key!r}: {spelled(value[key])}' for key in value)}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(spelled, value))}]"
    return json_text(value) if value is None or isinstance(value, (bool, Decimal)) else repr(value)


def is_same(actual: Any, expected: Any) -> bool:
    if isinstance(actual, HeaderValue):
        return "".join(actual.lower().split()) == "".join(as_text(expected).lower().split())
    if isinstance(actual, str) and isinstance(expected, str):
        return actual == expected
    if isinstance(actual, list) and isinstance(expected, list):
        return len(actual) == len(expected) and all(
            is_same(actual[at], one) for at, one in enumerate(expected)
        )
    if isinstance(actual, dict) and isinstance(expected, dict):
        return actual.keys() == expected.keys() and all(is_same(actual[key], expected[key]) for key in actual)
    if number_in(actual) is not None:
        return number_in(actual) == number_in(expected)
    if isinstance(actual, bool) and isinstance(expected, Untyped):
        return expected == as_text(actual)
    return actual is expected
