"""Shows Playwright's calls to QA-GPT."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from time import perf_counter
from typing import Any

from .attempt import Attempt, current, milliseconds_since
from .clients import watch_playwright_requests
from .network import check_url, is_remote
from .order import ORDER
from .patching import wrap

NAVIGATIONS = {"goto", "reload", "go_back", "go_forward"}
INPUTS = {
    *("check", "clear", "click", "dblclick", "dispatch_event", "drag_and_drop", "drag_to", "fill", "focus"),
    *("hover", "press", "press_sequentially", "select_option", "set_checked", "set_input_files", "tap"),
    *("type", "uncheck"),
}
READS = {
    *(
        "all_inner_texts",
        "all_text_contents",
        "content",
        "count",
        "get_attribute",
        "inner_html",
        "inner_text",
    ),
    *("input_value", "is_checked", "is_disabled", "is_editable", "is_enabled", "is_hidden", "is_visible"),
    *("evaluate", "text_content", "title"),
}
WAITS = {"expect_navigation", "wait_for", "wait_for_selector", "wait_for_url"}
OWNERS = ("Page", "Frame", "Locator", "ElementHandle", "Keyboard", "PageAssertions", "LocatorAssertions")

_nesting: list[None] = []


@dataclass(eq=False)
class Call:
    name: str
    method: Callable[..., Any]
    owner: Any
    arguments: tuple[Any, ...]
    options: dict[str, Any]

    @property
    def is_expectation(self) -> bool:
        return self.name.startswith(("to_", "not_to_"))

    @property
    def subject(self) -> Any:
        """The page or locator that the call is about."""
        if not self.is_expectation:
            return self.owner
        from playwright._impl._sync_base import mapping

        assertions = self.owner._impl_obj
        return mapping.from_impl(getattr(assertions, "_actual_page", assertions._actual_locator))

    @property
    def target(self) -> str:
        if self.name == "goto":
            return str(self.arguments[0] if self.arguments else self.options.get("url"))
        return str(getattr(self.subject._impl_obj, "_selector", ""))

    def perform(self, **options: Any) -> Any:
        __tracebackhide__ = True
        return self.method(self.owner, *self.arguments, **{**self.options, **options})


def watch_browser(module: Any) -> None:
    wrap(module.BrowserType, "launch", _launch)
    watch_playwright_requests(module)
    for owner in (getattr(module, name) for name in OWNERS):
        for name in dir(owner):
            if name in NAVIGATIONS | INPUTS | READS | WAITS or re.match("(not_)?to_", name):
                wrap(owner, name, _observer(name))
    module.Page.url = property(_url_observer(module.Page.url.fget))


def _launch(launch: Callable[..., Any], browser_type: Any, **options: Any) -> Any:
    if browser_type.name == "chromium" and not options.get("channel"):
        options["executable_path"] = options.get("executable_path") or os.environ.get("QAGPT_CHROMIUM")
        options["args"] = [*ORDER.browser_arguments, *(options.get("args") or [])]
    return launch(browser_type, **options)


def _observer(name: str) -> Callable[..., Any]:
    def observe(method: Callable[..., Any], owner: Any, *arguments: Any, **options: Any) -> Any:
        __tracebackhide__ = True
        call = Call(name, method, owner, arguments, options)
        if _nesting:
            return call.perform()
        with _unobserved():
            return _observe(call, current())

    return observe


def _url_observer(read: Callable[[Any], str]) -> Callable[[Any], Any]:
    def url(page: Any) -> Any:
        call, timeline = Call("url", read, page, (), {}), current().timeline
        return timeline.on_browser_call(call) if timeline and not _nesting else call.perform()

    return url


def _observe(call: Call, attempt: Attempt) -> Any:
    __tracebackhide__ = True
    action, start = attempt.record("browser", call.name, call.target), perf_counter()
    if call.name == "goto":
        check_url(call.target)
    if call.name in INPUTS:
        # A keyboard or an element handle doesn't tell its page.
        address = getattr(getattr(call.owner, "page", call.owner), "url", ORDER.base_url)
        attempt.outcome.changes_remote |= is_remote(address)
    try:
        result = attempt.timeline.on_browser_call(call) if attempt.timeline else call.perform()
    finally:
        action.duration_ms = milliseconds_since(start)
    action.failed = False
    action.status = result.status if call.name in NAVIGATIONS and result else 0
    return result


@contextmanager
def _unobserved() -> Iterator[None]:
    _nesting.append(None)
    try:
        yield
    finally:
        _nesting.pop()
