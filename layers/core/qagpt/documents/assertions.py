"""Where a function asserts, and whether each assertion can fail."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from qagpt.documents.program import Unit
from qagpt.documents.syntax import Function
from qagpt.documents.tautologies import Tautologies
from qagpt.runtime.assertions import MATCHER, always_fails, condition_of, is_assertion, last_name


@dataclass(frozen=True)
class Assertion:
    line: int
    # Why it can't fail. Empty when it can.
    flaw: str
    # Whether it stands under an `if` whose other way asserts nothing.
    is_optional: bool


def asserts(statements: list[ast.stmt]) -> bool:
    nodes = (node for statement in statements for node in ast.walk(statement))
    return any(is_assertion(node) or isinstance(node, ast.Raise) for node in nodes)


def assertions_of(unit: Unit, *, strict: bool) -> list[Assertion]:
    found = [node for node in unit.nodes if isinstance(node, ast.stmt | ast.Call) and is_assertion(node)]
    if not found:
        return []
    tautologies = Tautologies(unit, strict=strict)
    dead = _within(_unreachable(unit))
    optional = _within(_optional(unit))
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


def _within(statements: Iterator[ast.stmt]) -> set[ast.AST]:
    return {node for statement in statements for node in ast.walk(statement)}


def _unreachable(unit: Unit) -> Iterator[ast.stmt]:
    body = unit.node.body if isinstance(unit.node, Function) else []
    end = next((at for at, statement in enumerate(body) if isinstance(statement, ast.Return)), len(body))
    yield from body[end + 1 :]
    for statement in body:
        match statement:
            case ast.If(test=ast.Constant(value=False | 0)) | ast.For(iter=ast.List(elts=[])):
                yield from statement.body


def _optional(unit: Unit) -> Iterator[ast.stmt]:
    for node in unit.nodes:
        if isinstance(node, ast.If) and asserts(node.body) != asserts(node.orelse):
            is_guard = isinstance(node.body[-1], ast.Return | ast.Continue)
            yield from () if is_guard else node.body + node.orelse
