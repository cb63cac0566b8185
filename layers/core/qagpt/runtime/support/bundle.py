"""The files of scripts/ as one JavaScript expression."""

from __future__ import annotations

import json
import re
from pathlib import Path

from . import wordlists

NAMING = ("dom", "words", "names")
LOCATING = (*NAMING, "text", "labels", "aliases", "regions", "handles", "find")
FINDING = (*LOCATING, "watch", "scrolling", "answers", "outlook", "reports", "engine")
COMMENTS_AND_INDENTS = re.compile(r"^ *//.*\n|^ +", re.MULTILINE)


def bundle(names: tuple[str, ...], ending: str) -> str:
    """Its value is what `ending` returns."""
    words = {name: getattr(wordlists, name) for name in ("QUALIFIERS", "UNDOING", "HARMLESS", "FILLERS")}
    parts = [f"const WORDS = {json.dumps(words)};", *map(source_of, names), compact(ending)]
    return "\n".join(["(() => {", *parts, "})()"])


def source_of(name: str) -> str:
    return compact((Path(__file__).with_name("scripts") / f"{name}.js").read_text(encoding="utf-8"))


def compact(script: str) -> str:
    """It is sent to each new document, where one character outside ASCII would double its size."""
    bare = COMMENTS_AND_INDENTS.sub("", script)
    return re.sub(r"[^\0-\x7f]", lambda found: json.dumps(found[0]).strip('"'), bare)
