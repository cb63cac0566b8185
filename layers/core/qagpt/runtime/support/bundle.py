"""The files of scripts/ as one JavaScript expression."""

from __future__ import annotations

import json
from pathlib import Path

from . import wordlists

NAMING = ("dom", "words", "names")
FINDING = (
    *(*NAMING, "text", "labels", "aliases", "regions", "handles", "find"),
    *("watch", "scrolling", "answers", "outlook", "reports", "engine"),
)


def bundle(names: tuple[str, ...], ending: str) -> str:
    """Its value is what `ending` returns."""
    folder = Path(__file__).with_name("scripts")
    words = {name: getattr(wordlists, name) for name in ("QUALIFIERS", "UNDOING", "HARMLESS", "FILLERS")}
    scripts = [(folder / f"{name}.js").read_text(encoding="utf-8") for name in names]
    return "\n".join(["(() => {", f"const WORDS = {json.dumps(words)};", *scripts, ending, "})()"])
