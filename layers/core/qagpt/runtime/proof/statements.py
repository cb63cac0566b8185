"""What each statement of a test asserts, reads and assigns."""

from __future__ import annotations

import ast
import tokenize
from dataclasses import dataclass, field, replace
from functools import cache

from ..assertions import RAISES, WATCHES, is_assertion, last_name


@dataclass(frozen=True)
class Context:
    """What the blocks around a statement make of it."""

    cleans_up: bool = False
    must_raise: bool = False
    is_watched: bool = False
    # Inside `with page.expect_navigation()` and the like.
    is_awaited: bool = False
    # The test's parameters that hold a `pytest.raises`, for `with expectation:`.
    raising: frozenset[str] = frozenset()


@dataclass(eq=False)
class Statement:
    context: Context = Context()
    # For an assertion, what it tests, without its message.
    expressions: list[ast.expr] = field(default_factory=list)
    is_assertion: bool = False
    assigns: set[str] = field(default_factory=set)
    # The object that a bare call is made on, and may change.
    touches: set[str] = field(default_factory=set)

    @property
    def reads(self) -> set[str]:
        return names_in(self.expressions)


def names_in(nodes: list[ast.expr]) -> set[str]:
    return {node.id for root in nodes for node in ast.walk(root) if isinstance(node, ast.Name)}


def called_name(node: ast.AST) -> str:
    return last_name(node) if isinstance(node, (ast.Call, ast.Await)) else ""


def parse_file(filename: str) -> ast.Module:
    try:
        with tokenize.open(filename) as file:
            return ast.parse(file.read(), filename)
    except (OSError, SyntaxError, ValueError):
        return ast.Module([], [])


@cache
def statements_by_line(filename: str, raising: frozenset[str]) -> dict[int, Statement]:
    lines: dict[int, Statement] = {}
    _index(parse_file(filename).body, Context(raising=raising), lines)
    return lines


def _index(block: list[ast.stmt], context: Context, lines: dict[int, Statement]) -> None:
    for node in block:
        statement = _statement(node, context)
        lines.update(dict.fromkeys(range(node.lineno, (node.end_lineno or node.lineno) + 1), statement))
        _index(getattr(node, "body", []), _inside(node, context), lines)
        for branch in [*getattr(node, "handlers", []), *getattr(node, "cases", [])]:
            _index(branch.body, context, lines)
        _index(getattr(node, "orelse", []), context, lines)
        _index(getattr(node, "finalbody", []), replace(context, cleans_up=True), lines)
        if isinstance(node, ast.If) and statement.is_assertion:
            # Its body may share the line.
            lines[node.test.end_lineno or node.lineno] = statement


def _inside(node: ast.stmt, context: Context) -> Context:
    if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
        return Context(raising=context.raising)
    if isinstance(node, ast.Try) and node.handlers and any(map(_always_fails, [*node.body, *node.orelse])):
        return replace(context, must_raise=True)
    entered = [item.context_expr for item in getattr(node, "items", [])]
    managers = [
        "raises" if getattr(one, "id", "") in context.raising else called_name(one) for one in entered
    ]
    return replace(
        context,
        must_raise=context.must_raise or any(map(RAISES.match, managers)),
        is_watched=context.is_watched or any(map(WATCHES.match, managers)),
        is_awaited=context.is_awaited or any(name.startswith("expect_") for name in managers),
    )


def _statement(node: ast.stmt, context: Context) -> Statement:
    if isinstance(node, ast.Assert):
        return Statement(context, [node.test], is_assertion=True)
    if isinstance(node, ast.If) and any(map(_always_fails, node.body)):
        return Statement(context, [ast.UnaryOp(ast.Not(), node.test)], is_assertion=True)
    if isinstance(node, ast.If) and any(map(_always_fails, node.orelse)):
        return Statement(context, [node.test], is_assertion=True)
    parts = [part for parent in [node, *getattr(node, "items", [])] for part in ast.iter_child_nodes(parent)]
    expressions = [part for part in parts if isinstance(part, ast.expr)]
    targets = [part for part in expressions if isinstance(getattr(part, "ctx", None), ast.Store)]
    statement = Statement(context, [part for part in expressions if part not in targets])
    statement.is_assertion = context.must_raise or context.is_watched
    statement.assigns = names_in(targets)
    if isinstance(node, ast.Expr):
        name = called_name(node.value)
        statement.is_assertion |= is_assertion(
            node.value.value if isinstance(node.value, ast.Await) else node.value
        )
        statement.context = replace(context, must_raise=context.must_raise or bool(RAISES.match(name)))
        statement.touches = names_in([node.value.func]) if isinstance(node.value, ast.Call) else set()
    return statement


def _always_fails(node: ast.stmt) -> bool:
    if isinstance(node, ast.Raise):
        return is_assertion(node)
    if isinstance(node, ast.Assert):
        return isinstance(node.test, ast.Constant) and not node.test.value
    return isinstance(node, ast.Expr) and called_name(node.value) == "fail"
