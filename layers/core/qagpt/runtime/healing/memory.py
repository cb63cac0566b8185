"""The fingerprints of one test's last green run."""

from __future__ import annotations

import hashlib
import json
from collections import Counter
from dataclasses import asdict, dataclass, replace
from datetime import date
from pathlib import Path
from typing import Any

from ..discovery.found import Found
from .fingerprint import Fingerprint

HALF_LIFE_DAYS = 90
FORGOTTEN_BELOW = 0.25
# A missing or damaged file is an empty memory, which the next green run fills.
DAMAGED = (OSError, ValueError, LookupError, TypeError, AttributeError)


@dataclass(frozen=True)
class Remembered:
    fingerprint: Fingerprint
    # For a suite's step: how its name found the element, and how that was found once the name had failed.
    found: Found | None = None
    healed: Found | None = None

    def is_forgotten(self, last_green: str) -> bool:
        if not self.found:
            return False
        days = max((date.today() - date.fromisoformat(last_green)).days, 0)
        return bool(self.found.confidence * 0.5 ** (days / HALF_LIFE_DAYS) < FORGOTTEN_BELOW)


class Memory:
    """By selector, in the order of use. Each test has its own file, so parallel runs don't collide."""

    def __init__(self, folder: str, node_id: str) -> None:
        self.folder = Path(folder) if folder else None
        self.name = f"fingerprints/{hashlib.sha256(node_id.encode()).hexdigest()[:16]}.json"
        self._node_id = node_id
        self._remembered = _read(self.folder / self.name) if self.folder else {}
        self._seen: dict[str, list[Remembered]] = {}
        self._uses: Counter[str] = Counter()

    def all_for(self, selector: str) -> list[Fingerprint]:
        return [one.fingerprint for one in self._remembered.get(selector, [])]

    def next_for(self, selector: str) -> Remembered | None:
        """What this use of the selector found."""
        uses = self._remembered.get(selector)
        self._uses[selector] += 1
        return uses[min(self._uses[selector], len(uses)) - 1] if uses else None

    def among_others(self, own: Fingerprint, selector: str) -> Fingerprint:
        """The test's other elements of the same name count among its neighbours."""
        place = (own.element.identifiers, own.element.section)
        others = [
            other.element
            for key in self._remembered
            for other in self.all_for(key)
            if key != selector
            and (other.route, other.element.name) == (own.route, own.element.name)
            and (other.element.identifiers, other.element.section) != place
        ]
        return replace(own, neighbours=[*own.neighbours, *others])

    def note(self, selector: str, seen: Remembered) -> None:
        self._seen.setdefault(selector, []).append(seen)

    def save(self) -> None:
        if not (self.folder and self._seen):
            return
        seen = {selector: list(map(asdict, uses)) for selector, uses in self._seen.items()}
        selectors = {selector: [one.pop("fingerprint") for one in uses] for selector, uses in seen.items()}
        saved: dict[str, Any] = {"test": self._node_id, "selectors": selectors}
        if locators := {selector: uses for selector, uses in seen.items() if uses[0]["found"]}:
            saved |= {"locators": locators, "on": date.today().isoformat()}
        path = self.folder / self.name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(saved), encoding="utf-8")


def remembered_from(fingerprint: Any, found: Any = None, healed: Any = None) -> Remembered:
    """From their JSON."""
    finds = (one and Found(one["code"], one["how"], one["confidence"]) for one in (found, healed))
    return Remembered(Fingerprint.from_json(fingerprint), *finds)


def _read(path: Path) -> dict[str, list[Remembered]]:
    try:
        saved = json.loads(path.read_text(encoding="utf-8"))
        read = {}
        for selector, fingerprints in saved["selectors"].items():
            finds = saved.get("locators", {}).get(selector) or [{}] * len(fingerprints)
            uses = [remembered_from(one, **more) for one, more in zip(fingerprints, finds)]
            read[selector] = [one for one in uses if not one.is_forgotten(saved.get("on", ""))]
    except DAMAGED:
        return {}
    return read
