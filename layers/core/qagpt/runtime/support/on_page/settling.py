"""Waiting for a page to start, and to finish what the last action began. Until then it shows what was."""

from __future__ import annotations

import time
from typing import Any

from playwright.sync_api import Page

from . import asking
from .asking import StepError, ask, polling
from .tabs import Tabs, tabs_of
from .traffic import awaits_replies, has_its_files

STARTING_S = 30
# A timer that an action sets for no longer than this may yet bring something up.
TIMERS_MS = 2000
# A reply leads to the next request, and a change to the next, within this time.
QUIET_MS = 150
# A socket's messages don't say which is the last, or whether one is answered at all.
SOCKET_MS = 5000
SOCKET_QUIET_MS = 500


def await_start(page: Page) -> None:
    """Sits out a new document's splash screen, or the blank page while its scripts load."""
    tabs = tabs_of(page)
    if not tabs.has_new_document:
        return
    for _ in polling(page, STARTING_S):
        tabs.has_new_document = False
        if not _is_starting(tabs, report := ask(tabs.current, "outlook")):
            return
    _refuse_splash(report)


def await_outcome(page: Page, seconds: float | None = None, **query: str) -> None:
    """Before a check that something is so. What was so before the last action has to outlast its effects."""
    tabs = tabs_of(page)
    arrivals, started = tabs.arrivals, time.monotonic()
    for _ in polling(page, seconds or STARTING_S):
        report = ask(tabs.current, "outlook", awaits="load", **query)
        if report["isNews"] or (tabs.arrivals != arrivals and not report["isThere"]):
            return
        if _is_starting(tabs, report):
            started = time.monotonic()
        elif time.monotonic() - started > asking.WAIT_S or not _may_change(tabs, report):
            return
    _refuse_splash(report)


def is_at_work(tabs: Tabs, report: dict[str, Any]) -> bool:
    now, began = report["now"], report["actedAt"] or report["loadedAt"]
    # Some pages never stop changing.
    is_drawing = now - report["changedAt"] < QUIET_MS and now - max(began, report["answeredAt"]) < TIMERS_MS
    is_chaining = now - report["answeredAt"] < QUIET_MS
    return is_drawing or is_chaining or _shows_work(tabs, report) or awaits_replies(tabs.current, tabs)


def has_timers(report: dict[str, Any], scrolled_at: float = 0) -> bool:
    since = max(report["actedAt"] or report["loadedAt"], scrolled_at)
    return any(set_at >= since and due <= since + TIMERS_MS for set_at, due in report["timers"])


def _may_change(tabs: Tabs, report: dict[str, Any]) -> bool:
    """The check itself waits for what is not there yet, so only plain signs of work add to its time."""
    if not report["isThere"]:
        return _shows_work(tabs, report)
    # A page that its server drew needs no quiet time, unless its scripts may have left something to come.
    is_idle = report["untouchedSince"] and not (report["timers"] or report["defers"])
    if is_idle and has_its_files(tabs, report["fetched"]):
        return _shows_work(tabs, report)
    if report["now"] - report["untouchedSince"] < QUIET_MS:
        return True
    return bool(report["actedAt"] and has_timers(report)) or is_at_work(tabs, report)


def _shows_work(tabs: Tabs, report: dict[str, Any]) -> bool:
    now, sent, heard = report["now"], tabs.socket_sent_ms, tabs.socket_heard_ms
    quiet = TIMERS_MS if 0 < report["actedAt"] <= sent else SOCKET_QUIET_MS
    return report["isSpinning"] or (now - sent < SOCKET_MS and (heard < sent or now - heard < quiet))


def _is_starting(tabs: Tabs, report: dict[str, Any]) -> bool:
    if report["hasSplash"] or not report["isEmpty"]:
        return bool(report["hasSplash"])
    is_alive = report["now"] - max(report["loadedAt"], report["answeredAt"]) < TIMERS_MS
    return is_alive or is_at_work(tabs, report)


def _refuse_splash(report: dict[str, Any]) -> None:
    if report["hasSplash"]:
        raise StepError("Expected the page to be ready. A loading screen still covers it.")
