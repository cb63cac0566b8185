"""Text files, read and written the same way on every platform."""

import base64
from collections.abc import Mapping
from io import BytesIO, TextIOWrapper
from pathlib import Path

from qagpt.errors import InputError
from qagpt.limits import refuse_if_larger


def read_text(path: Path, limit: int, what: str) -> str:
    try:
        with path.open("rb") as file:
            return decode(file.read(limit + 1), limit, what, str(path))
    except OSError as error:
        raise InputError(
            f"the {what} can't be read ({error.strerror}).", "Check the path.", file=str(path)
        ) from None


def decode(data: bytes, limit: int, what: str, file: str) -> str:
    """A user's UTF-8 text, without its BOM and with plain newlines."""
    refuse_if_larger(len(data), limit, what, "Split it into smaller ones.", file)
    try:
        return TextIOWrapper(BytesIO(data), encoding="utf-8-sig").read()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"the {what} is not UTF-8 text.", "Save it as UTF-8.", file=file, line=line
        ) from None


def write_files(folder: Path, files: Mapping[str, str]) -> None:
    for name, text in files.items():
        _place_for(name, folder).write_text(text, encoding="utf-8", newline="\n")


def write_binary_files(folder: Path, files: Mapping[str, str]) -> None:
    """Their contents are in base64."""
    for name, content in files.items():
        _place_for(name, folder).write_bytes(base64.b64decode(content))


def _place_for(name: str, folder: Path) -> Path:
    path = folder / name
    if not path.resolve().is_relative_to(folder.resolve()):
        raise InputError("this path leaves the output folder.", "Use a relative path.", file=name)
    path.parent.mkdir(parents=True, exist_ok=True)
    return path
