"""Which files are ours. Each ticket has a record of its own, so that no two requests write the same one."""

import json
import re

from pydantic import TypeAdapter, ValidationError

from qagpt.datamodel import DataModel
from qagpt.errors import InputError
from qagpt.hashing import hashed

RECORDS = ".qagpt-delivered"

# No part starts with a dot, which rules out "..", .git and a repository's CI configuration.
DELIVERABLE = re.compile(r"\w[\w .-]*(/\w[\w .-]*)*")
_RECORD = TypeAdapter(dict[str, str], config=DataModel.model_config)


def record_path(name: str) -> str:
    return f"{RECORDS}/{name}.json"


def read_record(text: str | None, path: str) -> dict[str, str]:
    """The digest of each file as it was delivered."""
    try:
        return _RECORD.validate_json(text or "{}")
    except ValidationError:
        raise InputError("the list of delivered files is damaged.", "Restore it.", file=path) from None


def record_text(digests: dict[str, str]) -> str:
    return json.dumps(digests, indent=2, sort_keys=True) + "\n"


def plain(text: str) -> str:
    """Without what a checkout on Windows, or an editor there, adds."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def is_as_delivered(text: str | None, delivered: str | None) -> bool:
    return text is not None and delivered in (hashed(text), hashed(plain(text)))
