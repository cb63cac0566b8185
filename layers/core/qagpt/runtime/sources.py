"""Whose code a file holds: the tests', the repository's, or a library's."""

from __future__ import annotations

import sys
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from types import CodeType, FrameType
from typing import Literal

from .order import ORDER

Side = Literal["test", "source", "library"]
# A function, and the line that it has reached.
Place = tuple[CodeType, int]

TEST_FOLDERS = {"test", "tests", "e2e", "qagpt_tests"}
LIBRARY_FOLDERS = {"site-packages", "dist-packages", ".qagpt-site-packages"}

# Files that pytest collected tests from, whatever their names.
collected: set[Path] = set()
# The callers of a coroutine, which are no longer on the stack when it runs.
awaited_by: ContextVar[tuple[Place, ...]] = ContextVar("awaited_by", default=())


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


def callers() -> tuple[Place, ...]:
    """The user's own code that led here, the innermost first."""
    places = []
    frame: FrameType | None = sys._getframe()
    while frame:
        if side_of(frame.f_code.co_filename) != "library":
            places.append((frame.f_code, frame.f_lineno))
        frame = frame.f_back
    return (*places, *awaited_by.get())
