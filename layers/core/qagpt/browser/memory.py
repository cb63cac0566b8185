"""Locators and fingerprints from green runs: one JSON file for each route and intent."""

import hashlib
import json
from dataclasses import dataclass
from datetime import date

from pydantic import BaseModel, TypeAdapter, ValidationError

from qagpt.codegen.pages import Found
from qagpt.documents.kinds import Files
from qagpt.runtime.healing.fingerprint import Fingerprint

FOLDER = "locators"
HALF_LIFE_DAYS = 90
FORGOTTEN_BELOW = 0.25


@dataclass(frozen=True)
class Intent:
    route: str
    # The kind of element, its name and its region, as the step wrote them.
    wanted: str
    # One name can mean two elements on a page, such as "Delete" and its dialog's "Delete".
    after: str

    @property
    def file(self) -> str:
        key = json.dumps([self.route, self.wanted]).encode()
        return f"{FOLDER}/{hashlib.sha256(key).hexdigest()[:20]}.json"


class Remembered(BaseModel):
    found: Found
    # How it was found before its name stopped leading to it.
    before_healing: Found | None = None
    fingerprint: Fingerprint
    on: date

    def confidence(self, today: date) -> float:
        return float(self.found.confidence * 0.5 ** (max((today - self.on).days, 0) / HALF_LIFE_DAYS))


_FILE = TypeAdapter(dict[str, Remembered])


class Memory:
    """A run recalls only what earlier runs saw, so the order of its cases changes nothing."""

    def __init__(self, files: Files, today: date) -> None:
        self.today = today
        self._files = files
        self._learned: dict[str, dict[str, Remembered]] = {}

    def recall(self, intent: Intent) -> Remembered | None:
        return self._read(intent.file).get(intent.after)

    def learn(self, intent: Intent, remembered: Remembered) -> None:
        self._learned.setdefault(intent.file, {})[intent.after] = remembered

    def changed_files(self) -> Files:
        merged = {file: dict(sorted((self._read(file) | new).items())) for file, new in self._learned.items()}
        texts = {file: _FILE.dump_json(entries).decode() + "\n" for file, entries in merged.items()}
        return {file: text for file, text in texts.items() if text != self._files.get(file)}

    def _read(self, file: str) -> dict[str, Remembered]:
        try:
            entries = _FILE.validate_json(self._files.get(file, "{}"))
        except ValidationError:
            # A damaged file only costs the means to heal, and the next green run writes it again.
            return {}
        return {after: one for after, one in entries.items() if one.confidence(self.today) >= FORGOTTEN_BELOW}
