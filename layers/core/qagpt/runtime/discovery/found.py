"""What a run learns about a step's element. The host reads this too, so it imports no Playwright."""

from __future__ import annotations

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

HEALING = "healing"
_RECORD = re.compile(r"^\d+$|\d.*\d.*\d|\{\{|=")


@dataclass(frozen=True)
class Found:
    """How a step's element was found when it ran."""

    # Source to follow "self.page.", or "" for an element that only its name can find. Where the step's
    # target or region holds a variable, the source calls it `name` or `region`.
    code: str = ""
    how: str = ""
    confidence: float = 0.0
    # The source of tabs and disclosures to click first.
    revealed_by: tuple[str, ...] = ()


# From a rehearsal: how each element of a ticket's steps is found, by its name, region and kind.
Plain = tuple[tuple[tuple[str, str, str], Found], ...]


@dataclass(frozen=True)
class Reached:
    """A step that came to its element."""

    url: str
    found: Found
    # For a healed one, how it was found while its name still led to it.
    before_healing: Found
    is_password: bool = False
    was_remembered: bool = False

    @property
    def is_healed(self) -> bool:
        return self.found.how == HEALING


def route_of(url: str) -> str:
    """A page's path, or a single-page application's, with `*` for each part that names a record."""
    path, _, fragment = re.sub(r"^(\w+:)?//[^/?#]*", "", url).partition("#")
    route = urlsplit("/" + path.lstrip("./")).path
    if fragment.startswith(("/", "!/")):
        route = route.rstrip("/") + fragment.lstrip("!").partition("?")[0]
    return "/".join("*" if _RECORD.search(part) else part for part in route.split("/"))
