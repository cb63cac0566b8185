"""Wrapping other libraries' methods."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any


def wrap(owner: Any, name: str, around: Callable[..., Any]) -> None:
    """Replace a method or function with `around(original, *args, **kwargs)`."""
    original = getattr(owner, name)

    def wrapper(*args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        return around(original, *args, **kwargs)

    async def async_wrapper(*args: Any, **kwargs: Any) -> Any:
        return await around(original, *args, **kwargs)

    chosen = async_wrapper if inspect.iscoroutinefunction(around) else wrapper
    setattr(owner, name, functools.wraps(original)(chosen))
