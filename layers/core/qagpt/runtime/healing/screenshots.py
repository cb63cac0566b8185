"""Pictures of a page, with the running test's secrets covered."""

from __future__ import annotations

from playwright.sync_api import Locator, Page

from .. import screenshots
from ..attempt import current
from ..order import ORDER


def screenshot(page: Page) -> str:
    return screenshots.screenshot(page, _secrets())


def covered(page: Page) -> list[Locator]:
    return screenshots.covered(page, _secrets())


def _secrets() -> list[str]:
    return [*ORDER.secrets, *current().outcome.secrets]
