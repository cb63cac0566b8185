"""Whose code a file holds: the tests', the repository's, or a library's."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import Literal

from .order import ORDER

Side = Literal["test", "source", "library"]

TEST_FOLDERS = {"test", "tests", "e2e", "qagpt_tests"}
LIBRARY_FOLDERS = {"site-packages", "dist-packages", ".qagpt-site-packages"}

# Files that pytest collected tests from, whatever their names.
collected: set[Path] = set()


@cache
def side_of(filename: str) -> Side:
    path = Path(filename)
    if not path.is_relative_to(ORDER.root):
        return "library"
    folders = set(path.relative_to(Path(ORDER.root).parent).parts[:-1])
    if folders & LIBRARY_FOLDERS:
        return "library"
    is_test = path in collected or path.name == "conftest.py" or path.name.startswith("test_")
    return "test" if is_test or folders & TEST_FOLDERS else "source"


def short_name(filename: str) -> str:
    path = Path(filename)
    inside = path.is_relative_to(ORDER.root)
    return path.relative_to(ORDER.root).as_posix() if inside else "/".join(path.parts[-2:])
