"""Small pictures of elements, so that a reviewer can see whether a heal found the same one."""

from __future__ import annotations

import base64
import hashlib
from contextlib import suppress
from pathlib import Path

from playwright.sync_api import Error, FloatRect, Locator

from ..attempt import current
from ..screenshots import covered
from .fingerprint import Fingerprint

WIDTH, HEIGHT, MARGIN = 360, 160, 24
TIMEOUT_MS = 2000
# Each is about 5 KB, and a ticket's memory travels with each of its jobs.
MOST_KEPT = 200
# An animation draws the outline without touching the page's elements or its style sheets.
_OUTLINE_JS = """element => {
    element.scrollIntoView({block: "nearest", inline: "nearest", behavior: "instant"});
    const outline = {outline: "3px solid #d946ef", outlineOffset: "2px"};
    return element.animate([outline, outline], {duration: 5000});
}"""


class Pictures:
    """Kept in the memory folder, by what the element was. Tests that use one element share its picture."""

    def __init__(self, memory: Path) -> None:
        self._folder = memory / "pictures"

    def keep(self, selector: str, seen: Fingerprint, element: Locator) -> None:
        path = self._path(selector, seen)
        if (
            not path.exists()
            and len(list(self._folder.glob("*"))) < MOST_KEPT
            and (image := picture(element))
        ):
            self._folder.mkdir(parents=True, exist_ok=True)
            path.write_text(image, encoding="ascii")

    def kept(self, selector: str, seen: Fingerprint) -> str:
        path = self._path(selector, seen)
        return path.read_text(encoding="ascii") if path.exists() else ""

    def _path(self, selector: str, seen: Fingerprint) -> Path:
        identity = repr((selector, seen.route, seen.element.kind, seen.element.name))
        return self._folder / f"{hashlib.sha256(identity.encode()).hexdigest()[:16]}.txt"


def picture(element: Locator) -> str:
    """The element outlined in its surroundings, as a JPEG in base64. Empty if it can't be seen."""
    page, image = element.page, b""
    with suppress(Error):
        outline = element.evaluate_handle(_OUTLINE_JS, timeout=TIMEOUT_MS)
        try:
            if box := element.bounding_box(timeout=TIMEOUT_MS):
                image = page.screenshot(
                    type="jpeg",
                    quality=60,
                    scale="css",
                    clip=_around(box),
                    mask=covered(page, current().secrets),
                    timeout=TIMEOUT_MS,
                )
        finally:
            outline.evaluate("animation => animation.cancel()")
    return base64.b64encode(image).decode()


def _around(box: FloatRect) -> FloatRect:
    """A wide element shows its start, and what is to its left, where its label may be."""
    left = box["x"] - max((WIDTH - box["width"]) / 2, 4 * MARGIN)
    top = box["y"] - max((HEIGHT - box["height"]) / 2, MARGIN)
    return {"x": max(left, 0), "y": max(top, 0), "width": WIDTH, "height": HEIGHT}
