"""What a test's assertions look at and look for. Faults are aimed by it."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from types import FrameType
from typing import Any

from .statements import called_name

PARTS = {
    **dict.fromkeys(("status_code", "status", "code", "getcode", "ok", "to_be_ok", "not_to_be_ok"), "status"),
    **dict.fromkeys(
        ("is_success", "is_error", "is_redirect", "is_client_error", "is_server_error"), "status"
    ),
    **dict.fromkeys(("headers", "getheader", "cookies", "content_type", "mimetype", "location"), "headers"),
    **dict.fromkeys(("json", "text", "content", "body", "data", "read", "get_json", "get_data"), "body"),
    **dict.fromkeys(("iter_lines", "iter_bytes", "iter_content"), "body"),
}
SCALARS = (str, bytes, int, float, type(None))
MAX_VALUES = 200


@dataclass
class Expectation:
    # Which of an HTTP reply's status, headers and body are read.
    parts: set[str] = field(default_factory=set)
    # Attribute names, and every string that is written or referred to.
    words: set[str] = field(default_factory=set)
    # The strings that are used as subscripts.
    keys: set[str] = field(default_factory=set)
    # What must be absent: each expression, with the value that it had in the clean run.
    unwanted: list[tuple[ast.expr, Any]] = field(default_factory=list)

    def add(self, other: Expectation) -> None:
        self.parts |= other.parts
        self.words |= other.words
        self.keys |= other.keys
        self.unwanted += other.unwanted[: MAX_VALUES - len(self.unwanted)]

    def unwanted_now(self, frame: FrameType | None) -> list[Any]:
        """An id that must be absent is new in each run, so it is looked up again."""
        return [next(_value_of(node, frame), earlier) for node, earlier in self.unwanted]


def expectation_of(expressions: list[ast.expr], frame: FrameType, *, arguments: bool = True) -> Expectation:
    """Without `arguments`, what is passed to a call is left out: a request is not an expectation."""
    found = Expectation()
    for expression in expressions:
        found.parts.update(_parts(expression, arguments))
        for node in _nodes(expression, arguments):
            found.words.update(islice(_words(node, frame), MAX_VALUES))
            if isinstance(node, ast.Subscript) and isinstance(getattr(node.slice, "value", None), str):
                found.keys.add(ast.literal_eval(node.slice))
        for node in _unwanted(expression, negated=False):
            found.unwanted += [(node, value) for value in _value_of(node, frame)]
    return found


def _children(node: ast.AST, arguments: bool) -> list[ast.AST]:
    return [node.func] if isinstance(node, ast.Call) and not arguments else list(ast.iter_child_nodes(node))


def _nodes(node: ast.AST, arguments: bool) -> Iterator[ast.AST]:
    yield node
    for child in _children(node, arguments):
        yield from _nodes(child, arguments)


def _parts(node: ast.AST, arguments: bool) -> Iterator[str]:
    if isinstance(node, ast.Attribute) and node.attr in PARTS:
        # In `reply.json().status` the reply's body is read, not its status.
        yield next(_parts(node.value, arguments=False), PARTS[node.attr])
        return
    children = _children(node, arguments)
    if isinstance(node, ast.Call) and called_name(node).startswith("assert"):
        children = [*node.args[:2], *(keyword for keyword in node.keywords if keyword.arg != "msg")]
    for child in children:
        yield from _parts(child, arguments)


def _words(node: ast.AST, frame: FrameType) -> Iterator[str]:
    if isinstance(node, ast.Attribute):
        yield node.attr
    elif isinstance(node, (ast.Constant, ast.JoinedStr)) or _is_given(node, frame):
        for value in _value_of(node, frame):
            yield from _strings(value, depth=6)


def _is_given(node: ast.AST, frame: FrameType) -> bool:
    """A parameter, a constant or a plain value, as opposed to the reply that is being examined."""
    if not isinstance(node, ast.Name):
        return False
    code, variables = frame.f_code, frame.f_locals
    is_parameter = node.id in code.co_varnames[: code.co_argcount] and code.co_name.startswith("test")
    is_plain = isinstance(variables.get(node.id), SCALARS)
    return is_parameter or is_plain or node.id.startswith(("expect", "want", "payload"))


def _strings(value: Any, depth: int) -> Iterator[str]:
    if isinstance(value, (str, bytes)):
        # A subclass of str may be unhashable.
        yield str.__str__(value) if isinstance(value, str) else value.decode(errors="replace")
    elif isinstance(value, (dict, list, tuple, set)) and depth:
        for member in value.items() if isinstance(value, dict) else value:
            yield from _strings(member, depth - 1)


def _unwanted(node: ast.AST, negated: bool) -> Iterator[ast.expr]:
    if isinstance(node, ast.Compare):
        operator = node.ops[0]
        if isinstance(operator, ast.In if negated else ast.NotIn):
            choices = getattr(node.comparators[0], "elts", None)
            yield choices[0] if choices else node.left
        elif isinstance(operator, (ast.Eq, ast.Is) if negated else (ast.NotEq, ast.IsNot)):
            yield node.comparators[0]
    elif isinstance(node, ast.Call) and node.args and called_name(node) in ("assertNotIn", "assertNotEqual"):
        yield node.args[0 if called_name(node) == "assertNotIn" else -1]
    negates = isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not)
    for child in ast.iter_child_nodes(node):
        yield from _unwanted(child, negated != negates)


def _value_of(node: Any, frame: FrameType | None) -> Iterator[Any]:
    """The expression's value, unless finding it out would call something."""
    calls = {called_name(part) for part in ast.walk(node) if isinstance(part, (ast.Call, ast.Await))}
    if frame is not None and calls <= {"str", "json", "lower", "encode"}:
        with suppress(Exception):
            yield eval(compile(ast.Expression(node), "<proof>", "eval"), frame.f_globals, frame.f_locals)
