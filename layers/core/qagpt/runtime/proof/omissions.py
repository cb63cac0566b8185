"""What a test meant to check and did not. No fault makes up for that, so none is tried."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator
from itertools import takewhile
from types import CodeType
from typing import Any

from ..assertions import always_fails, is_assertion, last_name
from ..slips import slips_in
from ..sources import short_name
from .rewriting import Function, function_of
from .statements import module_of, names_in, tested_by, unawaited
from .timeline import Timeline

EXITS = (ast.Return, ast.Continue, ast.Break)
SETTINGS = {"os", "sys", "platform", "len", "isinstance"}


def slip_in(test: CodeType | None) -> str:
    """The first that shows without running the test, as a note that names its line."""
    function = function_of(test) if test else None
    slip = next(slips_in(function.body), None) if function else None
    return f"{short_name(test.co_filename)}:{slip.line} {slip.problem}." if test and slip else ""


def omission(timeline: Timeline, parameters: Collection[str]) -> str:
    """The first one, as a note that names its line."""
    for code in timeline.ran:
        function = function_of(code)
        problems = _problems(function, code, timeline, parameters) if function else ()
        for line, problem in problems:
            return f"{short_name(code.co_filename)}:{line} {problem}."
    if timeline.test and (line := _dropped_answer(timeline)):
        problem = "calls a helper that only compares, and nothing asserts the answer"
        return f"{short_name(timeline.test.co_filename)}:{line} {problem}."
    return ""


def _dropped_answer(timeline: Timeline) -> int:
    """Its line. Before the last action, a helper may be building the test's data."""
    for step in takewhile(lambda step: not (step.reaches_out or step.entries), reversed(timeline.steps)):
        code = step.answered_by if step.statement.is_command and not step.asserts else None
        helper = function_of(code) if code else None
        if helper and any(
            isinstance(each, ast.Compare) or last_name(each) == "isclose" for each in ast.walk(helper)
        ):
            return step.statement.line
    return 0


def _problems(
    function: Function, code: CodeType, timeline: Timeline, parameters: Collection[str]
) -> Iterator[tuple[int, str]]:
    ran = {
        line for each, lines in timeline.ran.items() if each.co_filename == code.co_filename for line in lines
    }
    is_body = code in timeline.bodies
    for slip in slips_in(function.body):
        if slip.line in ran and slip.is_unasserted:
            yield slip.line, slip.problem
    chosen = {*SETTINGS, *(parameters if is_body else _optional_parameters(function))}
    loops: list[ast.stmt] = [
        node for node in function.body if isinstance(node, ast.For) and node.lineno in ran
    ]
    for node in _Coverage(ran, chosen).missed(function.body if is_body else loops, in_helper=not is_body):
        yield node.lineno, "holds an assertion that never ran"
    statements = [each for each in ast.walk(function) if isinstance(each, ast.stmt) and each.lineno in ran]
    for node in statements if is_body else ():
        if _is_vacuous(node) and timeline.statement_at(code.co_filename, node.lineno) not in timeline.yielded:
            yield node.lineno, "asserts something of all the items, and there were none"
        elif _repeats_a_constant(node, code):
            yield node.lineno, "takes its expected value from the very call that it checks"


def _optional_parameters(function: Function) -> list[str]:
    arguments = function.args
    defaulted = arguments.args[len(arguments.args) - len(arguments.defaults) :]
    return [
        each.arg for each in (*defaulted, *arguments.kwonlyargs, arguments.vararg, arguments.kwarg) if each
    ]


def _is_vacuous(node: ast.stmt) -> bool:
    """Of no items, `all(item != x ...)` rightly says that x is absent."""
    test = tested_by(node)
    if not isinstance(test, ast.Call) or last_name(test) != "all" or not test.args:
        return False
    negations = (ast.Not, ast.NotEq, ast.NotIn)
    items = test.args[0]
    return isinstance(items, ast.GeneratorExp) and not any(
        isinstance(each, negations) for each in ast.walk(items.elt)
    )


def _repeats_a_constant(node: ast.stmt, code: CodeType) -> bool:
    """As with `EXPECTED = slugify("a")` at the top of the file, which no fault can reach."""
    test = tested_by(node)
    if not isinstance(test, ast.Compare) or not isinstance(test.ops[0], ast.Eq):
        return False
    module = module_of(code.co_filename)
    scope = [*module.body, *getattr(function_of(code, module), "body", [])]
    values = {ast.unparse(each.targets[0]): each.value for each in scope if isinstance(each, ast.Assign)}
    names = [ast.unparse(side) for side in (test.left, test.comparators[0])]
    left, right = (ast.unparse(values[name]) if name in values else name for name in names)
    is_global = any(name in values and name not in code.co_varnames + code.co_cellvars for name in names)
    return is_global and left == right and "(" in left


class _Coverage:
    def __init__(self, ran: set[int], chosen: set[str]) -> None:
        """A branch or a loop that depends only on the `chosen` names was left out on purpose."""
        self._ran, self._chosen = ran, chosen

    def missed(self, block: list[ast.stmt], in_helper: bool = False) -> Iterator[ast.stmt]:
        for node in block:
            if _asserts(node):
                yield from [] if self._has_run([node]) else [node]
                continue
            branches = self._due(node, in_helper)
            for branch in branches:
                yield from self.missed(branch, in_helper)
            if len(branches) == 1 and isinstance(node, ast.If) and self._leaves(branches[0]):
                return

    def _due(self, node: Any, in_helper: bool) -> list[list[ast.stmt]]:
        """The blocks inside the statement whose assertions had to run."""
        blocks = [getattr(node, "body", []), getattr(node, "orelse", [])]
        cases = [case.body for case in getattr(node, "cases", [])]
        if isinstance(node, ast.If) or cases:
            taken = [block for block in cases or blocks if self._has_run(block)]
            decides = any(_asserts(each) for block in taken for part in block for each in ast.walk(part))
            is_meant = in_helper or decides or self._is_chosen(node.subject if cases else node.test)
            return taken if is_meant else cases or blocks
        if isinstance(node, (ast.For, ast.AsyncFor, ast.While)):
            is_poll = any(last_name(each) in ("sleep", "wait_for_timeout") for each in ast.walk(node))
            source = node.test if isinstance(node, ast.While) else node.iter
            is_meant = not self._has_run(node.body) and self._is_chosen(source)
            return [] if is_poll or is_meant else blocks[:1]
        is_expected_to_stop = any(
            isinstance(item.context_expr, ast.Name) for item in getattr(node, "items", [])
        )
        return [] if is_expected_to_stop or isinstance(node, ast.ClassDef) else blocks

    def _is_chosen(self, node: ast.expr) -> bool:
        names = names_in([node])
        return bool(names - {"len", "isinstance"}) and names <= self._chosen

    def _leaves(self, block: list[ast.stmt]) -> bool:
        return isinstance(block[-1], EXITS) and self._has_run(block[-1:])

    def _has_run(self, block: list[ast.stmt]) -> bool:
        return any(
            line in self._ran for node in block for line in range(node.lineno, (node.end_lineno or 0) + 1)
        )


def _asserts(node: ast.AST) -> bool:
    stated = unawaited(node.value) if isinstance(node, ast.Expr) else node
    return isinstance(node, ast.stmt) and is_assertion(stated) and not always_fails(node)
