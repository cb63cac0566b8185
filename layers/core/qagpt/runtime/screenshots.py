"""Pictures of a page, with its secrets covered."""

from __future__ import annotations

import base64
import re

from playwright.sync_api import Locator, Page

from .secrets import Masker

TIMEOUT_MS = 5000
SHORTEST_COVERED = 3
PASSWORDS = "input[type=password], input[autocomplete*=password]"
FIELDS = "input, textarea, select"
_SHOWN_JS = """fields => fields.map(field =>
    [field.value, field.placeholder, ...[...field.options || []].map(option => option.label)].join("\\n"))"""


def screenshot(page: Page, secrets: list[str]) -> str:
    mask = covered(page, secrets)
    image = page.screenshot(type="jpeg", quality=50, scale="css", mask=mask, timeout=TIMEOUT_MS)
    return base64.b64encode(image).decode()


def covered(page: Page, secrets: list[str]) -> list[Locator]:
    """Each password field, and whatever shows a secret."""
    masker = Masker(one for one in secrets if len(one) >= SHORTEST_COVERED)
    words = "|".join(r"\s+".join(map(re.escape, value.split())) for value in masker.values if value.strip())
    found = []
    # A frame that has not begun to load has no address, and evaluating in it would wait for ever.
    for frame in filter(lambda frame: frame.url, page.frames):
        found.append(frame.locator(PASSWORDS))
        found += [frame.get_by_text(re.compile(words, re.IGNORECASE))] if words else []
        fields = frame.locator(FIELDS)
        shown = fields.evaluate_all(_SHOWN_JS)
        found += [fields.nth(at) for at, text in enumerate(shown) if masker.mask(text) != text]
    return found
