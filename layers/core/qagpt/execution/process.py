"""Runs a command, and ends it with all its children when it passes a limit."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from qagpt.execution.ending import JOB_LIMIT, Ending
from qagpt.limits import MB

MAX_PROCESSES = 150
MAX_OUTPUT_MB = 64
POLL_S = 0.2
# A search for children reads every process of the machine, which the tests would feel.
LONGEST_BETWEEN_SEARCHES_S = 1
TAIL_BYTES = 2_000


@dataclass(frozen=True)
class Limits:
    # On the clock of time.monotonic.
    deadline: float
    # How long the command may go without adding to its progress file.
    stall_s: int
    memory_mb: int


def supervise(
    command: list[str],
    folder: Path,
    environment: dict[str, str],
    output: Path,
    progress: Path,
    limits: Limits,
    follow: Callable[[], None],
) -> Ending:
    with (
        output.open("wb") as sink,
        subprocess.Popen(
            command,
            cwd=folder,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=sink,
            stderr=sink,
            start_new_session=True,
        ) as process,
    ):
        watch = _Watch(process, output, progress, limits)
        try:
            limit = watch.until_end(follow)
        finally:
            watch.kill_all()
    with output.open("rb") as written:
        written.seek(max(output.stat().st_size - TAIL_BYTES, 0))
        tail = written.read(TAIL_BYTES).decode(errors="replace").strip()
    return Ending(process.returncode, limit, tail if output.stat().st_size <= TAIL_BYTES else f"...{tail}")


class _Watch:
    def __init__(self, process: "subprocess.Popen[bytes]", output: Path, progress: Path, limits: Limits):
        self._process, self._output, self._progress, self._limits = process, output, progress, limits
        # Remembered, since a child whose parent has ended is no longer in the tree.
        self._family = {psutil.Process(process.pid)}
        self._progress_bytes, self._progress_time = 0, time.monotonic()

    def until_end(self, follow: Callable[[], None]) -> str:
        started = next_search = time.monotonic()
        while True:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(POLL_S)
                follow()
                return ""
            follow()
            if (now := time.monotonic()) >= next_search:
                self._find_children()
                next_search = now + min((now - started) / 5, LONGEST_BETWEEN_SEARCHES_S)
            if limit := self._passed_limit():
                return limit

    def kill_all(self) -> None:
        self._find_children()
        if sys.platform != "win32":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
        for member in self._family:
            with suppress(psutil.Error):
                member.kill()

    def _find_children(self) -> None:
        self._family = {member for member in self._family if member.is_running()}
        reached: set[psutil.Process] = set()
        for member in sorted(self._family, key=psutil.Process.create_time):
            if member not in reached:
                with suppress(psutil.Error):
                    reached.update(member.children(recursive=True))
        self._family |= reached

    def _passed_limit(self) -> str:
        now, limits = time.monotonic(), self._limits
        if (size := self._progress.stat().st_size) != self._progress_bytes:
            self._progress_bytes, self._progress_time = size, now
        passed = {
            JOB_LIMIT: now > limits.deadline,
            f"the time limit of {limits.stall_s} s": now - self._progress_time > limits.stall_s,
            f"the limit of {MAX_PROCESSES} processes": len(self._family) > MAX_PROCESSES,
            f"the memory limit of {limits.memory_mb} MB": self._memory() > limits.memory_mb * MB,
            f"the output limit of {MAX_OUTPUT_MB} MB": self._output.stat().st_size + size
            > MAX_OUTPUT_MB * MB,
        }
        return next((limit for limit, is_passed in passed.items() if is_passed), "")

    def _memory(self) -> int:
        total = 0
        for member in self._family:
            with suppress(psutil.Error):
                memory = member.memory_info()
                # Chromium's processes share most of their pages, which would count once for each.
                total += memory.rss - getattr(memory, "shared", 0)
        return total
