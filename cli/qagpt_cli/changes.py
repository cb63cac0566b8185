"""What git says has changed among a user's tests."""

import subprocess
from pathlib import Path, PurePosixPath

from qagpt.errors import InputError
from qagpt.execution.affected import affected_tests
from qagpt.execution.job import Job
from qagpt_cli.existing_tests import wanted_files

FETCH = (
    "Name a branch or a commit, and fetch the history: `fetch-depth: 0` on GitHub, `GIT_DEPTH: 0` on GitLab."
)


def tests_changed_since(ref: str, job: Job) -> list[str]:
    """Since this branch left `ref`, whether committed or not."""
    if job.files:
        raise InputError("--changed-since needs tests that lie in their repository.", "Leave out --repo.")
    if not ref.strip():
        raise InputError("--changed-since is empty.", "Name a branch or a commit, such as origin/main.")
    root = Path(job.target.repo)
    _git(root, "rev-parse", "--git-dir", remedy="Run it on a checkout of the repository.")
    base = _git(root, "merge-base", "--end-of-options", ref, "HEAD", remedy=FETCH).decode().strip()
    known = _paths(_git(root, "ls-tree", "-r", "-z", "--name-only", base))
    edited = _paths(_git(root, "diff", "-z", "--name-only", "--no-renames", "--relative", base, "--"))
    files = _files_around(root, job.node_ids[0])
    now = {file: (root / file).read_bytes() for file in files if file.endswith(".py")}
    before = {
        file: _git(root, "cat-file", "blob", f"{base}:./{file}") if file in edited else source
        for file, source in now.items()
        if file in known
    }
    # A plugin may collect tests from a file that isn't Python.
    whole = [file for file in files if file not in known or (file in edited and file not in now)]
    return [*whole, *affected_tests(now, before)]


def _files_around(root: Path, tests: str) -> list[str]:
    folder = PurePosixPath(tests) if (root / tests).is_dir() else PurePosixPath(tests).parent
    above = [root / parent / "conftest.py" for parent in folder.parents]
    return [
        path.relative_to(root).as_posix() for path in [*wanted_files(root / folder), *above] if path.exists()
    ]


def _paths(listing: bytes) -> set[str]:
    return set(listing.decode(errors="surrogateescape").split("\0"))


def _git(folder: Path, *arguments: str, remedy: str = "") -> bytes:
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, check=False)
    except FileNotFoundError:
        raise InputError("--changed-since needs git.", "Install it, and put it on PATH.") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: ")
        problem = f"--changed-since can't tell what changed ({said or 'the two share no commit'})."
        raise InputError(problem, remedy, file=str(folder))
    return done.stdout
