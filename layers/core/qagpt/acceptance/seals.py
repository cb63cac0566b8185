"""Shared files that QA-GPT writes whole. A line in each says what was written, so no list of them is kept."""

import re
from dataclasses import dataclass

from qagpt.errors import ConflictError
from qagpt.hashing import hashed

# Raise it when tests need support code that an earlier release lacks: a lower one never replaces it.
SUPPORT_VERSION = 2
SEAL_CHARS = 12
_LINE = re.compile(r"^(?:#|//) Written by QA-GPT, support version (\d{1,6}), seal (\w+)\.\n", re.MULTILINE)


@dataclass(frozen=True)
class Seal:
    version: int
    digest: str
    is_broken: bool


def sealed(path: str, text: str) -> str:
    comment = "//" if path.endswith(".js") else "#"
    return f"{comment} Written by QA-GPT, support version {SUPPORT_VERSION}, seal {_digest(text)}.\n{text}"


def seal_of(text: str) -> Seal | None:
    found = _LINE.search(text)
    return found and Seal(int(found[1]), found[2], _digest(text.replace(found[0], "", 1)) != found[2])


def reconciled(path: str, present: str | None, ours: str) -> str:
    """The repository's file stays, unless ours is another and replacing it loses nothing."""
    if present is None or present == ours:
        return ours
    theirs, own = seal_of(present), seal_of(ours)
    if not (theirs and own) or theirs.version > own.version:
        return present
    if theirs.digest == own.digest and not own.is_broken:
        return present
    if theirs.is_broken:
        raise ConflictError(
            f"{path} was edited by hand, and QA-GPT now has another version of it. "
            "Undo the edit or delete the file, run the ticket again, and make the edit anew. "
            'To keep your version for good, remove its line "Written by QA-GPT".'
        )
    return ours


def _digest(text: str) -> str:
    return hashed(text)[:SEAL_CHARS]
