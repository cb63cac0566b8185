"""Finds out what an expression of a running test stands for, where that changes nothing."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from types import CodeType, FrameType
from typing import Any

from ..assertions import last_name

UNKNOWN: Any = object()
HARMLESS = {"str", "int", "float", "len", "json", "lower", "upper", "strip", "encode", "decode", "approx"}
# These would use up an iterator, wait, or assign.
HARMFUL = (ast.Await, ast.comprehension, ast.NamedExpr, ast.Starred, ast.Yield, ast.Compare)
MAX_STRINGS = 200

_under_way: list[None] = []


def is_peeking() -> bool:
    """A property may reach the page or a mutant, and that is not the test's doing."""
    return bool(_under_way)


def peek(node: ast.expr, frame: FrameType | None) -> Any:
    code = _compiled(node)
    if frame is None or code is None:
        return UNKNOWN
    _under_way.append(None)
    try:
        with suppress(Exception):
            return eval(code, frame.f_globals, frame.f_locals)
        return UNKNOWN
    finally:
        _under_way.pop()


@cache
def _compiled(node: ast.expr) -> CodeType | None:
    for part in ast.walk(node):
        if isinstance(part, HARMFUL) or (isinstance(part, ast.Call) and last_name(part) not in HARMLESS):
            return None
    with suppress(SyntaxError, ValueError):
        return compile(ast.unparse(node), "<proof>", "eval")
    return None


def strings_in(value: Any, *, keys: bool = True, depth: int = 6) -> Iterator[str]:
    if isinstance(value, (str, bytes)):
        # A subclass of str may be unhashable.
        yield str.__str__(value) if isinstance(value, str) else value.decode(errors="replace")
    elif isinstance(value, (dict, list, tuple, set, frozenset)) and depth:
        members = (value.items() if keys else value.values()) if isinstance(value, dict) else value
        for member, _ in zip(members, range(MAX_STRINGS)):
            yield from strings_in(member, keys=keys, depth=depth - 1)
