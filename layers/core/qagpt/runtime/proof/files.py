"""Faults in a file that the code under test wrote, and that the test reads back."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from ..attempt import current
from .aims import Aim
from .bodies import alterations
from .peeking import is_peeking
from .timeline import Fault, Timeline
from .wrongs import Change

READING_CALLS = {"open", "read", "read_text", "read_bytes", "readlines", "load"}
MAX_BYTES = 1_000_000


@cache
def watch_writes() -> None:
    sys.addaudithook(_note)


def _note(event: str, arguments: tuple[Any, ...]) -> None:
    is_write = event == "os.rename" or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR))
    if is_write and (timeline := current().timeline) and not is_peeking():
        path = arguments[event == "os.rename"]
        if isinstance(path, (str, os.PathLike)) and "__pycache__" not in str(path):
            timeline.step.written.add(str(Path(path).absolute()))


def contents_of(paths: set[str]) -> dict[Path, bytes]:
    files = [path for path in map(Path, sorted(paths)) if path.is_file() and path.stat().st_size < MAX_BYTES]
    return {path: path.read_bytes() for path in files}


@dataclass
class FileFault(Fault):
    """Strikes once the step has written its files, and puts them back when the test is over."""

    description: str
    aim: Aim
    alteration: Change[bytes]

    @contextmanager
    def installed(self, timeline: Timeline) -> Iterator[None]:
        self._altered: dict[Path, tuple[bytes, bytes]] = {}
        try:
            yield
        finally:
            for path, (old, new) in self._altered.items():
                with suppress(OSError):
                    if path.read_bytes() == new:
                        path.write_bytes(old)

    def on_step(self, timeline: Timeline) -> None:
        if len(timeline.steps) > 1 and timeline.steps[-2].statement is self.aim.step.statement:
            expected = self.aim.expectation.now(timeline.frame)
            for path, old in contents_of(timeline.steps[-2].written).items():
                if (new := self.alteration.apply(old, expected)) != old:
                    self.delivered, self._altered[path] = True, (old, new)
                    path.write_bytes(new)


def file_faults(aim: Aim) -> list[Fault]:
    found = list(aim.step.contents.items())[:1]
    return [
        FileFault(f"the file {path.name}: {each.description}", aim, each)
        for path, content in found
        for each in alterations(content, aim.expectation, aim.expectation.claims_about())
        if not each.is_fallback
    ]
