"""What every document's text and file names must satisfy before they are parsed."""

import re
from pathlib import PureWindowsPath

from qagpt.documents.kinds import Files
from qagpt.errors import InputError
from qagpt.limits import DOCUMENT_BYTES, refuse_if_larger

_UNPORTABLE = re.compile(r'[\x00-\x1f\\:*?"<>|]')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def normalised(text: str, file: str) -> str:
    """The text without a BOM and with plain newlines, so that every parser counts the same lines."""
    size = len(text.encode(errors="replace"))
    refuse_if_larger(size, DOCUMENT_BYTES, "document", "Split it into smaller ones.", file)
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def is_safe_path(path: str) -> bool:
    """Whether the path stays inside the folder that it is joined to, on every platform."""
    return not (path.startswith("~") or _UNPORTABLE.search(path)) and all(
        0 < len(part.encode(errors="replace")) < 256
        and not part.endswith((".", " "))
        and not _WINDOWS_DEVICE.fullmatch(part)
        for part in path.split("/")
    )


def refuse_unsafe_names(files: Files) -> None:
    seen: dict[PureWindowsPath, str] = {}
    for name in files:
        if not is_safe_path(name):
            remedy = "Use a path such as tests/test_login.py: forward slashes, no drive and no '..'."
            raise InputError(f"{name!r} is not a safe relative path.", remedy)
        if (twin := seen.setdefault(PureWindowsPath(name), name)) != name:
            raise InputError(f"{name} and {twin} differ only in letter case.", "Rename one of them.")
