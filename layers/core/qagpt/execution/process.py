"""Runs a command, and ends it with all its children when it passes a limit."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil

from qagpt.execution.job import Job
from qagpt.execution.records import JOB_LIMIT, Ending
from qagpt.execution.workspace import Workspace
from qagpt.limits import MB
from qagpt.runtime.messages import MESSAGES_FILE, OUTPUT_FILE

MAX_PROCESSES = 150
MAX_OUTPUT_MB = 64
POLL_S = 0.2
# A search for children reads every process of the machine, which the tests would feel.
LONGEST_BETWEEN_SEARCHES_S = 1
TAIL_BYTES = 2_000


def supervise(
    command: list[str],
    environment: dict[str, str],
    workspace: Workspace,
    job: Job,
    deadline: float,
    follow: Callable[[], None],
) -> Ending:
    """The deadline is on the clock of time.monotonic."""
    output = workspace.folder / OUTPUT_FILE
    with (
        output.open("wb") as sink,
        subprocess.Popen(
            command,
            cwd=workspace.root,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=sink,
            stderr=sink,
            start_new_session=True,
        ) as process,
    ):
        watch = _Watch(process, workspace.folder, job, deadline)
        try:
            limit = watch.until_end(follow)
        finally:
            watch.kill_all()
    follow()
    with output.open("rb") as written:
        written.seek(max(output.stat().st_size - TAIL_BYTES, 0))
        tail = written.read(TAIL_BYTES).decode(errors="replace").strip()
    return Ending(process.returncode, limit, tail if output.stat().st_size <= TAIL_BYTES else f"...{tail}")


class _Watch:
    def __init__(self, process: "subprocess.Popen[bytes]", folder: Path, job: Job, deadline: float):
        self._process, self._job, self._deadline = process, job, deadline
        self._output, self._progress = folder / OUTPUT_FILE, folder / MESSAGES_FILE
        # Remembered, since a child whose parent has ended is no longer in the tree.
        self._family = {psutil.Process(process.pid)}
        self._progress_bytes, self._progress_time = 0, time.monotonic()

    def until_end(self, follow: Callable[[], None]) -> str:
        started = next_search = time.monotonic()
        while True:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(POLL_S)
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
        now, stall_s, memory_mb = time.monotonic(), self._job.test_time_limit_s, self._job.memory_limit_mb
        if (size := self._progress.stat().st_size) != self._progress_bytes:
            self._progress_bytes, self._progress_time = size, now
        passed = {
            JOB_LIMIT: now > self._deadline,
            f"the time limit of {stall_s} s": now - self._progress_time > stall_s,
            f"the limit of {MAX_PROCESSES} processes": len(self._family) > MAX_PROCESSES,
            f"the memory limit of {memory_mb} MB": self._memory() > memory_mb * MB,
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
