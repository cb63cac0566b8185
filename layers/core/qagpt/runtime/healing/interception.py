"""Wraps Playwright's sync API, so that each use of a locator passes through the running test."""

from __future__ import annotations

import copy
import functools
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pytest
from playwright.sync_api import Frame, FrameLocator, Locator, Page
from playwright.sync_api._generated import LocatorAssertions

from .edits import BUILDERS, Origin, Site
from .evidence import Watcher
from .running import RunningTest
from .use import ACTIONS, READERS, Use

DEFAULT_EXPECT_TIMEOUT_MS = 5000
CALLERS_KEPT = 3


class Interceptor:
    """The only code that knows Playwright's private attributes."""

    def __init__(self, root: Path) -> None:
        self.test: RunningTest | None = None
        self._root = root
        self._watcher = Watcher()
        self._is_paused = False

    def begin(self, node_id: str) -> None:
        self._watcher.forget()
        self.test = RunningTest(node_id, self._root, self._watcher) if _is_on() else None

    @contextmanager
    def paused(self) -> Iterator[None]:
        """The healer's own calls go straight through."""
        self._is_paused = True
        try:
            yield
        finally:
            self._is_paused = False

    def install(self) -> Callable[[], None]:
        """Returns what undoes it."""
        patch = pytest.MonkeyPatch()
        matchers = {name for name in vars(LocatorAssertions) if name.startswith(("to_", "not_to_"))}
        for owners, names, handler in (
            ((Page, Frame, Locator, FrameLocator), BUILDERS, self._build),
            ((Locator,), ACTIONS | READERS, self._on_locator),
            ((Page, Frame), ACTIONS | READERS, self._on_selector),
            ((LocatorAssertions,), matchers, self._on_matcher),
            ((Page,), {"goto"}, self._on_goto),
        ):
            for owner in owners:
                for name in names & vars(owner).keys():
                    patch.setattr(owner, name, self._wrapped(vars(owner)[name], handler))
        return patch.undo

    def _wrapped(self, original: Any, handler: Callable[..., Any]) -> Any:
        if isinstance(original, property):
            return property(self._wrapped(original.fget, handler))

        @functools.wraps(original)
        def wrapper(receiver: Any, /, *args: Any, **options: Any) -> Any:
            __tracebackhide__ = True
            if self._is_paused or self.test is None or not _is_on():
                return original(receiver, *args, **options)
            with self.paused():
                return handler(self.test, original, receiver, args, options)

        return wrapper

    def _build(self, _: RunningTest, original: Any, receiver: Any, args: Any, options: Any) -> Any:
        built = original(receiver, *args, **options)
        built._impl_obj.qagpt_origin = self._origin(original.__name__, receiver, args)
        return built

    def _on_goto(self, test: RunningTest, original: Any, page: Page, args: Any, options: Any) -> Any:
        test.visit(page)
        return original(page, *args, **options)

    def _on_locator(self, test: RunningTest, original: Any, locator: Locator, args: Any, options: Any) -> Any:
        def perform(target: Locator, **changes: Any) -> Any:
            return original(target, *args, **{**options, **changes})

        return test.run(_use(original.__name__, locator, _origin_of(locator), args, options, perform))

    def _on_selector(self, test: RunningTest, original: Any, owner: Any, args: Any, options: Any) -> Any:
        """`page.click(selector)` and its like, which take the first match."""
        if original.__name__ == "evaluate" or not args:
            return original(owner, *args, **options)
        locator = owner.locator(args[0]) if options.get("strict") else owner.locator(args[0]).first

        def perform(target: Any, **changes: Any) -> Any:
            start = (owner, args[0]) if target is locator else (target.page, target._impl_obj._selector)
            return original(*start, *args[1:], **{**options, **changes})

        origin = self._origin(original.__name__, owner, args)
        return test.run(_use(original.__name__, locator, origin, args[1:], options, perform))

    def _on_matcher(self, test: RunningTest, original: Any, assertions: Any, args: Any, options: Any) -> Any:
        locator = Locator(assertions._impl_obj._actual_locator)

        def perform(target: Locator, **changes: Any) -> Any:
            aimed = copy.copy(assertions._impl_obj)
            aimed._actual_locator = target._impl_obj
            return original(LocatorAssertions(aimed), *args, **{**options, **changes})

        timeout = options.get("timeout") or assertions._impl_obj._timeout or DEFAULT_EXPECT_TIMEOUT_MS
        with_timeout = {**options, "timeout": timeout}
        return test.run(_use(original.__name__, locator, _origin_of(locator), args, with_timeout, perform))

    def _origin(self, method: str, receiver: Any, args: Any) -> Origin:
        earlier = _origin_of(receiver)
        links = 1 if isinstance(receiver, Page) else earlier.links + 1 if earlier and earlier.links else 0
        return Origin(method, args[0] if args else None, links, self._sites())

    def _sites(self) -> list[Site]:
        """The innermost callers that are the user's own code."""
        sites: list[Site] = []
        frame: Any = sys._getframe()
        while frame and len(sites) < CALLERS_KEPT:
            file = _own_file(frame.f_code.co_filename, self._root)
            if file:
                sites.append(Site(file, frame.f_lineno, frame.f_code.co_name))
            frame = frame.f_back
        return sites


def _is_on() -> bool:
    return os.environ.get("QAGPT_HEALING") != "off"


def _origin_of(receiver: Any) -> Origin | None:
    return getattr(receiver._impl_obj, "qagpt_origin", None)


def _use(method: str, locator: Any, origin: Origin | None, args: Any, options: Any, perform: Any) -> Use:
    return Use(method, locator, locator._impl_obj._selector, origin, args, options, perform)


@functools.cache
def _own_file(filename: str, root: Path) -> str:
    path = Path(filename)
    is_own = path.is_relative_to(root) and "site-packages" not in path.parts
    return path.relative_to(root).as_posix() if is_own else ""
