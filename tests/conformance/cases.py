"""The small failing inputs in ../shared/cases, each with the server that it came with."""

import json
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from tests.support.command import qagpt

CASES = Path(__file__).parents[3] / "shared" / "cases"


@contextmanager
def served(folder=CASES):
    """The URL of the folder's server.py."""
    with subprocess.Popen([sys.executable, "server.py"], cwd=folder, stdout=subprocess.PIPE) as server:
        try:
            yield server.stdout.readline().decode().strip()
        finally:
            server.kill()


def report_of(*arguments, url, out):
    """Runs a command, and gives its verdict.report.json."""
    done = qagpt(*arguments, "--base-url", url, "--out", out, cwd=out)
    report = out / "verdict.report.json"
    assert report.exists(), done.stdout + done.stderr
    return json.loads(report.read_text(encoding="utf-8"))
