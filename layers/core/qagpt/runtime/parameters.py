"""A test may change or use up its own parameters. It is repeated with them as they first were."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import _GeneratorContextManager
from functools import partial
from typing import Any

import pytest

MAX_VALUES = 10_000
RESTORERS = pytest.StashKey[list[Callable[[], None]]]()


def parameters_of(item: pytest.Item) -> dict[str, Any]:
    return getattr(getattr(item, "callspec", None), "params", {})


def restore_parameters(item: pytest.Item) -> None:
    """In place, since a test may compare them by identity. The first call only remembers them."""
    if RESTORERS in item.stash:
        for restore in item.stash[RESTORERS]:
            restore()
    else:
        item.stash[RESTORERS] = _restorers(parameters_of(item))


def _restorers(parameters: dict[str, Any]) -> list[Callable[[], None]]:
    restorers: list[Callable[[], None]] = []
    pending = list(parameters.values())
    seen: set[int] = set()
    while pending and len(seen) < MAX_VALUES:
        value = pending.pop()
        if id(value) in seen:
            continue
        seen.add(id(value))
        if type(value) in (list, dict, set):
            restorers.append(partial(_refill, value, value.copy()))
        if type(value) in (list, dict, tuple):
            pending += value.values() if isinstance(value, dict) else value
        elif type(value) is _GeneratorContextManager and hasattr(value, "func"):
            restorers.append(partial(type(value).__init__, value, value.func, value.args, value.kwds))
    return restorers


def _refill(container: Any, contents: Any) -> None:
    container.clear()
    (container.extend if isinstance(container, list) else container.update)(contents)
