"""What is remembered of an element on a green run."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..secrets import Placeholders
from ..support.bundle import NAMING, bundle

if TYPE_CHECKING:
    from playwright.sync_api import Locator

TRAITS_JS = bundle(NAMING, Path(__file__).with_name("traits.js").read_text(encoding="utf-8"))

# What an element of each kind may have become. A text field never becomes a password field.
RELATED_KINDS = {kind: [kind] for kind in ("press", "text", "password", "choice", "check", "radio", "file")}
RELATED_KINDS["content"] = ["content", "press"]
# Fields that hold our own vocabulary, and no text from the page.
STRUCTURAL_FIELDS = {"kind", "tag", "role", "type", "area", "path"}

FINGERPRINT_JS = f"element => JSON.stringify({TRAITS_JS}.fingerprint(element, {json.dumps(RELATED_KINDS)}))"
_TAKE_JS = f"elements => elements.length === 1 ? ({FINGERPRINT_JS})(elements[0]) : null"


@dataclass(frozen=True)
class Traits:
    """One element, as traits.js describes it."""

    kind: str
    tag: str
    role: str
    type: str
    name: str
    hint: str
    caption: str
    group: str
    nearby: str
    identifiers: dict[str, str]
    classes: list[str]
    # The text of its row, list item or card, and whether that is one record among others like it.
    cells: list[str]
    is_record: bool
    section: str
    area: str
    path: str
    centre: list[int]
    visible: bool
    # None in a fingerprint that was stored before this was looked at.
    is_only_submit: bool | None = None
    # For a submit button, the `name` of each field in its form.
    sends: list[str] = field(default_factory=list)

    @property
    def label(self) -> str:
        return self.name or self.caption

    def __str__(self) -> str:
        label = f'"{self.label}"' if self.label else "with no name"
        row = f' beside "{self.cells[0]}"' if self.is_record else ""
        return f"the {self.role or self.tag} {label}{row}"


@dataclass(frozen=True)
class Fingerprint:
    """An element, and what stood beside it: whatever was there already is not its replacement."""

    route: str
    heading: str
    element: Traits
    neighbours: list[Traits]
    other_names: list[str]

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Fingerprint:
        neighbours = [Traits(**neighbour) for neighbour in data["neighbours"]]
        return cls(**{**data, "element": Traits(**data["element"]), "neighbours": neighbours})


def take_fingerprint(locator: Locator, variables: Mapping[str, str]) -> Fingerprint | None:
    """None unless the locator matches exactly one element now, on a page that is not being left."""
    from playwright.sync_api import Error

    try:
        described = locator.evaluate_all(_TAKE_JS)
    except Error:
        return None
    return read_fingerprint(described, variables) if described else None


def read_fingerprint(described: str, variables: Mapping[str, str]) -> Fingerprint:
    """From what FINGERPRINT_JS returned."""
    return Fingerprint.from_json(masked(json.loads(described), variables))


def masked(data: Any, variables: Mapping[str, str]) -> Any:
    """JSON data with `{{name}}` for each variable's value, which may be secret or differ on the next run."""
    return Placeholders(variables).mask_data(data, STRUCTURAL_FIELDS)
