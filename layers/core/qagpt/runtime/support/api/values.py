"""When two values are the same, and how one is spelled."""

from __future__ import annotations

import json
from typing import Any

# Stands for a field or a header that is not there.
MISSING: Any = ...


class Untyped(str):
    """A value that was read from text has no type, so "7" also equals the number 7."""


class HeaderValue(Untyped):
    """Its case and spacing don't matter."""


class BodyText(Untyped):
    """What is expected may stand anywhere in it."""


def as_text(value: Any) -> str:
    """A captured value as JSON spells it: true and null, not True and None."""
    return value if isinstance(value, str) else json.dumps(value)


def is_same(actual: Any, expected: Any) -> bool:
    if isinstance(actual, HeaderValue):
        return "".join(actual.lower().split()) == "".join(as_text(expected).lower().split())
    if isinstance(expected, Untyped) and isinstance(actual, (int, float)):
        return expected == as_text(actual)
    # In Python, True == 1.
    return bool(actual == expected) and isinstance(actual, bool) == isinstance(expected, bool)
