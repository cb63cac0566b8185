"""Other versions of Python, and other programs, from conda-forge, installed on first use."""

import shutil
import subprocess

from filelock import FileLock

from examples.applications import CACHE


def conda_python(version):
    return _installed(CACHE.parent / "pythons" / version, f"python={version}", "pip") / "python"


def conda_program(name, *helpers):
    """The helpers lie beside it."""
    return _installed(CACHE.parent / "programs" / name, name, *helpers) / name


def _installed(folder, *packages):
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.parent / f"{folder.name}.lock"):
        if not (folder / "ready").exists():
            assert shutil.which("micromamba"), f"These tests need micromamba, to install {packages[0]}."
            create = ["micromamba", "create", "--quiet", "--yes", "--prefix", folder]
            subprocess.run([*create, "--channel", "conda-forge", *packages], check=True)
            (folder / "ready").touch()
    return folder / "bin"
