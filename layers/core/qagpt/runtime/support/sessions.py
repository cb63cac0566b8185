"""Carries a sign-in from the page that made it to each test's own."""

from __future__ import annotations

from typing import Any

from playwright.sync_api import Page, expect

from .by_name import wait_for_replies


def wait_until_signed_in(page: Page) -> None:
    """Steps that end in no check would otherwise save the state of a refused, or unfinished, sign-in."""
    fields = page.locator("input[type=password]").visible
    expect(fields, "The page still asks for a password.").to_have_count(0, timeout=10_000)
    page.wait_for_load_state()
    wait_for_replies(page)


def save_session(page: Page) -> dict[str, Any]:
    """Playwright's storage state, with what the tab itself has stored."""
    tab = page.evaluate("[location.origin, Object.entries(sessionStorage)]")
    return {**page.context.storage_state(indexed_db=True), "tab": tab}


def at_home(page: Page) -> Page:
    """A role's page is blank until it is first turned to."""
    page.goto("./")
    return page


def restore_session(page: Page, saved: dict[str, Any]) -> None:
    if saved["origins"]:
        page.context.set_storage_state({"cookies": saved["cookies"], "origins": saved["origins"]})
    else:
        page.context.add_cookies(saved["cookies"])
    origin, items = saved["tab"]
    if items:
        page.route(f"{origin}/", lambda route: route.fulfill(content_type="text/html"), times=1)
        page.goto(f"{origin}/")
        page.evaluate("items => items.forEach(item => sessionStorage.setItem(...item))", items)
