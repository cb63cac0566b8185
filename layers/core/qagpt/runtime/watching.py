"""Starts each library's adapter, once the tests have imported that library."""

from __future__ import annotations

import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import Any

from . import browser
from .adapters import aiohttp, django, http_client, httpx, werkzeug
from .adapters.versions import objection_to
from .attempt import current
from .order import ORDER

_unwatched: dict[str, Callable[[Any], None]] = {
    "http.client": http_client.watch,
    "httpx": httpx.watch,
    "httpx2": httpx.watch,
    "aiohttp": aiohttp.watch,
    "werkzeug.test": werkzeug.watch,
    "django.test.client": django.watch,
    "playwright.sync_api": browser.watch,
    "playwright.async_api": browser.watch_async,
}
_objections = {"pytest": objection_to("pytest")}


def watch_imported() -> None:
    if ORDER.heal and current().phase == "setup":
        # A test may import it only in its body, which would be too late to heal it.
        with suppress(ImportError):
            import_module("playwright.sync_api")
    for name in _unwatched.keys() & sys.modules.keys():
        library = name.partition(".")[0]
        try:
            _unwatched.pop(name)(sys.modules[name])
            _objections[library] = objection_to(library)
        except (AttributeError, ImportError):
            _objections[library] = objection_to(library, has_failed=True)
    current().outcome.unsupported = " ".join(filter(None, _objections.values()))
