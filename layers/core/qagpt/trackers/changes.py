"""Which files a delivery writes. A manifest, committed beside them, tells ours from other people's."""

import hashlib
import json
import re
from collections.abc import Callable

from pydantic import TypeAdapter, ValidationError

from qagpt.documents.kinds import Files
from qagpt.errors import ConflictError, InputError
from qagpt.trackers.repository import Change

MANIFEST_FOLDER = ".qagpt-delivered"

# No part starts with a dot, which rules out "..", .git and a repository's CI configuration.
_DELIVERABLE = re.compile(r"\w[\w .-]*(/\w[\w .-]*)*")


def manifest_of(name: str) -> str:
    return f"{MANIFEST_FOLDER}/{name}.json"


def changes_for(files: Files, name: str, read: Callable[[str], str | None]) -> list[Change]:
    """What brings a commit, seen through `read`, up to date. Raises if someone's work would be lost."""
    manifest_path = manifest_of(name)
    manifest = read(manifest_path)
    delivered = _digests_in(manifest or "{}", manifest_path)
    found = (
        _change(path, files.get(path), delivered.get(path), read) for path in sorted({*files, *delivered})
    )
    changes = [change for change in found if change]
    ours = {*delivered, *(change.path for change in changes)}
    digests = {path: _digest(files[path]) for path in sorted(ours & files.keys())}
    if digests != delivered:
        changes.append(Change(manifest_path, manifest, json.dumps(digests, indent=2) + "\n"))
    return changes


def _change(
    path: str, wanted: str | None, delivered: str | None, read: Callable[[str], str | None]
) -> Change | None:
    if not _DELIVERABLE.fullmatch(path):
        raise InputError("this path can't be delivered.", "Use a relative one that isn't hidden.", file=path)
    if _digest(wanted) == delivered:
        return None
    present = read(path)
    if present == wanted:
        return None
    if present is None or _digest(present) == delivered:
        return Change(path, present, wanted)
    if wanted is None:
        return None
    raise ConflictError(
        f"{path} was edited after QA-GPT delivered it. Make the same edit at the code gate, or undo it."
        if delivered
        else f"The repository already has a different {path}. Plan these tests in a folder of their own."
    )


def _digests_in(manifest: str, path: str) -> dict[str, str]:
    try:
        return TypeAdapter(dict[str, str]).validate_json(manifest)
    except ValidationError:
        raise InputError("the list of delivered files is damaged.", "Restore it.", file=path) from None


def _digest(text: str | None) -> str | None:
    return None if text is None else hashlib.sha256(text.encode()).hexdigest()
