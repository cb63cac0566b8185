"""The step that a test is taking, in the words that its comment gives."""

from __future__ import annotations

import linecache
from dataclasses import dataclass

from .sources import callers
from .verbs import STEP_COMMENT

LONGEST_STATEMENT = 12


@dataclass(frozen=True)
class Statement:
    file: str
    line: int
    words: str


def step_here() -> Statement | None:
    for code, reached in reversed(callers()):
        for line in range(reached, max(code.co_firstlineno, reached - LONGEST_STATEMENT), -1):
            above = linecache.getline(code.co_filename, line - 1).strip()
            if above.startswith(STEP_COMMENT):
                return Statement(code.co_filename, line, above.removeprefix(STEP_COMMENT))
    return None
