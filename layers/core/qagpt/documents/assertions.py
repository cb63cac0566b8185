"""Where a function asserts, and whether each assertion can fail."""

import ast
import operator
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from qagpt.documents.program import Unit
from qagpt.documents.syntax import Function, dotted, last_name, nodes_in
from qagpt.runtime.assertions import MATCHER, always_fails, condition_of, is_assertion
from qagpt.runtime.slips import has_same_sides

_COMPARISONS: dict[type[ast.cmpop], Callable[[Any, Any], Any]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Is: operator.is_,
    ast.IsNot: operator.is_not,
    ast.In: lambda item, container: item in container,
    ast.NotIn: lambda item, container: item not in container,
}
_LOCATOR = re.compile(r".*page\.(.*\.)?(get_by_\w+|locator)")
_UNCALLED = re.compile(
    r".*\.(is_(visible|hidden|checked|enabled|disabled)|assert_(not_)?(called|awaited)\w*)"
)
_MOCK_TYPO = re.compile(r".*\.(called_once|called_with|called_once_with|not_called|has_calls)")
_BOUND = re.compile(
    r"(len\(.*\)|.*\.count\(\)) (>= 0|> -1)|.*\.status_code (< [6-9]\d\d|> 0|>= 100|is not None)"
)


@dataclass(frozen=True)
class Assertion:
    line: int
    # Why it can't fail. Empty when it can.
    flaw: str
    # Whether it stands under an `if` whose other way asserts nothing.
    is_optional: bool


def asserts(statements: list[ast.stmt]) -> bool:
    return any(is_assertion(node) or isinstance(node, ast.Raise) for node in nodes_in(statements))


def assertions_of(unit: Unit, *, strict: bool) -> list[Assertion]:
    found = [node for node in unit.nodes if isinstance(node, ast.stmt | ast.Call) and is_assertion(node)]
    if not found:
        return []
    tautologies = Tautologies(unit, strict=strict)
    dead = set(nodes_in(_unreachable(unit)))
    optional = set(nodes_in(_optional(unit)))
    assertions = []
    for node in found:
        condition = _condition(node)
        is_vacuous = condition is not None and tautologies.holds(condition)
        flaw = "is never reached" if node in dead else "is always true" if is_vacuous else ""
        assertions.append(Assertion(node.lineno, flaw, node in optional and condition is not None))
    return sorted(assertions, key=lambda assertion: assertion.line)


def _condition(node: ast.AST) -> ast.expr | None:
    if isinstance(node, ast.Call) and MATCHER.fullmatch(last_name(node)):
        return node
    return None if always_fails(node) else condition_of(node)


def _unreachable(unit: Unit) -> Iterator[ast.stmt]:
    body = unit.node.body if isinstance(unit.node, Function) else []
    end = next((at for at, statement in enumerate(body) if isinstance(statement, ast.Return)), len(body))
    yield from body[end + 1 :]
    for statement in body:
        match statement:
            case ast.If(test=ast.Constant(value=False | 0)) | ast.For(iter=ast.List(elts=[])):
                yield from statement.body


def _optional(unit: Unit) -> Iterator[ast.stmt]:
    for node in unit.every(ast.If):
        if asserts(node.body) != asserts(node.orelse):
            is_guard = isinstance(node.body[-1], ast.Return | ast.Continue)
            yield from () if is_guard else node.body + node.orelse


class Tautologies:
    """Judges the conditions in one function. Strictness adds forms that a test of a library may intend."""

    def __init__(self, unit: Unit, *, strict: bool) -> None:
        self._strict = strict
        self._constants = _constants(unit)

    def holds(self, condition: ast.expr) -> bool:
        with suppress(ValueError, TypeError, LookupError):
            return bool(self._value(condition))
        match condition:
            case ast.BoolOp(op=ast.Or(), values=options):
                return any(map(self.holds, options)) or (self._strict and _are_opposites(options))
            case ast.BoolOp(values=parts):
                return all(map(self.holds, parts))
            case ast.Tuple(elts=items) | ast.List(elts=items):
                return any(not isinstance(item, ast.Starred) for item in items)
            case ast.Lambda() | ast.GeneratorExp():
                return True
            case ast.JoinedStr(values=parts):
                return any(isinstance(part, ast.Constant) for part in parts)
            case ast.Call(func=ast.Name(id="isinstance"), args=[_, ast.Name(id="object")]):
                return True
            case ast.Call():
                return bool(_LOCATOR.fullmatch(dotted(condition)) or _MOCK_TYPO.fullmatch(dotted(condition)))
            case ast.Attribute():
                return self._strict and bool(_UNCALLED.fullmatch(dotted(condition)))
        return isinstance(condition, ast.Compare) and self._is_empty_comparison(condition)

    def _is_empty_comparison(self, comparison: ast.Compare) -> bool:
        if len(comparison.ops) > 1:
            return False
        if has_same_sides(comparison):
            return self._strict or last_name(comparison.left) == "status_code"
        is_ordering = isinstance(comparison.ops[0], ast.Lt | ast.Gt | ast.GtE | ast.IsNot)
        return is_ordering and bool(_BOUND.fullmatch(ast.unparse(comparison)))

    def _value(self, node: ast.expr) -> Any:
        """Raises ValueError unless the test itself fixes the value."""
        match node:
            case ast.Name(id=name) if name in self._constants:
                return self._constants[name]
            case ast.Subscript(value=container, slice=key):
                return self._value(container)[self._value(key)]
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return not self._value(operand)
            case ast.Compare(left=left, ops=[comparison], comparators=[right]):
                return _COMPARISONS[type(comparison)](self._value(left), self._value(right))
            case ast.Call(func=ast.Name(id="len"), args=[sized]):
                return len(self._value(sized))
        return ast.literal_eval(node)


def _are_opposites(options: list[ast.expr]) -> bool:
    texts = {ast.unparse(option) for option in options}
    negations = ((" == ", " != "), (" is ", " is not "), (" in ", " not in "))
    return any(
        f"not {text}" in texts
        or any(yes in text and text.replace(yes, no, 1) in texts for yes, no in negations)
        for text in texts
    )


def _constants(unit: Unit) -> dict[str, Any]:
    """The local names that are set once, to a literal that nothing else can change."""
    names = unit.every(ast.Name)
    bindings = Counter(name.id for name in names if not isinstance(name.ctx, ast.Load))
    bindings.update(node.arg for node in unit.every(ast.arg))
    bindings.update(name for node in unit.every(ast.Global) for name in node.names)
    constants = {}
    for node in getattr(unit.node, "body", ()):
        match node:
            case ast.Assign(targets=[ast.Name(id=name)], value=value) if bindings[name] == 1:
                with suppress(ValueError, TypeError):
                    constants[name] = ast.literal_eval(value)
    only_read = _only_read(unit)
    shared = {name.id for name in names if isinstance(name.ctx, ast.Load) and name not in only_read}
    return {name: value for name, value in constants.items() if name not in shared or _is_scalar(value)}


def _only_read(unit: Unit) -> set[ast.AST]:
    """The places where a value is compared, or sent as a request's JSON."""
    places: set[ast.AST] = {node.value for node in unit.every(ast.keyword) if node.arg == "json"}
    for node in unit.every(ast.Compare):
        for side in (node.left, *node.comparators):
            while isinstance(side, ast.Subscript):
                side = side.value
            places.add(side)
    return places


def _is_scalar(value: object) -> bool:
    return value is None or isinstance(value, str | bytes | int | float)
