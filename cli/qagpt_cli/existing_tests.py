"""The job that runs a user's own folder of tests."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from qagpt.coverage import covered_by
from qagpt.documents.kinds import Files
from qagpt.errors import InputError
from qagpt.execution.job import Job, JobResult
from qagpt.execution.workspace import is_wanted
from qagpt.results import Report, run_verdict
from qagpt.runtime.secrets import given_variables
from qagpt.target import AllowList, Target, origin

PROJECT_FILES = (
    "pytest.ini",
    "pytest.toml",
    "pyproject.toml",
    "tox.ini",
    "setup.cfg",
    "setup.py",
    "conftest.py",
)
USAGE_ERROR = re.compile(r"pytest ended with exit code 4 before it ran a test\. (.*)")
# No Lambda bounds a local job. Each test still has its own limit.
TIME_LIMIT_S = 24 * 60 * 60


def target_for(base_url: str, api_url: str, allowed: list[str], python: str) -> Target:
    urls = list(filter(None, [base_url, api_url, *allowed]))
    for url in urls:
        if not origin(url):
            raise InputError(f"{url} is not a web address.", "Write it like http://127.0.0.1:8000.")
    if python and not shutil.which(python):
        raise InputError(
            "there is no such program.", "Give --python the path of an interpreter.", file=python
        )
    return Target(
        base_url=base_url, api_url=api_url, python=python, allowed=AllowList(urls=urls, loopback=True)
    )


def job_for(tests: Path, repo: Path | None, target: Target) -> Job:
    if not tests.exists():
        raise InputError("there is no such folder.", "Name a folder of pytest tests.", file=str(tests))
    if repo and not repo.is_dir():
        raise InputError("there is no such folder.", "Give --repo the repository's root.", file=str(repo))
    tests = tests.resolve()
    folder = tests if tests.is_dir() else tests.parent
    root = repo.resolve() if repo else _project_around(folder)
    files, place = ({}, folder.relative_to(root)) if folder.is_relative_to(root) else _placed_in(root, folder)
    return Job(
        files=files,
        node_ids=[(place / tests.relative_to(folder)).as_posix()],
        target=target.model_copy(update={"repo": str(root)}),
        variables=given_variables(),
        time_limit_s=TIME_LIMIT_S,
    )


def report_of(tests: Path, job: Job, result: JobResult, started_at: datetime) -> Report:
    return Report(
        req_id=tests.resolve().name,
        verdict=run_verdict(result.tests),
        started_at=started_at,
        base_url=job.target.base_url or job.target.api_url,
        requirements=covered_by(result.tests),
        **result.model_dump(include={"tests", "isolation", "metrics", "heal_rounds"}),
    )


def refuse_misuse(result: JobResult) -> None:
    """pytest is the judge of its own options."""
    for test in result.tests:
        if test.rca and (said := USAGE_ERROR.search(test.rca.notes)):
            raise InputError(
                f"pytest can't use what follows `--`: {said[1]}", "`pytest --help` lists its options."
            )


def named_variables(names: list[str]) -> dict[str, str]:
    for name in names:
        if name not in os.environ:
            problem = f"--env names {name.partition('=')[0]}, which is not set."
            raise InputError(problem, "Set it in the environment or in .env, and give --env its name alone.")
    return {name: os.environ[name] for name in names}


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        problem = f"this folder can't be made ({error.strerror})."
        raise InputError(problem, "Choose another path.", file=str(folder)) from None


def wanted_files(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if is_wanted(Path(parent, name))]
        yield from filter(is_wanted, (Path(parent, name) for name in names))


def text_files(folder: Path) -> Files:
    files = {}
    for path in wanted_files(folder):
        with suppress(UnicodeDecodeError):
            files[path.relative_to(folder).as_posix()] = path.read_bytes().decode()
    return files


def _project_around(folder: Path) -> Path:
    """The nearest project above the folder, short of the user's home, or else the folder alone."""
    for candidate in (folder, *folder.parents):
        if Path.home().is_relative_to(candidate):
            break
        markers = PROJECT_FILES if candidate != folder else PROJECT_FILES[:-1]
        if any((candidate / name).exists() for name in markers) and not (candidate / "__init__.py").exists():
            return candidate
    return folder


def _placed_in(root: Path, folder: Path) -> tuple[Files, Path]:
    """Tests from outside the repository go where they overwrite nothing."""
    files = text_files(folder)
    place = "qagpt_tests" if any((root / "tests" / name).exists() for name in files) else "tests"
    return {f"{place}/{name}": text for name, text in files.items()}, Path(place)
