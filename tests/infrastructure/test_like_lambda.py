"""The bundles on Lambda's own Python, as an ordinary user who can write only to /tmp."""

import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path
from zipfile import ZipFile

import pytest

from qagpt.execution.job import Job
from qagpt.target import AllowList, Target
from qagpt_lambdas.catalogue import MODULES
from tests.infrastructure.equipment.cdk import THIS_MACHINE, synthesise
from tests.support.interpreters import conda_python
from tests.support.site import serve_site

LAMBDA_PYTHON = "3.13"
ORDINARY_USER = ("setpriv", "--reuid=993", "--regid=990", "--clear-groups")
SYSTEM = ("/usr", "/bin", "/lib", "/lib64", "/etc")
INVOKES = """
import json, os, sys, psutil
from qagpt_lambdas.runner import handler
result = handler(json.load(sys.stdin), None)
others = [process.cmdline() for process in psutil.process_iter() if process.uids().real == os.getuid()]
print(json.dumps({"tests": result["tests"], "files": os.listdir("/tmp"), "processes": len(others) - 1}))
"""
UNTIDY_TEST = """
import os, subprocess, httpx

def test_untidy():
    leave = "mkdir -p /tmp/left/locked; echo secret > /tmp/left/locked/file; chmod 0 /tmp/left/locked"
    subprocess.run(["sh", "-c", leave + "; setsid sleep 600 >/dev/null 2>&1 &"], check=True)
    assert httpx.get(os.environ["BASE_URL"]).text.count("Welcome") == 1
"""
BROWSER_TEST = """
from playwright.sync_api import expect

def test_page(page):
    page.goto("/")
    expect(page.get_by_role("heading")).to_have_text("Welcome")
"""


@pytest.fixture(scope="module")
def language():
    """What Lambda has in /var/lang."""
    return conda_python(LAMBDA_PYTHON).parents[1]


@pytest.fixture(scope="module")
def deployed(tmp_path_factory, language):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(language / "bin"), prepend=os.pathsep)
        settings = THIS_MACHINE | {"python": LAMBDA_PYTHON, "LLM_PROVIDER": "bedrock"}
        return synthesise(tmp_path_factory.mktemp("lambda"), **settings)


@pytest.fixture(scope="module")
def unzipped(tmp_path_factory):
    folders = {}

    def unzip(archives):
        if (key := tuple(archives)) not in folders:
            folder = folders[key] = tmp_path_factory.mktemp("zips")
            folder.chmod(0o755)
            for archive in archives:
                with ZipFile(archive) as zipped:
                    for member in zipped.infolist():
                        Path(zipped.extract(member, folder)).chmod(member.external_attr >> 16)
        return folders[key]

    return unzip


@pytest.fixture(scope="module")
def job():
    with serve_site() as site:
        site.pages["/"] = "<h1>Welcome</h1>"
        target = Target(base_url=site.url, allowed=AllowList(loopback=True))
        yield lambda test: {
            "job": Job(files={"tests/test_it.py": test}, target=target).model_dump(mode="json")
        }


def on_lambda(language, task, opt, code, event=None, **environment):
    mounts = {folder: folder for folder in SYSTEM if Path(folder).exists()}
    mounts |= {"/var/lang": language, "/var/task": task, "/opt": opt}
    command = [
        shutil.which("bwrap"),
        "--die-with-parent",
        "--unshare-pid",
        "--cap-add",
        "ALL",
        "--dir",
        "/var",
    ]
    command += [word for place, folder in mounts.items() for word in ("--ro-bind", folder, place)]
    command += ["--proc", "/proc", "--dev", "/dev", "--remount-ro", "/dev"]
    command += ["--perms", "1777", "--tmpfs", "/tmp", "--remount-ro", "/", "--chdir", "/var/task"]
    variables = {"PATH": "/var/lang/bin:/usr/bin:/bin", "PYTHONPATH": "/var/task:/opt/python", **environment}
    done = subprocess.run(
        [*command, *ORDINARY_USER, "/var/lang/bin/python", "-c", code],
        env=variables | {"AWS_EC2_METADATA_DISABLED": "true"},
        input=json.dumps(event),
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def zipped(function, unzipped):
    handlers, *layers = function.archives
    return unzipped([handlers]), unzipped(layers)


@pytest.mark.parametrize("name", MODULES)
def test_each_handler_loads_from_bytecode_that_fits_its_python(deployed, language, unzipped, name):
    loads = (
        f"import json, os, {MODULES[name]}, qagpt.errors, pydantic;"
        "print(json.dumps([os.path.exists(each.__cached__) for each in (qagpt.errors, pydantic)]))"
    )

    assert on_lambda(language, *zipped(deployed.functions[name], unzipped), loads) == [True, True]


def test_the_zipped_runner_runs_a_test_and_leaves_nothing_for_the_next_job(deployed, language, unzipped, job):
    runner = deployed.functions["runner"]

    after = on_lambda(language, *zipped(runner, unzipped), INVOKES, job(UNTIDY_TEST), **runner.environment)

    assert [test["verdict"] for test in after["tests"]] == ["pass"], after["tests"]
    assert (after["files"], after["processes"]) == ([], 0)


def test_the_browser_runner_made_by_its_dockerfiles_steps_proves_a_page(
    with_everything, language, job, tmp_path
):
    (dockerfile,) = with_everything.folder.glob("asset.*/Dockerfile")
    steps, context = dockerfile.read_text(encoding="utf-8"), dockerfile.parent
    packages = re.search(r"--no-install-recommends (.+?) \\", steps)[1].split()
    if subprocess.run(["dpkg", "--status", *packages], capture_output=True).returncode:
        subprocess.run(["apt-get", "update", "-qq"], check=True)
        subprocess.run(["apt-get", "install", "-qq", "--no-install-recommends", *packages], check=True)
    install = shlex.split(re.search(r"RUN (pip install .+)", steps)[1].replace("/build/", ""))
    opt, task = tmp_path / "opt", shutil.copytree(context / "code", tmp_path / "task")
    python = language / "bin/python"
    subprocess.run([python, "-m", *install, "--quiet", "--target", opt / "python"], cwd=context, check=True)
    build = re.search(r"RUN (python -m compileall .+)", steps)[1]
    subprocess.run(build, shell=True, cwd=task, env={"PATH": f"{python.parent}:/usr/bin"}, check=True)
    variables = dict(re.findall(r"^ENV (\w+)=(\S+)", steps, re.MULTILINE))

    after = on_lambda(language, task, opt, INVOKES, job(BROWSER_TEST), **variables)

    (test,) = after["tests"]
    assert (test["verdict"], test["proof"]) == ("pass", "proven"), test
    assert (after["files"], after["processes"]) == ([], 0)
