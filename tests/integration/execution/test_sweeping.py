"""A warm runner keeps nothing of a job, and a local one touches nothing else."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import qagpt_lambdas
from qagpt.execution.job import Job
from tests.support.pipeline import ROOT

UNTIDY = """
import subprocess

def test_untidy():
    leave = "mkdir -p /tmp/left/locked; echo secret > /tmp/left/locked/file; chmod 0 /tmp/left/locked"
    subprocess.run(["sh", "-c", leave + "; setsid sleep 600 >/dev/null 2>&1 &"], check=True)
"""
INVOKES = """
import json, os, shutil, subprocess, sys, psutil
shutil.which = lambda *_, **__: None  # Lambda has no bubblewrap, which would clean up by itself.
from qagpt_lambdas.runner import handler
open("/tmp/earlier", "w").close()
earlier = subprocess.Popen(["tail", "-f", "/dev/null"])
[test] = handler(json.load(sys.stdin), None)["tests"]
names = {process.name() for process in psutil.process_iter() if process.status() != "zombie"}
print(json.dumps([test["verdict"], os.listdir("/tmp"), sorted(names & {"sleep", "tail"})]))
"""


def after_an_untidy_job(*, is_deployed):
    """On a read-only machine of its own, which has only the system and this project."""
    shown = ["/usr", "/bin", "/lib", "/lib64", "/etc", sys.base_prefix, sys.prefix, ROOT]
    command = ["bwrap", "--die-with-parent", "--unshare-pid", "--proc", "/proc", "--dev", "/dev"]
    command += [word for folder in shown for word in ("--ro-bind-try", folder, folder)]
    place = "/var/task/qagpt_lambdas" if is_deployed else "/var/task/other"
    command += ["--ro-bind", Path(qagpt_lambdas.__file__).parent, place, "--chdir", "/var/task"]
    command += ["--tmpfs", "/tmp", "--remount-ro", "/", sys.executable, "-c", INVOKES]
    event = {"job": Job(files={"test_it.py": UNTIDY}, prove=False).model_dump(mode="json")}
    done = subprocess.run(
        command, env={"PATH": "/usr/bin:/bin"}, input=json.dumps(event), capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.skipif(sys.platform != "linux", reason="Lambda is Linux.")
def test_only_a_deployed_runner_ends_every_process_and_removes_every_file():
    assert after_an_untidy_job(is_deployed=True) == ["pass", [], []]

    verdict, files, processes = after_an_untidy_job(is_deployed=False)
    assert (verdict, "earlier" in files, "tail" in processes) == ("pass", True, True)
