"""The temporary folder in which a job's tests run."""

import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path
from urllib.request import urlopen

from qagpt.documents.kinds import Files
from qagpt.errors import InputError
from qagpt.execution.job import Job
from qagpt.files import write_binary_files, write_files

PUSHED_PACKAGES = ".qagpt-site-packages"
NOT_COPIED = (".git", ".hg", ".qagpt", ".tox", ".nox", "node_modules", "__pycache__", ".*_cache")
SECRET_FILES = (".env", ".envrc", ".env.local", ".env.*.local", ".env.prod*")
DOWNLOAD_TIMEOUT_S = 60


class Workspace:
    def __init__(self, folder: Path, original: Path | None) -> None:
        self.folder, self.original = folder, original
        # The copy of the repository, which is the tests' working directory.
        self.root = folder / "copy" / (original.name if original else "project")
        self.plugins = folder / "plugins"
        self.memory = folder / "memory"
        self.home = folder / "home"
        self.temporary = folder / "tmp"
        # What was left out of the copy because it may hold secrets.
        self.withheld: list[Path] = []
        for part in (self.root, self.plugins, self.memory, self.home, self.temporary):
            part.mkdir(parents=True)
        # Stops pytest from looking further up for a configuration.
        (folder / "pytest.ini").write_text("[pytest]\n", encoding="utf-8")

    def holds(self, name: str) -> bool:
        """Names come back from the tests, and a link may lead anywhere."""
        path = self.root / name
        return path.is_file() and path.resolve().is_relative_to(self.root)

    def read(self, name: str) -> str:
        return (self.root / name).read_text(encoding="utf-8", errors="replace")


@contextmanager
def workspace_for(job: Job) -> Iterator[Workspace]:
    with tempfile.TemporaryDirectory(prefix="qagpt-", ignore_cleanup_errors=True) as name:
        original = Path(job.target.repo).resolve() if job.target.repo and not job.source_url else None
        yield Workspace(Path(name).resolve(), original)


def fill(workspace: Workspace, job: Job) -> None:
    if job.source_url:
        _download(job.source_url, workspace)
    elif workspace.original:
        _copy(workspace.original, workspace)
    for name in filter(workspace.holds, job.replaces):
        (workspace.root / name).unlink()
    _add(job.files, workspace)
    write_binary_files(workspace.root, job.binary_files)
    write_files(workspace.memory, job.memory)


def is_secret_file(name: str) -> bool:
    return any(fnmatch(name, pattern) for pattern in SECRET_FILES)


def _copy(original: Path, workspace: Workspace) -> None:
    def left_out(parent: str, names: list[str]) -> list[str]:
        paths = [Path(parent, name) for name in names]
        workspace.withheld += [path for path in paths if _is_private(path)]
        return [path.name for path in paths if path == workspace.folder or not is_wanted(path)]

    try:
        shutil.copytree(original, workspace.root, symlinks=True, ignore=left_out, dirs_exist_ok=True)
    except OSError as error:
        problem = f"the repository can't be copied ({error})."
        raise InputError(problem, "Check the path and its permissions.", file=str(original)) from None


def _is_private(path: Path) -> bool:
    """Git's configuration may hold a token, and a run's state holds its review links."""
    return path.name in (".git", ".qagpt") or (is_secret_file(path.name) and path.is_file())


def is_wanted(path: Path) -> bool:
    if is_secret_file(path.name) or any(fnmatch(path.name, pattern) for pattern in NOT_COPIED):
        return False
    if path.is_dir():
        return not (path / "pyvenv.cfg").exists() and not (path / "conda-meta").exists()
    return path.is_file()


def _download(url: str, workspace: Workspace) -> None:
    try:
        with urlopen(url, timeout=DOWNLOAD_TIMEOUT_S) as response, tempfile.TemporaryFile() as file:
            shutil.copyfileobj(response, file)
            with zipfile.ZipFile(file) as archive:
                names = [name for name in archive.namelist() if not is_secret_file(Path(name).name)]
                archive.extractall(workspace.root, names)
    except (OSError, zipfile.BadZipFile) as error:
        problem = f"The pushed source can't be fetched ({error})."
        raise InputError(problem, "Push it again with `qagpt context push`.") from None


def _add(files: Files, workspace: Workspace) -> None:
    existing = {name for name in files if (workspace.root / name).exists()}
    for name in sorted(existing):
        if not workspace.holds(name) or workspace.read(name).splitlines() != files[name].splitlines():
            problem = "the repository already has a different file here, and it is never overwritten."
            raise InputError(problem, "Give the test file another path.", file=name)
    write_files(workspace.root, {name: text for name, text in files.items() if name not in existing})
