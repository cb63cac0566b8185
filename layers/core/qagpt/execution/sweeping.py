"""Lambda keeps an instance warm between jobs, which may be different teams'. Nothing of one may remain."""

import ctypes
import os
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

PR_SET_CHILD_SUBREAPER = 36
TASK_ROOT = Path("/var/task")


def has_machine_to_itself(handler_file: str) -> bool:
    """Not told by Lambda's variables: an emulator sets them too, and shares its temporary folder."""
    is_deployed = Path(handler_file).parents[1] == TASK_ROOT
    return is_deployed and bool(os.statvfs("/").f_flag & os.ST_RDONLY)


@contextmanager
def leaving_nothing() -> Iterator[None]:
    # A process whose parent has ended now becomes our child, however it detached itself.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    # A job that timed out was not swept, and Lambda keeps its files.
    _empty(Path(tempfile.gettempdir()))
    try:
        yield
    finally:
        _end_descendants()
        _empty(Path(tempfile.gettempdir()))


def _end_descendants() -> None:
    while descendants := psutil.Process().children(recursive=True):
        for process in descendants:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        psutil.wait_procs(descendants, timeout=1)


def _empty(folder: Path) -> None:
    for path in folder.iterdir():
        # What belongs to Lambda itself can't be removed, and need not be.
        with suppress(PermissionError):
            if path.is_dir() and not path.is_symlink():
                path.chmod(stat.S_IRWXU)
                _empty(path)
                path.rmdir()
            else:
                path.unlink()
