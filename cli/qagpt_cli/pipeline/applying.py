"""--apply: the approved tests and documents, written into the repository as a request would bring them."""

from collections import Counter
from contextlib import suppress
from pathlib import Path

from qagpt.errors import ConflictError
from qagpt.services import Services
from qagpt.stages.joining import parcel_of
from qagpt.stages.tested import approved_code
from qagpt.stages.work import Work
from qagpt.store.records import Run
from qagpt.trackers.changes import changes_for
from qagpt.trackers.repository import Change
from qagpt_cli.terminal import say


def apply_run(services: Services, run: Run) -> None:
    """Every conflict is found before the first file is written."""
    work = Work.at_checkpoint(services, run)
    repo = Path(work.request.project.repo).resolve()

    def read(name: str) -> str | None:
        file = repo / name
        if file.resolve() != file or file.is_dir() or any(parent.is_file() for parent in file.parents):
            raise ConflictError(
                f"{name} can't be written: a link, a folder or a file is in its way. Move it."
            )
        return file.read_bytes().decode(errors="replace") if file.exists() else None

    changes = changes_for(parcel_of(work, approved_code(work)), read)
    for change in changes:
        _make(change, repo / change.path)
    counts = Counter(map(_word, changes))
    done = ", ".join(f"{count} {word}" for word, count in sorted(counts.items()))
    say(f"Files in {repo}: {done}. Nothing is committed." if changes else f"{repo} is up to date.")


def _make(change: Change, file: Path) -> None:
    if change.after is None:
        file.unlink()
        with suppress(OSError):
            file.parent.rmdir()
    else:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(change.after.encode())


def _word(change: Change) -> str:
    return "added" if change.before is None else "removed" if change.after is None else "changed"
