"""Lets code that is written for Playwright's sync API work on its async API.

That code runs in a greenlet, a bridge. Inside one, each coroutine method gives its result directly: the
bridge hands the coroutine to the task that it was entered from, which awaits it.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any

from greenlet import getcurrent, greenlet

from ..sources import awaited_by, callers
from .wrapping import Method, wrap


class _Bridge(greenlet):  # type: ignore[misc]
    pass


def prepare(module: Any) -> None:
    for owner in filter(inspect.isclass, vars(module).values()):
        for name, method in list(vars(owner).items()):
            if inspect.iscoroutinefunction(method) and not name.startswith("_"):
                wrap(owner, name, _directly_in_a_bridge)


def wrap_bridged(owner: Any, name: str, around: Method) -> None:
    """As `wrap`, for an `around` that awaits nothing."""

    def bridged(*args: Any, **kwargs: Any) -> Any:
        if isinstance(getcurrent(), _Bridge):
            return around(*args, **kwargs)
        places = callers()

        def enter() -> Any:
            awaited_by.set(places)
            return around(*args, **kwargs)

        return _cross(enter)

    wrap(
        owner, name, bridged if inspect.iscoroutinefunction(inspect.unwrap(getattr(owner, name))) else around
    )


def _directly_in_a_bridge(method: Method, /, *args: Any, **kwargs: Any) -> Any:
    here, coroutine = getcurrent(), method(*args, **kwargs)
    return here.parent.switch(coroutine) if isinstance(here, _Bridge) else coroutine


async def _cross(function: Callable[[], Any]) -> Any:
    __tracebackhide__ = True
    bridge = _Bridge(function)
    result = bridge.switch()
    while not bridge.dead:
        try:
            value = await result
        except BaseException as error:
            result = bridge.throw(type(error), error, error.__traceback__)
        else:
            result = bridge.switch(value)
    return result
