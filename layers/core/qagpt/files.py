"""Text files, read and written the same way on every platform."""

import base64
from collections.abc import Mapping
from contextlib import suppress
from io import BytesIO, StringIO, TextIOWrapper
from pathlib import Path

from qagpt.errors import InputError
from qagpt.limits import refuse_if_larger


def read_text(path: Path, limit: int, what: str) -> str:
    return decode(_read_bytes(path, limit, what), limit, what, str(path))


def read_sheet(path: Path, limit: int, what: str) -> str:
    """As `read_text`, for a file that Excel may have saved as UTF-16 or Windows-1252."""
    data = _read_bytes(path, limit, what)
    # Guessing is for what is not UTF-8: it would refuse sound text that merely looks unusual.
    # A header in UTF-16 is half NULs, which are valid UTF-8 too.
    if 4 * data[:200].count(0) <= len(data[:200]):
        with suppress(InputError):
            return decode(data, limit, what, str(path))
    from charset_normalizer import from_bytes

    text = from_bytes(data, cp_isolation=["utf_16", "utf_16_le", "utf_16_be", "cp1252"]).best()
    if text is None:
        raise InputError(
            f"the {what} is not UTF-8, UTF-16 or Windows-1252 text.", "Save it as UTF-8.", file=str(path)
        )
    return StringIO(str(text), newline=None).read()


def _read_bytes(path: Path, limit: int, what: str) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(
            f"the {what} can't be read ({error.strerror}).", "Check the path.", file=str(path)
        ) from None
    refuse_if_larger(len(data), limit, what, "Split it into smaller ones.", str(path))
    return data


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


def as_bytes(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content


def write_files(folder: Path, files: Mapping[str, str | bytes]) -> None:
    for name, text in files.items():
        path = folder / name
        if not path.resolve().is_relative_to(folder.resolve()):
            raise InputError("this path leaves the output folder.", "Use a relative path.", file=name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(as_bytes(text))


def write_whole(path: Path, content: str | bytes) -> None:
    """No reader, and no crash, finds it half written."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.part")
    partial.write_bytes(as_bytes(content))
    partial.replace(path)


def write_binary_files(folder: Path, files: Mapping[str, str]) -> None:
    """Their contents are in base64."""
    write_files(folder, {name: base64.b64decode(content) for name, content in files.items()})
