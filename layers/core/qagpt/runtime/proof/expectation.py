"""What a test's assertions look at and look for. Faults are aimed by it."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field, fields, replace
from itertools import islice
from types import FrameType
from typing import Any

from .peeking import MAX_STRINGS, UNKNOWN, peek, strings_in
from .statements import called_name, names_in

_PARTS = {
    "status": "status_code status code getcode ok to_be_ok not_to_be_ok is_success is_error is_redirect "
    "is_client_error is_server_error",
    "headers": "headers getheader cookies get_cookie content_type mimetype location",
    "body": "json text content body data read get_json get_data iter_lines iter_bytes iter_content",
    "redirect": "history geturl",
}
PARTS = {name: part for part, names in _PARTS.items() for name in names.split()}
SENDING = {"request", "urlopen", "fetch", "get", "head", "post", "put", "patch", "delete"}
SCALARS = (str, bytes, int, float, type(None))
# Each expression, with the value that it had in the clean run.
Sought = dict[ast.expr, Any]


@dataclass
class Expectation:
    # What is stated, each with the part of an HTTP reply that it is stated of, if that shows.
    claims: set[tuple[str, str]] = field(default_factory=set)
    parts: set[str] = field(default_factory=set)
    # Attribute names, and every string that is written or referred to.
    words: set[str] = field(default_factory=set)
    numbers: set[int] = field(default_factory=set)
    calls: set[str] = field(default_factory=set)
    # The keys that are looked up, those that must be there, and the fields read from each item of a list.
    keys: set[str] = field(default_factory=set)
    members: set[str] = field(default_factory=set)
    picks: set[str] = field(default_factory=set)
    patterns: set[str] = field(default_factory=set)
    wanted: Sought = field(default_factory=dict)
    unwanted: Sought = field(default_factory=dict)

    def add(self, other: Expectation) -> None:
        for each in fields(self):
            getattr(self, each.name).update(getattr(other, each.name))

    def claims_about(self, *parts: str) -> set[str]:
        return {claim for part, claim in self.claims if not parts or part in ("", *parts)}

    def now(self, frame: FrameType | None) -> Expectation:
        """An id or a name may be new in each run, so it is looked up again."""
        return replace(self, wanted=_again(self.wanted, frame), unwanted=_again(self.unwanted, frame))

    @property
    def needles(self) -> set[str]:
        values = list(self.wanted.values())
        numbers = {str(value) for value in values if type(value) in (int, float)}
        return numbers | set(islice(strings_in(values, keys=False), MAX_STRINGS))

    @property
    def unwanted_values(self) -> list[Any]:
        return [value for value in self.unwanted.values() if value is not UNKNOWN]


def _again(sought: Sought, frame: FrameType | None) -> Sought:
    """Those that have a value by now come first."""
    fresh = {node: value for node in sought if (value := peek(node, frame)) is not UNKNOWN}
    return {**fresh, **{node: value for node, value in sought.items() if node not in fresh}}


def mentions(expressions: list[ast.expr], frame: FrameType, *, arguments: bool = True) -> Expectation:
    """Without `arguments`, what is passed to a call is left out: a request is not an expectation."""
    found = Expectation()
    for expression in expressions:
        found.parts.update(parts_in(expression, arguments))
        nodes = list(_nodes(expression, arguments))
        items = names_in([node.target for node in nodes if isinstance(node, ast.comprehension)])
        senders = [sender for node in nodes for sender in _senders(node)]
        for node in (node for node in nodes if node not in senders):
            found.calls.add(called_name(node))
            _note_value(node, frame, found)
            holder, key = _lookup(node, frame)
            found.keys.update([key] if key and not isinstance(node, ast.Attribute) else [])
            found.picks.update([key] if key and getattr(holder, "id", "") in items else [])
    return found


def _senders(node: ast.AST) -> list[ast.AST]:
    """In `client.request()` and `page.request.get()`, "request" sends one. It isn't what was sent."""
    if not isinstance(node, ast.Call) or called_name(node) not in SENDING:
        return []
    names = (node.func, getattr(node.func, "value", node))
    return [name for name in names if isinstance(name, ast.Attribute) and name.attr == "request"]


def parts_in(node: ast.AST, arguments: bool = True) -> Iterator[str]:
    if isinstance(node, ast.Attribute) and node.attr in PARTS:
        # In `reply.json().status` the reply's body is read, not its status.
        yield next(parts_in(node.value, arguments=False), PARTS[node.attr])
    else:
        for child in _children(node, arguments):
            yield from parts_in(child, arguments)


def _children(node: ast.AST, arguments: bool) -> list[ast.AST]:
    return [node.func] if isinstance(node, ast.Call) and not arguments else list(ast.iter_child_nodes(node))


def _nodes(node: ast.AST, arguments: bool) -> Iterator[ast.AST]:
    yield node
    for child in _children(node, arguments):
        yield from _nodes(child, arguments)


def _lookup(node: ast.AST, frame: FrameType) -> tuple[ast.AST | None, str]:
    if isinstance(node, ast.Attribute):
        return node.value, "" if node.attr in dir(dict) + dir(str) else node.attr
    if isinstance(node, ast.Subscript):
        holder, key = node.value, peek(node.slice, frame)
    elif isinstance(node, ast.Call) and called_name(node) in ("get", "getheader") and node.args:
        holder, key = getattr(node.func, "value", node), peek(node.args[0], frame)
    else:
        return None, ""
    return holder, key if type(key) is str and "/" not in key else ""


def _note_value(node: ast.AST, frame: FrameType, found: Expectation) -> None:
    if isinstance(node, ast.Attribute):
        found.words.add(node.attr)
    elif isinstance(node, (ast.Constant, ast.JoinedStr)) or (
        isinstance(node, ast.Name) and _is_given(node, frame)
    ):
        value = peek(node, frame)
        found.words.update(islice(strings_in(value), MAX_STRINGS))
        members = value if isinstance(value, (list, tuple, set, frozenset)) else [value]
        found.numbers.update(each for each in islice(members, MAX_STRINGS) if type(each) is int)


def _is_given(node: ast.Name, frame: FrameType) -> bool:
    """A parameter, a constant or a plain value, as opposed to the reply that is being examined."""
    code, variables = frame.f_code, frame.f_locals
    is_parameter = node.id in code.co_varnames[: code.co_argcount] and code.co_name.startswith("test")
    is_plain = isinstance(variables.get(node.id), SCALARS)
    return is_parameter or is_plain or node.id.startswith(("expect", "want", "payload"))
