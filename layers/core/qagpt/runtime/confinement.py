"""Limits that the test process puts on itself."""

from __future__ import annotations

import mmap
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from .order import ORDER

MAX_FORKS = 200
MAX_FILE_BYTES = 1 << 30
WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_TRUNC
# Audit events that change a path, with the positions of the paths among their arguments.
CHANGES = {
    "os.chmod": (0,),
    "os.link": (0, 1),
    "os.mkdir": (0,),
    "os.remove": (0,),
    "os.rename": (0, 1),
    "os.rmdir": (0,),
    "os.symlink": (1,),
    "os.truncate": (0,),
    "shutil.rmtree": (0,),
}

# Shared with forked children, so that they all draw on one count.
_forks = mmap.mmap(-1, 1)


class ConfinedError(PermissionError):
    pass


def confine() -> None:
    # QA-GPT holds the other end of stdin open for as long as it lives.
    lifeline = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    sys.addaudithook(_limit_forks)
    with suppress(ImportError, ValueError):
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (MAX_FILE_BYTES, MAX_FILE_BYTES))
    if not ORDER.sandboxed:
        sys.addaudithook(_guard_files)
        threading.Thread(target=_end_with_parent, args=[lifeline], daemon=True).start()


def reset_fork_count() -> None:
    _forks[0] = 0


def _limit_forks(event: str, _: tuple[Any, ...]) -> None:
    if event in ("os.fork", "os.forkpty"):
        forks = _forks[0]
        if forks >= MAX_FORKS:
            raise ConfinedError(f"a test may fork at most {MAX_FORKS} times")
        _forks[0] = forks + 1


def _guard_files(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open" and not isinstance(arguments[0], int):
        path = Path(os.path.realpath(os.fsdecode(arguments[0])))
        if any(path.is_relative_to(private) for private in ORDER.private):
            raise ConfinedError(f"tests may not read {path}")
        if arguments[2] & WRITE_FLAGS and not _is_device(os.fsdecode(arguments[0])):
            _require_inside(path)
    for position in CHANGES.get(event, ()):
        if not isinstance(arguments[position], int):
            path = Path(os.fsdecode(arguments[position]))
            if not (event == "os.mkdir" and path.is_dir()):
                _require_inside(Path(os.path.realpath(path.parent)) / path.name)


def _is_device(name: str) -> bool:
    return name == os.devnull or name.startswith(("/dev/", "\\\\.\\pipe\\"))


def _require_inside(path: Path) -> None:
    if not path.is_relative_to(ORDER.folder):
        raise ConfinedError(f"tests may not change {path}, which is outside their folder")


def _end_with_parent(lifeline: int) -> None:
    with suppress(OSError):
        os.read(lifeline, 1)
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/T", "/F", "/PID", str(os.getpid())], check=False)
    else:
        os.killpg(0, signal.SIGKILL)
