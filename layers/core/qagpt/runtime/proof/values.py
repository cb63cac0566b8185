"""Ways for one value to be wrong. Each gives back the value itself where it doesn't apply."""

from __future__ import annotations

import copy
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from datetime import date, time, timedelta
from enum import Enum
from functools import wraps
from numbers import Number
from pathlib import PurePath
from types import FunctionType
from typing import Any
from uuid import UUID

from .expectation import Expectation
from .peeking import strings_in
from .structures import SEQUENCES, each_member, like, members
from .texts import WRONG, malformed, renumbered, reworded

LATER = timedelta(days=400, hours=1, minutes=1)
MAX_DEPTH = 6


class Item(dict[str, Any]):
    """Goes into an empty list, whose items the test may read as dicts or as objects."""

    __getattr__ = dict.get


def throughout(change: Callable[[Any, Expectation], Any]) -> Callable[..., Any]:
    """The same shape with other contents, so that it is an assertion that notices and not a lookup."""

    def apply(value: Any, expected: Expectation, depth: int = MAX_DEPTH) -> Any:
        if depth and members(value, expected.words):
            return each_member(value, lambda _, item: apply(item, expected, depth - 1), expected.words)
        if isinstance(value, FunctionType):
            return wraps(value)(lambda *args, **kwargs: apply(value(*args, **kwargs), expected))
        if isinstance(value, Iterator) and not hasattr(value, "read"):
            return (apply(item, expected) for item in value)
        return change(value, expected)

    return apply


def as_text(value: Any, change: Callable[[str], str]) -> Any:
    if not isinstance(value, (str, bytes)) or isinstance(value, Enum):
        return value
    text = value if isinstance(value, str) else value.decode("latin-1")
    new = change(text)
    return value if new == text else new if isinstance(value, str) else new.encode("latin-1", "replace")


def other(value: Any, expected: Expectation) -> Any:
    """Near enough to be a real mistake, which a tolerance has to notice."""
    if isinstance(value, Enum):
        return next((member for member in type(value) if member is not value), value)
    if isinstance(value, bool):
        return not value
    if isinstance(value, (str, bytes)):
        return as_text(value, lambda text: reworded(text, expected.needles))
    if isinstance(value, Number):
        number: Any = value
        return number + (max(1, abs(number) // 4) if isinstance(number, int) else abs(number) / 4 or 1)
    if isinstance(value, (Mapping, *SEQUENCES)):
        # What is said of all its items says nothing of an empty list.
        return value if "all" in expected.calls else longer(value, expected)
    if value is None:
        return WRONG
    return _other_object(value)


def _other_object(value: Any) -> Any:
    if isinstance(value, (date, timedelta)):
        return value + LATER
    if isinstance(value, time):
        return value.replace(hour=(value.hour + 1) % 24, minute=(value.minute + 1) % 60)
    if isinstance(value, UUID):
        return UUID(int=value.int ^ 1)
    with suppress(Exception):
        if isinstance(value, PurePath):
            return value.with_name(reworded(value.name))
        return value + 1 if hasattr(value, "dtype") else copy.copy(value)
    return value


def moved(change: Callable[[Any], Any], direction: int) -> Callable[..., Any]:
    """Up or down, but never across zero: few applications could give a negative count."""

    def apply(value: Any, _: Expectation) -> Any:
        if isinstance(value, date):
            return value + direction * LATER
        if isinstance(value, timedelta):
            return timedelta(seconds=change(value.total_seconds()))
        if isinstance(value, Number) and not isinstance(value, (bool, Enum, complex)):
            number: Any = value
            new = change(number) if number >= 0 else number * 2 if direction < 0 else number * 0
            return value if new == value else type(number)(new)
        return as_text(value, lambda text: renumbered(text, lambda found: int(change(found)), direction))

    return throughout(apply)


def misshapen(value: Any, expected: Expectation) -> Any:
    return as_text(value, lambda text: malformed(text, expected.patterns, is_document=is_document(text)))


def is_document(text: str) -> bool:
    return "\n" in text.strip() or text.lstrip().startswith(("<", "{"))


def emptied(value: Any, _: Expectation) -> Any:
    is_plain = isinstance(value, (int, float, str, bytes, dict, *SEQUENCES)) and not isinstance(value, Enum)
    with suppress(Exception):
        return type(value)() if (is_plain or isinstance(value, Number)) and value else value
    return value


def retyped(value: Any, _: Expectation) -> Any:
    return 0 if isinstance(value, str) else WRONG


def longer(value: Any, expected: Expectation) -> Any:
    if isinstance(value, Mapping):
        return {**value, **dict.fromkeys(expected.keys - value.keys() or [WRONG], WRONG)}
    if isinstance(value, SEQUENCES):
        is_repeatable = value and not isinstance(value, (set, frozenset))
        return like(value, [*value, *(value if is_repeatable else [_item(WRONG, expected)])])
    return as_text(value, lambda text: text + (text or WRONG))


def shorter(value: Any, expected: Expectation) -> Any:
    return like(value, list(value)[:-1]) if isinstance(value, SEQUENCES) and value else value


def reordered(value: Any, _: Expectation) -> Any:
    if isinstance(value, (list, tuple, deque)) and len(value) > 1:
        return like(value, list(value)[::-1])
    return value


def reversed_lines(text: str) -> str:
    """A table keeps its header."""
    lines = text.splitlines()
    start = 1 if lines and "," in lines[0] else 0
    return "\n".join(lines[:start] + lines[start:][::-1]) + "\n" if len(lines) > start + 1 else text


def with_unwanted(value: Any, expected: Expectation) -> Any:
    """Holding, or being, what the test says that it must not. That has to be of the value's own type."""
    unwanted = expected.unwanted_values
    if isinstance(value, Mapping):
        keys = [key for key in unwanted if isinstance(key, (str, int)) and key not in value]
        return {**value, **dict.fromkeys(keys, WRONG)} if keys else value
    if isinstance(value, SEQUENCES):
        if not expected.picks and value and all(isinstance(item, Mapping) for item in value):
            added = [item for item in unwanted if isinstance(item, Mapping)]
            return like(value, [*(with_unwanted(item, expected) for item in value), *added])
        return like(value, [*value, *(_item(item, expected) for item in unwanted)]) if unwanted else value
    alike = [item for item in unwanted if _is_alike(item, value) and item != value]
    if alike and is_document("".join(strings_in(value))):
        return value[:0].join([value, *alike])
    return alike[0] if alike else value


def _is_alike(one: Any, another: Any) -> bool:
    return type(one) is type(another) or {type(one), type(another)} == {int, float}


def _item(value: Any, expected: Expectation) -> Any:
    is_whole = not expected.picks or isinstance(value, Mapping)
    return value if is_whole else Item(dict.fromkeys(expected.picks, value))
