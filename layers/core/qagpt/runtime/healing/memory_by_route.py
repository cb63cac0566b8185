"""Reads the memory that suites used to keep: a file for each route and name. Nothing writes it any more."""

from __future__ import annotations

import hashlib
import json
import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from ..discovery.found import route_of
from ..secrets import given_variables
from .fingerprint import masked
from .memory import DAMAGED, Remembered, remembered_from

FOLDER = "locators"


class MemoryByRoute:
    """It must be asked about each of a case's actions in turn, since an entry is known by the one before."""

    def __init__(self, folder: Path, values: Mapping[str, str]) -> None:
        """`values` are the case's data row and `unique`, which that format held as placeholders."""
        self._values = {name.lower(): text for name, text in given_variables().items()}
        self._values.update(values)
        self._folder = folder / FOLDER
        self._last_on: dict[str, str] = {}
        self._repeats: Counter[tuple[str, str, str]] = Counter()

    def recall(
        self, url: str, kind: str, name: str, region: str, now: Mapping[str, str]
    ) -> Remembered | None:
        """The name and the region are as the step wrote them. `now` are the placeholders of this run."""
        route, wanted = route_of(masked(url, self._values)), f"{kind} {name}@{region}".lower()
        after = self._last_on.get(route, "arrival")
        self._last_on[route] = _hash(name.lower())[:8]
        self._repeats[route, wanted, after] += 1
        for spelling in (route, route_of(url)):
            with suppress(*DAMAGED):
                path = self._folder / f"{_hash(json.dumps([spelling, wanted]))[:20]}.json"
                entries = json.loads(self._filled(path.read_text("utf-8")))
                entry = entries[f"{after}/{self._repeats[route, wanted, after]}"]
                finds = filter(None, (entry["before_healing"], entry["found"]))
                remembered = remembered_from(masked(entry["fingerprint"], now), *finds)
                return None if remembered.is_forgotten(entry["on"]) else remembered
        return None

    def _filled(self, text: str) -> str:
        return re.sub(
            r"\{\{(\w+)\}\}", lambda name: json.dumps(self._values.get(name[1], name[0]))[1:-1], text
        )


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
