"""The fingerprints of one test's last green run."""

from __future__ import annotations

import hashlib
import json
from collections import Counter
from dataclasses import replace
from pathlib import Path

from .fingerprint import Fingerprint


class Memory:
    """By selector, in the order of use. Each test has its own file, so parallel runs don't collide."""

    def __init__(self, folder: str, node_id: str) -> None:
        self.name = f"fingerprints/{hashlib.sha256(node_id.encode()).hexdigest()[:16]}.json"
        self._path = Path(folder, self.name) if folder else None
        self._node_id = node_id
        self._remembered = _read(self._path) if self._path else {}
        self._seen: dict[str, list[Fingerprint]] = {}
        self._uses: Counter[str] = Counter()

    def all_for(self, selector: str) -> list[Fingerprint]:
        return self._remembered.get(selector, [])

    def next_for(self, selector: str) -> Fingerprint | None:
        """What this use of the selector found. The test's other elements count among its neighbours."""
        uses = self.all_for(selector)
        if not uses:
            return None
        own = uses[min(self._uses[selector], len(uses) - 1)]
        self._uses[selector] += 1
        place = (own.element.identifiers, own.element.section)
        others = [
            other.element
            for key, fingerprints in self._remembered.items()
            for other in fingerprints
            if key != selector
            and (other.route, other.element.name) == (own.route, own.element.name)
            and (other.element.identifiers, other.element.section) != place
        ]
        return replace(own, neighbours=[*own.neighbours, *others])

    def note(self, selector: str, fingerprint: Fingerprint | None) -> None:
        if fingerprint:
            self._seen.setdefault(selector, []).append(fingerprint)

    def save(self) -> None:
        if self._path and self._seen:
            selectors = {selector: [one.to_json() for one in uses] for selector, uses in self._seen.items()}
            self._path.parent.mkdir(parents=True, exist_ok=True)
            text = json.dumps({"test": self._node_id, "selectors": selectors})
            self._path.write_text(text, encoding="utf-8")


def _read(path: Path) -> dict[str, list[Fingerprint]]:
    """A missing or damaged file is an empty memory, which the next green run fills."""
    try:
        selectors = json.loads(path.read_text(encoding="utf-8"))["selectors"]
        return {
            selector: [Fingerprint.from_json(one) for one in uses] for selector, uses in selectors.items()
        }
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return {}
