"""`qagpt run --memory`: what rehearsals have learned, kept in a folder from one command to the next."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock

from pydantic import ValidationError

from qagpt.errors import InputError
from qagpt.files import write_whole
from qagpt.rehearsal.memory import Memory
from qagpt.store.bucket import Slot

FILE = "ways.json"
# Several tickets end at once.
_writing = Lock()


@contextmanager
def remembering(folder: Path | None, slot: Slot[Memory]) -> Iterator[None]:
    if folder is None:
        yield
        return
    file = folder / FILE
    slot.put(_read(file).merged(slot.find() or Memory()))
    yield
    with _writing:
        write_whole(file, _read(file).merged(slot.get()).model_dump_json(indent=2))


def _read(file: Path) -> Memory:
    if file.parent.is_file():
        raise InputError("this is a file.", "Give --memory a folder.", file=str(file.parent))
    try:
        return Memory.model_validate_json(file.read_text("utf-8-sig")) if file.exists() else Memory()
    except (ValidationError, UnicodeDecodeError):
        remedy = "Delete it, and the ways are learned again."
        raise InputError("this file is damaged.", remedy, file=str(file)) from None
