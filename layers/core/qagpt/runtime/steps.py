"""Which statement of a test a call belongs to, and the ticket's words for it."""

from __future__ import annotations

import ast
import linecache
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from .carried import FACADE, FOLDER
from .sources import Place, callers, side_of
from .verbs import STEP_COMMENT


@dataclass(frozen=True, eq=False)
class Statement:
    file: str
    node: ast.stmt
    # From the comment that generated code has above each step.
    words: str = ""

    @property
    def line(self) -> int:
        return self.node.lineno

    @property
    def code(self) -> str:
        return ast.unparse(self.node).partition("\n")[0]


def step_here() -> Statement | None:
    step = step_of(callers())
    return step if step and step.words else None


def step_of(places: Iterable[Place]) -> Statement | None:
    """The outermost of these statements that is a step of the ticket, or else the test's innermost."""
    own = own_statements(places)
    return next((one for one in reversed(own) if one.words), own[0] if own else None)


def own_statements(places: Iterable[Place]) -> list[Statement]:
    found = (statements_in(code.co_filename).get(line) for code, line in places if is_own(code.co_filename))
    return list(filter(None, found))


def is_own(filename: str) -> bool:
    return side_of(filename) == "test" and not is_support(filename)


@cache
def is_support(filename: str) -> bool:
    """Whether it is QA-GPT's code, which generated tests carry with them."""
    path = Path(filename)
    homes = [folder for folder in (path.parent, path.parent.parent) if (folder / f"{FACADE}.py").is_file()]
    return path.name == "http_support.py" or any(
        (FOLDER / path.relative_to(home)).is_file() for home in homes
    )


@cache
def statements_in(filename: str) -> dict[int, Statement]:
    """By line. A step of the ticket takes in the statements inside it."""
    lines = linecache.getlines(filename) if side_of(filename) == "test" else []
    try:
        module = ast.parse("".join(lines))
    except (SyntaxError, ValueError):
        return {}
    found: dict[int, Statement] = {}
    for node in ast.walk(module):
        if isinstance(node, ast.stmt) and not (node.lineno in found and found[node.lineno].words):
            above = lines[node.lineno - 2].strip() if node.lineno > 1 else ""
            words = above.removeprefix(STEP_COMMENT) if above.startswith(STEP_COMMENT) else ""
            span = range(node.lineno, (node.end_lineno or node.lineno) + 1)
            found.update(dict.fromkeys(span, Statement(filename, node, words)))
    return found
