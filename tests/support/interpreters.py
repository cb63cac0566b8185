"""Other versions of Python, from conda-forge, installed on first use."""

import shutil
import subprocess

from filelock import FileLock

from examples.applications import CACHE


def conda_python(version):
    folder = CACHE.parent / "pythons" / version
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.parent / f"{version}.lock"):
        if not (folder / "ready").exists():
            assert shutil.which("micromamba"), f"These tests need micromamba, to install Python {version}."
            create = ["micromamba", "create", "--quiet", "--yes", "--prefix", folder]
            subprocess.run([*create, "--channel", "conda-forge", f"python={version}", "pip"], check=True)
            (folder / "ready").touch()
    return folder / "bin" / "python"
