"""The values that a test contains, in its own code and in what it uses."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from http import HTTPStatus

from qagpt.documents.code import Code, CodeTest, is_copied
from qagpt.documents.program import Unit
from qagpt.documents.syntax import nodes_in, text_of
from qagpt.documents.values import Haystack, Value, canonical_number

_SCALES = (60, 100, 1000, 3600, 86400)


@dataclass(frozen=True)
class Evidence:
    """What a test and its helpers contain, and what its fixtures and data files add."""

    own: list[Haystack]
    around: list[Haystack]

    def has(self, value: Value) -> bool:
        # A fixture's 201 is about the set-up, and says nothing of the Then.
        places = self.own if value.kind == "status" else self.around
        return any(form in place for form in _forms(value) for place in places)


class Contents:
    """Reads each part of the code once, however many tests use it."""

    def __init__(self, code: Code) -> None:
        self._program, self._read = code.program, cache(_contents)
        self._data = Haystack(
            text
            for file, text in code.files.items()
            if not (file.endswith((".py", ".js")) or is_copied(file))
        )

    def of(self, test: CodeTest) -> Evidence:
        own, around = (self._program.reach(test.function, with_fixtures=each) for each in (False, True))
        return Evidence([*map(self._read, own), self._data], [*map(self._read, around), self._data])


def _forms(value: Value) -> Iterator[Value]:
    yield value
    if value.kind == "number":
        yield from (Value("number", canonical_number(f"{float(value.text) * each:f}")) for each in _SCALES)


def _contents(unit: Unit) -> Haystack:
    """Literals and names, but no docstring, failure message or parametrize id: those check nothing."""
    remarks = [node.msg for node in unit.every(ast.Assert) if node.msg]
    remarks += [node.value for node in unit.every(ast.Expr) if isinstance(node.value, ast.Constant)]
    # A keyword above the `def` is a decorator's.
    above = (node for node in unit.every(ast.keyword) if node.lineno < unit.node.lineno)
    remarks += [node.value for node in above if node.arg in ("id", "ids")]
    ignored = set(nodes_in(remarks))
    return Haystack(text for node in unit.nodes if node not in ignored and (text := text_in(node)))


def text_in(node: ast.AST) -> str:
    match node:
        case ast.Constant(value=bytes(value)):
            return value.decode(errors="replace")
        case ast.Constant(value=value):
            return str(value) if not isinstance(value, int) or value.bit_length() < 1000 else ""
        case ast.Attribute(attr=name):
            status = HTTPStatus.__members__.get(name.upper())
            return f"{name} {status.value}" if status else name.replace("_", " ")
        case ast.Name(id=name) | ast.keyword(arg=str(name)):
            return name
    return text_of(node)
