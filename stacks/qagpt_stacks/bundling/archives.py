"""Zips whose bytes depend on their content alone, so that an unchanged layer is not deployed again."""

import os
import stat
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from uv import find_uv_bin

UNIX = 3


def add_to_zip(archive: Path, folder: Path, names: Iterable[str]) -> None:
    with ZipFile(archive, "a") as zipped:
        for name in sorted(names):
            entry = ZipInfo(name)
            # Given here, since Windows has no mode to copy.
            mode = 0o755 if "/bin/" in name else 0o644
            entry.create_system, entry.external_attr = UNIX, (stat.S_IFREG | mode) << 16
            zipped.writestr(entry, (folder / name).read_bytes(), ZIP_DEFLATED)


def names_in_zip(archive: Path) -> set[str]:
    with ZipFile(archive) as zipped:
        return set(zipped.namelist())


def names_in(folder: Path) -> set[str]:
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def interpreter_for(version: str) -> str | None:
    """A Python of that version on this machine, since no other can compile for it."""
    if version == f"{sys.version_info.major}.{sys.version_info.minor}":
        return sys.executable
    command = [find_uv_bin(), "python", "find", "--no-project", "--no-python-downloads", f"cpython@{version}"]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False).stdout.strip() or None


def compile_layer(folder: Path, interpreter: str) -> None:
    """Lambda can't write bytecode beside a layer, so it would compile everything at each cold start."""
    options = ["-qq", "--invalidation-mode=unchecked-hash", "-s", str(folder), "-p", "/opt", str(folder)]
    # Bytecode's bytes depend on which strings its compiler has already interned, so each gets a new one.
    # A library may hold a file that doesn't compile, such as a template.
    subprocess.run(
        [interpreter, "-S", "-m", "compileall", *options],
        env=os.environ | {"PYTHONHASHSEED": "0"},
        check=False,
    )
