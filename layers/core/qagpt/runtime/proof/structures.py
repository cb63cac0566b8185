"""Reaching into a result, be it JSON or an object. The result itself is never changed."""

from __future__ import annotations

import copy
from collections import deque
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from enum import Enum
from numbers import Number
from pathlib import PurePath
from types import FunctionType, ModuleType
from typing import Any
from uuid import UUID

Path = tuple[Any, ...]
# Stands for a field that is not there, as it does for the matchers of generated tests.
MISSING: Any = ...
SEQUENCES = (list, tuple, set, frozenset, deque)
WHOLE = (str, bytes, Number, Enum, PurePath, UUID, type, ModuleType)
MAX_DEPTH = 8


def members(value: Any, words: Collection[str] = ()) -> dict[Any, Any]:
    """Of an object, the attributes that the test names, if it names any."""
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, SEQUENCES):
        return dict(zip(getattr(value, "_fields", range(len(value))), value))
    if isinstance(value, WHOLE) or type(value).__module__ in ("datetime", "unittest.mock"):
        return {}
    own = [*getattr(value, "__dict__", ()), *getattr(type(value), "__slots__", ())]
    named = _attributes(value, sorted(word for word in words if word.isidentifier()))
    return named or _attributes(value, [] if isinstance(value, FunctionType) else own)


def _attributes(value: Any, names: list[str]) -> dict[str, Any]:
    found = {}
    for name in names:
        with suppress(Exception):
            found[name] = getattr(value, name)
    return {name: item for name, item in found.items() if not callable(item) and name != "__dict__"}


def rebuilt(value: Any, old: dict[Any, Any], new: dict[Any, Any]) -> Any:
    """A copy with the new members, or the value itself where they are the old ones."""
    changes = {key: item for key, item in new.items() if item is not old.get(key, MISSING)}
    if not changes:
        return value
    kept = {key: item for key, item in {**old, **changes}.items() if item is not MISSING}
    if isinstance(value, Mapping):
        with suppress(Exception):
            return type(value)(kept)  # type: ignore[call-arg]
        return kept
    if isinstance(value, SEQUENCES):
        return like(value, list(kept.values()))
    with suppress(Exception):
        return _with_attributes(value, changes)
    return value


def like(original: Any, items: list[Any]) -> Any:
    with suppress(Exception):
        return original._make(items) if hasattr(original, "_make") else type(original)(items)
    return original


def _with_attributes(value: Any, changes: dict[str, Any]) -> Any:
    duplicate = copy.copy(value)
    if isinstance(value, FunctionType):
        duplicate = FunctionType(
            value.__code__, value.__globals__, None, value.__defaults__, value.__closure__
        )
        vars(duplicate).update(vars(value))
    for name, item in changes.items() if duplicate is not value else ():
        if isinstance(getattr(type(value), name, None), property):
            overrides = {name: item, "__slots__": ()}
            object.__setattr__(
                duplicate, "__class__", type(type(value).__name__, (type(duplicate),), overrides)
            )
        elif item is MISSING:
            object.__delattr__(duplicate, name)
        else:
            object.__setattr__(duplicate, name, item)
    return duplicate


def each_member(value: Any, change: Callable[[Any, Any], Any], words: Collection[str] = ()) -> Any:
    old = members(value, words)
    return rebuilt(value, old, {key: change(key, item) for key, item in old.items()})


def named_paths(
    value: Any, words: Collection[str], quoted: Collection[str], path: Path = ()
) -> Iterator[Path]:
    """The innermost fields that the assertions name, by key or by value."""
    for key, member in members(value, words).items() if len(path) < MAX_DEPTH else ():
        inner = list(named_paths(member, words, quoted, (*path, key)))
        is_quoted = type(member) is str and member in quoted and not isinstance(value, SEQUENCES)
        yield from inner or ([(*path, key)] if key in words or is_quoted else [])


def leaves(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    inner = members(value)
    yield from () if inner else [(path, value)]
    for key, member in inner.items():
        yield from leaves(member, (*path, key))


def name_of(path: Path) -> str:
    return ".".join(key for key in path if isinstance(key, str))
