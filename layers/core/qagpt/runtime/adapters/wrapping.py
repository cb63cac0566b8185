"""Wrapping other libraries' methods."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any

Method = Callable[..., Any]


def wrap(owner: Any, name: str, around: Method) -> None:
    """Replace a method, property or function with `around(original, *args, **kwargs)`."""
    member = getattr(owner, name)
    original: Any = member.fget if isinstance(member, property) else member

    def wrapper(*args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        return around(original, *args, **kwargs)

    async def async_wrapper(*args: Any, **kwargs: Any) -> Any:
        return await around(original, *args, **kwargs)

    chosen = functools.wraps(original)(async_wrapper if inspect.iscoroutinefunction(around) else wrapper)
    setattr(owner, name, chosen if original is member else property(chosen))
