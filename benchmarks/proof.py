"""How many sound tests proof proves, and how many hollow ones it is fooled by.

Arguments pick sets from proof_cases/: unit, api, ui and styles. An argument may also be another folder,
laid out as proof_cases/styles is: tests/, the code that they import, and perhaps a server.py that prints its
address. A test is labelled by the word "sound" or "hollow" in its own name, else in its class's or file's.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

from examples import applications
from qagpt.execution.job import Job, JobResult
from qagpt.execution.runner import run_job
from qagpt.results import CaseResult
from qagpt.target import AllowList, Target
from qagpt_cli import existing_tests

CASES = Path(__file__).with_name("proof_cases")
LIBRARIES = ("itsdangerous", "jmespath", "slugify", "tenacity")


def prove(kind: str, **target: str) -> JobResult:
    files = {f"tests/test_{kind}.py": (CASES / f"{kind}.py").read_text(encoding="utf-8")}
    variables = {"PASSWORD": applications.PASSWORD}
    allowed = AllowList(loopback=True)
    return run_job(
        Job(files=files, target=Target(allowed=allowed, **target), variables=variables, prove=True)
    )


def unit() -> JobResult:
    with tempfile.TemporaryDirectory() as repo:
        for name in LIBRARIES:
            shutil.copytree(import_module(name).__path__[0], Path(repo, "src", name))
        return prove("unit", repo=repo)


def api() -> JobResult:
    with applications.kinto() as kinto, applications.httpbin() as httpbin:
        return prove("api", base_url=kinto, api_url=httpbin)


def ui() -> JobResult:
    with applications.django() as django:
        return prove("ui", base_url=django)


def styles() -> JobResult:
    return folder(CASES / "styles")


def folder(path: Path) -> JobResult:
    with _serving(path / "server.py") as url:
        target = Target(allowed=AllowList(loopback=True), base_url=url)
        job = existing_tests.job_for(path / "tests", path, target)
        job.prove = True
        return run_job(job)


@contextmanager
def _serving(script: Path) -> Iterator[str]:
    if not script.exists():
        yield ""
        return
    with subprocess.Popen([sys.executable, "-u", script], stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


def label_of(test: CaseResult) -> str:
    names = reversed(test.node_id.partition("[")[0].lower().split("::"))
    return next((found[0] for name in names if (found := re.search("sound|hollow", name))), "")


def misjudged(result: JobResult) -> list[str]:
    wanted = {"sound": "proven", "hollow": "unproven"}
    return [
        f"{test.node_id}: {test.verdict}, {test.proof}. {test.rca.notes if test.rca else test.proof_note}"
        + "".join(f"\n    {fault.outcome}: {fault.description}" for fault in test.faults)
        for test in result.tests
        if test.proof != wanted.get(label_of(test), test.proof)
    ]


def report(kind: str, result: JobResult) -> None:
    sound = [test for test in result.tests if label_of(test) == "sound"]
    hollow = [test for test in result.tests if label_of(test) == "hollow"]
    proven = [test for test in result.tests if test.proof == "proven"]
    print(
        f"{kind}: {sum(test in proven for test in sound)} of {len(sound)} sound tests proven, "
        f"{sum(test in proven for test in hollow)} of {len(hollow)} hollow ones; "
        f"{sum(len(test.faults) for test in result.tests)} faults; "
        f"run {result.metrics['t_exec_ms'] / 1000:.1f} s, proof {result.metrics['t_proof_ms'] / 1000:.1f} s"
    )
    for line in misjudged(result):
        print(f"  {line}")


if __name__ == "__main__":
    sets = {run.__name__: run for run in (unit, api, ui, styles)}
    for name in sys.argv[1:] or sets:
        report(name, sets[name]() if name in sets else folder(Path(name).resolve()))
