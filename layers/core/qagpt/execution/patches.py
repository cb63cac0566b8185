"""Turns the plugin's heals into changed files, and those into a patch."""

import difflib
import re
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import accumulate
from typing import Any

from qagpt.documents.kinds import Files
from qagpt.runtime.secrets import Masker, is_distinctive

BOM = "\ufeff"
CONTEXT = 3
NO_CONTEXT = "# A password is left out, so apply this with: git apply --unidiff-zero heal.patch\n"
BY_HAND = "# These lines of {} hold a password. Change them by hand:\n"


def patched_files(files: Files, edits: Iterable[Mapping[str, Any]]) -> Files:
    """The files that change, whole. Everything but the healed locators stays byte for byte."""
    by_file = defaultdict(list)
    for edit in edits:
        by_file[edit["file"]].append(edit)
    patched = {file: _apply(files[file], by_file[file]) for file in sorted(by_file.keys() & files.keys())}
    return {file: text for file, text in patched.items() if text != files[file]}


def literal_secrets(files: Files, secrets: list[str]) -> list[str]:
    """An ordinary word counts only where it is a whole string."""
    spellings = [[one] if is_distinctive(one) else [f'"{one}"', f"'{one}'"] for one in secrets]
    return [one for some in spellings for one in some if any(one in text for text in files.values())]


def shown_patch(before: Files, after: Files, secrets: Iterable[str] = ()) -> str:
    """For reading: a unified diff of each file in `after` that differs, with its secrets masked."""
    return Masker(secrets).mask("".join(_diff(file, before, after, CONTEXT) for file in sorted(after)))


def heal_patch(before: Files, after: Files, secrets: Iterable[str] = ()) -> str:
    """For `git apply`. It has less context where that would show a secret."""
    mask, diffs, notes = Masker(secrets).mask, [], {}
    for file in sorted(after):
        texts = (_diff(file, before, after, context) for context in range(CONTEXT, 0, -1))
        text = next((text for text in texts if mask(text) == text), None)
        if text is None:
            header, *hunks = re.split(r"(?m)^(?=@@ )", _diff(file, before, after, 0))
            kept = [hunk for hunk in hunks if mask(hunk) == hunk]
            text = header + "".join(kept) if kept else ""
            notes[NO_CONTEXT] = NO_CONTEXT
            if left := "".join(mask(hunk) for hunk in hunks if hunk not in kept):
                notes[file] = BY_HAND.format(file) + textwrap.indent(left, "#   ")
        diffs.append(text)
    return "".join([*notes.values(), *diffs])


def _diff(file: str, before: Files, after: Files, context: int) -> str:
    # Git takes a tab as the end of a name that holds spaces.
    name = file + "\t" * (" " in file)
    old_name = f"a/{name}" if file in before else "/dev/null"
    old, new = _lines(before.get(file, "")), _lines(after[file])
    lines = difflib.unified_diff(old, new, old_name, f"b/{name}", n=context)
    return "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines
    )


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
