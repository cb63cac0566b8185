"""An index of some test files: what they define, what each test uses, and the requests that they make."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath
from typing import TypeVar

from qagpt.documents.syntax import (
    Function,
    fixture_name,
    is_autouse,
    keyword,
    last_name,
    parameter_names,
    text_of,
)

_Node = TypeVar("_Node", bound=ast.AST)

_FURTHEST_REACH = 200
_MOST_NAMESAKES = 10
_SETUP_METHODS = ("setUp", "tearDown", "setup_method", "teardown_method")

_METHODS = {"get", "head", "post", "put", "patch", "delete", "options"}
_ADDRESS = re.compile(r"(?:\{\})?(/.*)|(https?://.*)", re.DOTALL)


@dataclass(frozen=True, eq=False)
class Unit:
    """A function, a method, or another statement of a module or a class."""

    file: str
    node: ast.stmt

    @cached_property
    def nodes(self) -> list[ast.AST]:
        return list(ast.walk(self.node))

    def every(self, kind: type[_Node]) -> list[_Node]:
        return [node for node in self.nodes if isinstance(node, kind)]

    @cached_property
    def calls(self) -> list[ast.Call]:
        return self.every(ast.Call)

    @cached_property
    def fixture(self) -> str:
        return fixture_name(self.node) if isinstance(self.node, Function) else ""

    @cached_property
    def parameters(self) -> list[str]:
        return parameter_names(self.node.args) if isinstance(self.node, Function) else []

    @cached_property
    def fixtures_used(self) -> list[str]:
        marks = (call for call in self.calls if last_name(call) == "usefixtures")
        return self.parameters + [text_of(name) for mark in marks for name in mark.args]

    @cached_property
    def mentions(self) -> list[str]:
        """The names that it uses, less those of the fixtures that it takes but doesn't call."""
        names = {last_name(node) for node in self.nodes if isinstance(node, ast.Name | ast.Attribute)}
        called = {last_name(call) for call in self.calls}
        return sorted(names - (set(self.parameters) - called))


class Program:
    def __init__(self, trees: dict[str, ast.Module]) -> None:
        self.units = [Unit(file, node) for file, tree in trees.items() for node in _statements(tree)]
        self._by_node = {unit.node: unit for unit in self.units}
        self._named: dict[tuple[str, str], list[Unit]] = defaultdict(list)
        for unit in self.units:
            for name in _bound_names(unit):
                self._named[unit.file, name].append(unit)
                self._named["", name].append(unit)

    def unit(self, function: Function) -> Unit:
        return self._by_node[function]

    def named(self, name: str, file: str) -> list[Unit]:
        """What the name may mean in the file: the file's own definitions, else any other's."""
        return (self._named.get((file, name)) or self._named.get(("", name), []))[:_MOST_NAMESAKES]

    def reach(self, function: Function, *, with_fixtures: bool) -> list[Unit]:
        """The function, and the helpers and constants that it uses, directly or not."""
        found = [self.unit(function)]
        if with_fixtures:
            found += self._automatic(found[0].file)
        seen = set(found)
        for unit in found:
            for name in unit.mentions + (unit.fixtures_used if with_fixtures else []):
                fresh = [each for each in self.named(name, unit.file) if each not in seen]
                if fresh and len(found) < _FURTHEST_REACH:
                    seen.update(fresh)
                    found += fresh
        return found

    def _automatic(self, file: str) -> list[Unit]:
        conftests = [str(folder / "conftest.py") for folder in PurePosixPath(file).parents]
        return [unit for each in (file, *conftests) for unit in self._automatic_by_file.get(each, ())]

    @cached_property
    def _automatic_by_file(self) -> dict[str, list[Unit]]:
        automatic: dict[str, list[Unit]] = defaultdict(list)
        for unit in self.units:
            if _is_automatic(unit) and len(automatic[unit.file]) < _MOST_NAMESAKES:
                automatic[unit.file].append(unit)
        return automatic


def _statements(parent: ast.Module | ast.ClassDef) -> Iterator[ast.stmt]:
    for node in parent.body:
        if isinstance(node, ast.ClassDef):
            yield from (ast.copy_location(ast.Expr(each), each) for each in node.decorator_list)
            yield from _statements(node)
        else:
            yield node


def _bound_names(unit: Unit) -> list[str]:
    match unit.node:
        case ast.FunctionDef(name="__init__"):
            return [each.attr for each in unit.every(ast.Attribute) if isinstance(each.ctx, ast.Store)]
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name):
            return [unit.fixture or name]
        case ast.Assign() | ast.AnnAssign():
            return [each.id for each in unit.every(ast.Name) if isinstance(each.ctx, ast.Store)]
    return []


def _is_automatic(unit: Unit) -> bool:
    if not isinstance(unit.node, Function):
        return bool(unit.fixtures_used)
    return bool(unit.fixture and is_autouse(unit.node)) or unit.node.name in _SETUP_METHODS


@dataclass(frozen=True)
class Request:
    method: str
    # With {} for each computed part, and without a computed start such as the base URL.
    url: str
    line: int


def requests_of(unit: Unit) -> Iterator[Request]:
    decorators = getattr(unit.node, "decorator_list", ())
    on_objects = (each for each in unit.calls if isinstance(each.func, ast.Attribute))
    for call in (each for each in on_objects if each not in decorators):
        method, arguments = last_name(call), call.args
        if method == "request" and arguments:
            method, arguments = text_of(arguments[0]).lower(), arguments[1:]
        address = _ADDRESS.fullmatch(text_of(arguments[0] if arguments else keyword(call, "url")))
        if address and method in _METHODS:
            yield Request(method.upper(), address[1] or address[2], call.lineno)
