"""Turns the plugin's heals into changed files, and those into a patch."""

import difflib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import accumulate
from typing import Any

from qagpt.documents.kinds import Files

BOM = "\ufeff"


def patched_files(files: Files, edits: Iterable[Mapping[str, Any]]) -> Files:
    """The files that change, whole. Everything but the healed locators stays byte for byte."""
    by_file = defaultdict(list)
    for edit in edits:
        by_file[edit["file"]].append(edit)
    patched = {file: _apply(files[file], by_file[file]) for file in sorted(by_file.keys() & files.keys())}
    return {file: text for file, text in patched.items() if text != files[file]}


def heal_patch(before: Files, after: Files) -> str:
    """A unified diff for `git apply`, of each file in `after` that differs."""
    lines = []
    for file in sorted(after):
        # Git takes a tab as the end of a name that holds spaces.
        name = file + "\t" * (" " in file)
        old_name = f"a/{name}" if file in before else "/dev/null"
        for line in difflib.unified_diff(
            _lines(before.get(file, "")), _lines(after[file]), old_name, f"b/{name}"
        ):
            lines.append(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n")
    return "".join(lines)


def _lines(text: str) -> list[str]:
    """Split as git does, and not also at form feeds and Unicode separators."""
    *whole, rest = text.split("\n")
    return [f"{line}\n" for line in whole] + [rest] * bool(rest)


def _apply(text: str, edits: list[Mapping[str, Any]]) -> str:
    """Several tests may heal the same locator. Where edits overlap, the first stands."""
    source = text.removeprefix(BOM).encode()
    starts = [0, 0, *accumulate(map(len, source.splitlines(keepends=True)))]
    newline = "\r\n" if "\r\n" in text else "\n"
    spans: dict[tuple[int, int], str] = {}
    for edit in edits:
        end_line, end_column = edit["end"]
        spans.setdefault((starts[edit["line"]] + edit["column"], starts[end_line] + end_column), edit["text"])
    pieces, done = [], 0
    for (start, end), replacement in sorted(spans.items()):
        if start >= done:
            pieces += [source[done:start], replacement.replace("\n", newline).encode()]
            done = end
    return BOM * text.startswith(BOM) + b"".join([*pieces, source[done:]]).decode()
