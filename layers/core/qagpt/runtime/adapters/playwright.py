"""Playwright. Each of its calls becomes one `Call`, which watching, healing and proof all work from."""

from __future__ import annotations

import copy
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import Any
from urllib.parse import urljoin

from ..attempt import current
from ..exchanges import Reply, WatchedExchange, content_of
from ..network import check_url
from ..order import ORDER
from .playwright_verbs import BUILDERS, VERBS, is_expectation
from .wrapping import Method, wrap

OWNERS = ("Page", "Frame", "Locator", "ElementHandle", "Keyboard", "PageAssertions", "LocatorAssertions")
DEFAULT_EXPECT_TIMEOUT_MS = 5000

# Each greenlet has its own, so this holds for the async API's calls, which overlap.
_is_nested = ContextVar("is_nested", default=False)
# The sync API runs event handlers in other greenlets, while the call that they interrupt is under way.
_sync_calls: list[None] = []


@dataclass(eq=False)
class Call:
    name: str
    method: Method
    owner: Any
    arguments: tuple[Any, ...]
    options: dict[str, Any]

    @property
    def is_expectation(self) -> bool:
        return is_expectation(self.name)

    @property
    def is_async(self) -> bool:
        return "async_api" in type(self.owner).__module__

    @property
    def subject(self) -> Any:
        """The page or locator that the call is about."""
        if not self.is_expectation:
            return self.owner
        assertions, api = self.owner._impl_obj, import_module(type(self.owner).__module__)
        return api.mapping.from_impl(getattr(assertions, "_actual_page", assertions._actual_locator))

    @property
    def page(self) -> Any:
        """None for a keyboard or an element handle, which don't tell theirs."""
        page = getattr(self.subject, "page", self.subject)
        return page if type(page).__name__ == "Page" else None

    @property
    def target(self) -> str:
        if self.name == "goto":
            return str(self.arguments[0] if self.arguments else self.options.get("url"))
        return selector_of(self.subject)

    @property
    def expectation_timeout(self) -> Any:
        return self.options.get("timeout") or self.owner._impl_obj._timeout or DEFAULT_EXPECT_TIMEOUT_MS

    def perform(self, **options: Any) -> Any:
        __tracebackhide__ = True
        return self.method(self.owner, *self.arguments, **{**self.options, **options})

    def perform_on(self, locator: Any, **options: Any) -> Any:
        """The same call, about another element."""
        __tracebackhide__ = True
        start, arguments = [locator], self.arguments
        if self.is_expectation:
            aimed = copy.copy(self.owner._impl_obj)
            aimed._actual_locator = locator._impl_obj
            start = [type(self.owner)(aimed)]
        elif not selector_of(self.owner):
            start, arguments = [locator.page, selector_of(locator)], arguments[1:]
        return self.method(*start, *arguments, **{**self.options, **options})


def classes_of(module: Any) -> Any:
    """All of an API's classes, of which it exports only some."""
    return import_module(f"{module.__name__}._generated")


def selector_of(subject: Any) -> str:
    return str(getattr(subject._impl_obj, "_selector", ""))


def origin_of(subject: Any) -> Any:
    """What `watch_builders` noted of a locator."""
    return getattr(subject._impl_obj, "qagpt_origin", None)


@contextmanager
def unwatched(*, is_async: bool = False) -> Iterator[None]:
    """QA-GPT's own calls go straight through."""
    token = _is_nested.set(True)
    _sync_calls.extend([] if is_async else [None])
    try:
        yield
    finally:
        _is_nested.reset(token)
        if not is_async:
            _sync_calls.pop()


def watch(module: Any, on_call: Callable[[Call], Any], wrap: Callable[..., None] = wrap) -> None:
    """`on_call` gets each of the test's own calls, and the reading of `page.url`, to perform."""

    def observe(name: str, method: Method, owner: Any, /, *arguments: Any, **options: Any) -> Any:
        __tracebackhide__ = True
        call = Call(name, method, owner, arguments, options)
        if _sync_calls or _is_nested.get():
            return call.perform()
        with unwatched(is_async=call.is_async):
            return on_call(call)

    wrap(module.BrowserType, "launch", _launch)
    for name in ("delete", "fetch", "get", "head", "patch", "post", "put"):
        wrap(module.APIRequestContext, name, _request)
    for owner in (getattr(classes_of(module), name) for name in OWNERS):
        for name in dir(owner):
            if name in VERBS or is_expectation(name):
                wrap(owner, name, partial(observe, name))
    wrap(module.Page, "url", partial(observe, "url"))


def watch_endings(module: Any, before: Callable[[list[Any]], None], wrap: Callable[..., None] = wrap) -> None:
    """Tells `before` of the contexts that are about to close, or whose tracing the test is taking over."""
    contexts: dict[str, Callable[[Any], list[Any]]] = {
        "Browser": lambda browser: browser.contexts,
        "BrowserContext": lambda context: [context],
        "Page": lambda page: [page.context] if page._impl_obj._owned_context else [],
        "Tracing": lambda tracing: [one for one in current().traced_contexts if one.tracing is tracing],
    }

    def end(method: Method, owner: Any, /, *arguments: Any, **options: Any) -> Any:
        before(contexts[type(owner).__name__](owner))
        return method(owner, *arguments, **options)

    for name in contexts:
        for method in ("start", "start_chunk", "stop") if name == "Tracing" else ("close",):
            wrap(getattr(classes_of(module), name), method, end)


def watch_builders(module: Any, describe: Callable[[Call], object]) -> None:
    """Notes on each locator that the test makes what `describe` says of its making."""

    def build(name: str, method: Method, owner: Any, /, *arguments: Any, **options: Any) -> Any:
        built = method(owner, *arguments, **options)
        if not _sync_calls:
            built._impl_obj.qagpt_origin = describe(Call(name, method, owner, arguments, options))
        return built

    for owner in (module.Page, module.Frame, module.Locator, module.FrameLocator):
        for name in BUILDERS & vars(owner).keys():
            wrap(owner, name, partial(build, name))


def _launch(launch: Method, browser_type: Any, **options: Any) -> Any:
    if browser_type.name == "chromium" and not options.get("channel"):
        options["executable_path"] = options.get("executable_path") or os.environ.get("QAGPT_CHROMIUM")
        options["args"] = [*ORDER.browser_arguments, *(options.get("args") or [])]
    return launch(browser_type, **options)


def _request(original: Method, context: Any, *args: Any, **kwargs: Any) -> Any:
    url = args[0] if args else kwargs.get("url", kwargs.get("url_or_request"))
    address = str(getattr(url, "url", url))
    check_url(address)
    method = kwargs.get("method") or original.__name__.replace("fetch", "get")
    exchange = WatchedExchange(method, urljoin(ORDER.base_url, address), kwargs.values())
    exchange.request = lambda: content_of(kwargs)
    response = original(context, *args, **kwargs)
    # Once the test is over, its context may be closed.
    body = response.body() if not exchange.timeline else b""
    exchange.reply = lambda: (response.headers.items(), body)
    if exchange.answered(response.status, response.headers.get("content-type")):
        reply = Reply(response.status, list(response.headers.items()), response.body())
        exchange.review(reply, partial(_replace_reply, response._impl_obj))
    return response


def _replace_reply(response: Any, reply: Reply) -> None:
    async def body(_: Any) -> bytes:
        return reply.body

    members = {"status": reply.status, "ok": reply.status < 300, "headers": dict(reply.headers), "body": body}
    response.__class__ = type("APIResponse", (type(response),), members)
