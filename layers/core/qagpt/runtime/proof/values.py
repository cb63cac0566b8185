"""Ways for a value to be wrong. The value itself is never changed."""

from __future__ import annotations

import copy
from collections.abc import Collection
from contextlib import suppress
from datetime import date, timedelta
from enum import Enum
from functools import wraps
from numbers import Number
from types import FunctionType, SimpleNamespace
from typing import Any

WRONG = "altered"
MAX_DEPTH = 8


def changed(value: Any, words: Collection[str] = (), depth: int = MAX_DEPTH) -> Any:
    """The same shape with other contents, so that it is an assertion that notices and not a lookup."""
    if isinstance(value, Enum):
        return next((member for member in type(value) if member is not value), WRONG)
    if isinstance(value, (bool, Number, timedelta, date, str, bytes)) or value is None or not depth:
        return _changed_scalar(value)
    if isinstance(value, dict):
        return {key: changed(item, words, depth - 1) for key, item in value.items()} or {WRONG: WRONG}
    if isinstance(value, (list, tuple, set, frozenset)):
        items = [changed(item, words, depth - 1) for item in value] or [WRONG]
        return _like(value, items)
    if isinstance(value, FunctionType):
        return _changed_function(value, words, depth)
    return _changed_object(value, words, depth)


def emptied(value: Any) -> Any:
    if isinstance(value, (bool, int, float)):
        return not value if isinstance(value, bool) else type(value)(0 if value > 0 else -1)
    return type(value)() if type(value) in (str, bytes, list, tuple, set, dict) else None


def retyped(value: Any) -> Any:
    return 0 if isinstance(value, str) else WRONG


def with_unwanted(value: Any, unwanted: list[Any]) -> Any:
    """Holding, or being, what the test says that it must not."""
    if isinstance(value, dict):
        return {**value, **{key: WRONG for key in unwanted if isinstance(key, (str, int))}}
    if isinstance(value, (list, tuple, set, frozenset)):
        return _like(value, [*value, *unwanted])
    return next((item for item in unwanted if type(item) is type(value)), unwanted[0])


def _changed_scalar(value: Any) -> Any:
    if isinstance(value, bool):
        return not value
    if isinstance(value, (date, timedelta)):
        return value + timedelta(days=400, hours=1, minutes=1)
    if isinstance(value, Number):
        number: Any = value
        return number + 1 + abs(number) * 10
    wrong = WRONG.encode() if isinstance(value, bytes) else WRONG
    return wrong[::-1] if value == wrong else wrong


def _like(original: Any, items: list[Any]) -> Any:
    with suppress(Exception):
        return original._make(items) if hasattr(original, "_make") else type(original)(items)
    return items


def _changed_function(function: FunctionType, words: Collection[str], depth: int) -> Any:
    """Such as what a decorator returns: the attributes that the test names are wrong, or else its results."""
    attributes = {
        name: changed(item, words, depth - 1) for name, item in vars(function).items() if name in words
    }

    @wraps(function)
    def wrong(*args: Any, **kwargs: Any) -> Any:
        result = function(*args, **kwargs)
        return result if attributes else changed(result, words, depth - 1)

    vars(wrong).update(attributes)
    return wrong


def _changed_object(value: Any, words: Collection[str], depth: int) -> Any:
    with suppress(Exception):
        read = {name: getattr(value, name) for name in sorted(words) if hasattr(value, name)}
        fields = {name: item for name, item in read.items() if not callable(item)} or dict(vars(value))
        wrong = {name: changed(item, words, min(depth - 1, 2)) for name, item in fields.items()}
        with suppress(Exception):
            duplicate = copy.copy(value)
            if wrong and duplicate is not value:
                for name, item in wrong.items():
                    object.__setattr__(duplicate, name, item)
                return duplicate
        return SimpleNamespace(**wrong)
    return WRONG
