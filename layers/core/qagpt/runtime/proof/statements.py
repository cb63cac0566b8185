"""What each statement of a test asserts, reads and assigns."""

from __future__ import annotations

import ast
import tokenize
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from ..assertions import RAISES, WATCHES, always_fails, condition_of, is_assertion, last_name

ANY_ERROR = {"Exception", "BaseException"}
# Calls that hold a value against a schema, and raise a ValidationError.
SCHEMA_CALLS = {"validate", "model_validate", "model_validate_json", "parse_obj", "validate_python"}


@dataclass(frozen=True)
class Context:
    """What the blocks around a statement make of it."""

    cleans_up: bool = False
    must_raise: bool = False
    # Inside `pytest.raises(Exception)`, which any crash satisfies.
    takes_any_error: bool = False
    is_watched: bool = False
    # Inside `with page.expect_navigation()` and the like.
    is_awaited: bool = False
    # The test fails unless it breaks out of here, as in a poll.
    must_leave: bool = False
    # The test's parameters that hold a `pytest.raises`, for `with expectation:`.
    raising: frozenset[str] = frozenset()


@dataclass(eq=False)
class Statement:
    context: Context = Context()
    line: int = 0
    # For an assertion, what it tests, without its message.
    expressions: list[ast.expr] = field(default_factory=list)
    is_assertion: bool = False
    always_fails: bool = False
    assigns: set[str] = field(default_factory=set)
    # A call whose result is not used, and the object of an assignment to one of its fields.
    is_command: bool = False
    touches: set[str] = field(default_factory=set)

    @property
    def reads(self) -> set[str]:
        return names_in(self.expressions)

    @property
    def nodes(self) -> list[ast.AST]:
        return [node for root in self.expressions for node in ast.walk(root)]


def names_in(nodes: list[ast.expr]) -> set[str]:
    return {node.id for root in nodes for node in ast.walk(root) if isinstance(node, ast.Name)}


def called_name(node: ast.AST) -> str:
    return last_name(node) if isinstance(node, (ast.Call, ast.Await)) else ""


def unawaited(node: Any) -> Any:
    return node.value if isinstance(node, ast.Await) else node


def parse_file(filename: str) -> ast.Module:
    try:
        with tokenize.open(filename) as file:
            return ast.parse(file.read(), filename)
    except (OSError, SyntaxError, ValueError):
        return ast.Module([], [])


# For reading only.
module_of = cache(parse_file)


@cache
def statements_by_line(filename: str, raising: frozenset[str]) -> dict[int, Statement]:
    lines: dict[int, Statement] = {}
    _index(module_of(filename).body, Context(raising=raising), lines)
    return lines


def _index(block: list[ast.stmt], context: Context, lines: dict[int, Statement]) -> None:
    for node, following in zip(block, [*block[1:], ast.Pass()]):
        here = replace(context, must_leave=True) if _fails_unless_left(node, following) else context
        statement = _statement(node, here)
        statement.line, statement.always_fails = node.lineno, always_fails(node)
        lines.update(dict.fromkeys(range(node.lineno, (node.end_lineno or node.lineno) + 1), statement))
        _index(getattr(node, "body", []), _inside(node, here), lines)
        for branch in [*getattr(node, "handlers", []), *getattr(node, "cases", [])]:
            _index(branch.body, here, lines)
        _index(getattr(node, "orelse", []), here, lines)
        _index(getattr(node, "finalbody", []), replace(context, cleans_up=True), lines)
        if isinstance(node, ast.If) and statement.is_assertion:
            # Its body may share the line.
            lines[node.test.end_lineno or node.lineno] = statement


def _fails_unless_left(node: ast.stmt, following: ast.stmt) -> bool:
    if isinstance(node, ast.While) and any(map(_gives_up, ast.walk(node))):
        return True
    is_loop = isinstance(node, (ast.For, ast.AsyncFor, ast.While))
    return always_fails(following) or (is_loop and any(map(always_fails, getattr(node, "orelse", []))))


def _gives_up(node: ast.AST) -> bool:
    return always_fails(node) or (isinstance(node, ast.Assert) and is_about_time(node.test))


def is_about_time(node: ast.expr) -> bool:
    clocks = {"time", "monotonic", "perf_counter", "deadline", "attempts", "tries", "retries"}
    return any(last_name(part) in clocks for part in ast.walk(node))


def _inside(node: ast.stmt, context: Context) -> Context:
    if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
        return Context(raising=context.raising)
    if isinstance(node, ast.Try) and node.handlers and _has_to_raise(node, context):
        return replace(context, must_raise=True, takes_any_error=any(map(_ignores_the_error, node.handlers)))
    entered = [item.context_expr for item in getattr(node, "items", [])]
    managers = [
        "raises" if getattr(one, "id", "") in context.raising else called_name(one) for one in entered
    ]
    return replace(
        context,
        must_raise=context.must_raise or any(map(RAISES.fullmatch, managers)),
        takes_any_error=any(map(_takes_any_error, entered)),
        is_watched=context.is_watched or any(map(WATCHES.fullmatch, managers)),
        is_awaited=context.is_awaited or any(name.startswith("expect_") for name in managers),
    )


def _has_to_raise(node: ast.Try, context: Context) -> bool:
    returns = all(isinstance(handler.body[-1], ast.Return) for handler in node.handlers)
    return any(map(always_fails, [*node.body, *node.orelse])) or (context.must_leave and returns)


def _ignores_the_error(handler: ast.ExceptHandler) -> bool:
    is_any = not handler.type or names_in([handler.type]) & ANY_ERROR
    return bool(is_any) and not any(is_assertion(node) for part in handler.body for node in ast.walk(part))


def _takes_any_error(node: ast.expr) -> bool:
    if not isinstance(node, ast.Call) or last_name(node) not in ("raises", "assertRaises") or node.keywords:
        return False
    return bool(names_in(node.args[:1]) & ANY_ERROR)


def _statement(node: ast.stmt, context: Context) -> Statement:
    if (condition := _condition(node, context)) is not None:
        return Statement(context, expressions=[condition], is_assertion=True)
    parts = [part for parent in [node, *getattr(node, "items", [])] for part in ast.iter_child_nodes(parent)]
    expressions = [part for part in parts if isinstance(part, ast.expr)]
    targets = [part for part in expressions if isinstance(getattr(part, "ctx", None), ast.Store)]
    statement = Statement(context, expressions=[part for part in expressions if part not in targets])
    statement.is_assertion = context.must_raise or context.is_watched
    statement.touches = names_in(
        [each for each in targets if isinstance(each, (ast.Attribute, ast.Subscript))]
    )
    statement.assigns = names_in(targets) - statement.touches
    value = unawaited(getattr(node, "value", None))
    if isinstance(node, ast.Expr) and isinstance(value, ast.Call):
        statement.is_assertion |= is_assertion(value) or (
            last_name(value) in SCHEMA_CALLS and bool(value.args or value.keywords)
        )
        statement.is_command, statement.touches = True, statement.reads
        if RAISES.fullmatch(last_name(value)):
            statement.context = replace(context, must_raise=True, takes_any_error=_takes_any_error(value))
    return statement


def _condition(node: Any, context: Context) -> ast.expr | None:
    """What has to be true here for the test to pass."""
    if isinstance(node, ast.While):
        waits = (
            context.must_leave and not isinstance(node.test, ast.Constant) and not is_about_time(node.test)
        )
        return ast.UnaryOp(ast.Not(), node.test) if waits else None
    if isinstance(node, ast.If):
        if any(map(always_fails, node.body)):
            return ast.UnaryOp(ast.Not(), node.test)
        leaves = context.must_leave and isinstance(node.body[-1], (ast.Break, ast.Return))
        return node.test if leaves or any(map(always_fails, node.orelse)) else None
    cases = getattr(node, "cases", [])
    if cases and (context.must_leave or any(always_fails(each) for case in cases for each in case.body)):
        return ast.Compare(node.subject, [ast.Eq()], [_pattern_values(cases[0])])
    return tested_by(node)


def tested_by(node: ast.stmt) -> ast.expr | None:
    return condition_of(node.value if isinstance(node, ast.Expr) else node)


def _pattern_values(case: Any) -> ast.expr:
    """The keys, attributes and values that a `case` names."""
    nodes = [node for part in filter(None, (case.pattern, case.guard)) for node in ast.walk(part)]
    named = [name for node in nodes for name in getattr(node, "kwd_attrs", [])]
    named += [node.value for node in nodes if isinstance(node, ast.Constant)]
    return ast.Tuple([*map(ast.Constant, named), ast.Constant(True)], ast.Load())
