"""The qagpt command, in a process of its own."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import httpx
import psutil

COMMAND = [sys.executable, "-m", "qagpt_cli"]
# What Windows lacks, and a code page that can't write most of Unicode.
LIKE_WINDOWS = """
import sys
import subprocess, pathlib, shutil, selectors, asyncio, psutil, filelock  # Each has its own Windows branch.
for name in ("fcntl", "grp", "pty", "pwd", "resource", "termios", "tty"):
    sys.modules[name] = None
from qagpt_cli.main import main
main()
"""
LEGACY_CODE_PAGE = {
    "PYTHONIOENCODING": "cp1252",
    "PYTHONUTF8": "0",
    "PYTHONCOERCECLOCALE": "0",
    "LC_ALL": "C",
}


def qagpt(*arguments, cwd, like_windows=False, stdin=b"", **environment):
    start = [sys.executable, "-c", LIKE_WINDOWS] if like_windows else COMMAND
    environment = os.environ | (LEGACY_CODE_PAGE if like_windows else {}) | environment
    done = subprocess.run(
        [*start, *map(str, arguments)], cwd=cwd, env=environment, input=stdin, capture_output=True
    )
    done.stdout, done.stderr = (output.decode(errors="replace") for output in (done.stdout, done.stderr))
    return done


def _hear_ctrl_c():
    """A shell's background job ignores it, and its children would too."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@contextmanager
def running(*arguments, cwd, like_windows=False, **environment):
    start = [sys.executable, "-c", LIKE_WINDOWS] if like_windows else COMMAND
    environment = os.environ | (LEGACY_CODE_PAGE if like_windows else {}) | environment
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "stdin": subprocess.DEVNULL}
    with psutil.Popen(
        [*start, *map(str, arguments)], cwd=cwd, env=environment, preexec_fn=_hear_ctrl_c, **output
    ) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                process.kill()


@contextmanager
def served(folder, port, **environment):
    """Ends with SIGKILL."""
    with running(
        "serve", "--port", port, "--data", "data", cwd=folder, like_windows=True, **environment
    ) as server:
        first_line = server.stdout.readline()
        assert first_line.startswith(b"QA-GPT is at"), first_line + server.stdout.read()
        headers = {"X-API-Key": (folder / "data/api-key").read_text(encoding="utf-8")}
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, timeout=120) as api:
            yield api
