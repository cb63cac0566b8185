"""The files that a ticket names. They are read once, before its run starts, and then travel with it."""

from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath, PureWindowsPath

from qagpt.errors import InputError
from qagpt.limits import ATTACHMENT_BYTES, MB
from qagpt.notation.mistakes import Mistakes
from qagpt.notation.variables import VARIABLE

# The start of the file of that name, up to one byte past the limit, or None when there is no such file.
Source = Callable[[str], bytes | None]
READ_BYTES = ATTACHMENT_BYTES + 1
PUT_IT_THERE = "Put it beside the ticket, or in the repository."


def folder_source(folder: Path) -> Source:
    def read(name: str) -> bytes | None:
        with suppress(OSError, ValueError):
            # A link may lead anywhere.
            path = (folder / name).resolve()
            if path.is_file() and not _is_barred(path.relative_to(folder.resolve()).as_posix()):
                with path.open("rb") as file:
                    return file.read(READ_BYTES)
        return None

    return read


def encoded_source(files: Mapping[str, str]) -> Source:
    return lambda name: b64decode(files[name]) if name in files else None


def read_attachments(
    named: Iterable[tuple[str, int]], sources: Sequence[Source], file: str, remedy: str = PUT_IT_THERE
) -> dict[str, str]:
    """Each named file in base64, from the first source that has it. With no `remedy`, one may be missing."""
    files: dict[str, str] = {}
    size = 0
    with Mistakes() as mistakes:
        for written, line in named:
            name = PurePosixPath(written.replace("\\", "/")).as_posix()
            with mistakes.noted():
                _refuse_bad_name(written, file, line)
                found = (source(name) for source in sources if name not in files)
                if (data := next((each for each in found if each is not None), None)) is not None:
                    files[name], size = b64encode(data).decode(), size + len(data)
                elif remedy and name not in files:
                    raise InputError(f"there is no file {written}.", remedy, file=file, line=line)
            if size > ATTACHMENT_BYTES:
                problem = f"with {written}, the ticket's files pass the limit of {ATTACHMENT_BYTES // MB} MB."
                raise InputError(problem, "Use smaller files.", file=file, line=line)
    return files


def _refuse_bad_name(name: str, file: str, line: int) -> None:
    if found := VARIABLE.search(name):
        remedy = "Write the name itself, or take it from a column of a data table."
        raise InputError(f"a file's name can't wait for {found[0]}.", remedy, file=file, line=line)
    if _is_barred(name):
        remedy = "Name a file beside the ticket or in the repository, by a relative path without `..`."
        raise InputError(f"{name} is hidden, or outside the allowed folders.", remedy, file=file, line=line)


def _is_barred(name: str) -> bool:
    """Hidden files, such as .env and .git/config, hold secrets."""
    path = PureWindowsPath(name)
    return bool(path.anchor) or any(part.startswith(".") for part in path.parts)
