"""The files of scripts/ as one JavaScript expression."""

from __future__ import annotations

import json
from pathlib import Path

from . import wordlists

NAMING = ("dom.js", "words.js", "names.js")


def bundle(names: tuple[str, ...], ending: str) -> str:
    """Its value is what `ending` returns."""
    folder = Path(__file__).with_name("scripts")
    words = {name: getattr(wordlists, name) for name in ("QUALIFIERS", "UNDOING", "FILLERS")}
    scripts = [(folder / name).read_text(encoding="utf-8") for name in names]
    return "\n".join(["(() => {", f"const WORDS = {json.dumps(words)};", *scripts, ending, "})()"])
