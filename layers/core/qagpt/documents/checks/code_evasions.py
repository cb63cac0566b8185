"""No test hides a failure by swallowing it, skipping or sleeping."""

import ast
import re
from collections.abc import Iterator

from qagpt.documents.assertions import asserts
from qagpt.documents.checks.rule import Basis, Rule
from qagpt.documents.code import Code
from qagpt.documents.findings import Finding
from qagpt.documents.program import Unit
from qagpt.documents.syntax import dotted, last_name
from qagpt.runtime.assertions import is_assertion

SWALLOWED = Rule("swallowed-failure", "error", "Let it fail, or expect the error with pytest.raises.")
SKIPPED = Rule("skipped-test", "error", "Remove it. A case that can't be automated is tagged @not_automated.")
SLEEP = Rule("sleep", "error", "Wait for the condition itself, as Playwright's expect() does.")

_CATCHES_FAILURES = {"AssertionError", "Exception", "BaseException"}
_SKIP = re.compile(
    r"(pytest\.)?(mark\.)?(skip|skipif|xfail|importorskip)|(unittest|self)\.(skip\w*|expectedFailure)"
)
_SLEEP = re.compile(r"((time|asyncio)\.)?sleep|.*\.wait_for_timeout")
_ONLY_REPORTS = re.compile(r"print|(logging|logger|log|warnings|traceback)\.\w+")


def check(code: Code, basis: Basis) -> Iterator[Finding]:
    is_ours = basis.holds_to_conventions(code)
    tests = {test.function for test in code.tests}
    for unit in code.program.units:
        yield from _swallowed(unit, is_test=unit.node in tests, is_ours=is_ours)
        yield from _skips(unit, is_ours)
        yield from _sleeps(unit, sure=is_ours and basis.can_invent)


def _sleeps(unit: Unit, *, sure: bool) -> Iterator[Finding]:
    sleeps = [call for call in unit.calls if _SLEEP.fullmatch(dotted(call))]
    # A pause in a loop that can end early is part of waiting for a condition.
    polling = {each for node in unit.nodes if sleeps and _polls(node) for each in ast.walk(node)}
    for call in (each for each in sleeps if each not in polling):
        yield SLEEP.at(unit.file, call.lineno, f"{dotted(call)} waits for a fixed time.", sure=sure)


def _polls(node: ast.AST) -> bool:
    if isinstance(node, ast.For):
        return any(isinstance(each, ast.Break | ast.Return) for each in ast.walk(node))
    return isinstance(node, ast.While)


def _skips(unit: Unit, is_ours: bool) -> Iterator[Finding]:
    if is_ours:
        names = [
            node for node in unit.nodes if isinstance(node, ast.Attribute) and _SKIP.fullmatch(dotted(node))
        ]
    else:
        # Other teams skip by platform or version. Only a test that never runs is worth a word.
        decorators = getattr(unit.node, "decorator_list", ())
        names = [node for node in decorators if last_name(node) == "skip"]
    for node in names:
        yield SKIPPED.at(unit.file, node.lineno, f"{dotted(node)} lets a test go unchecked.", sure=is_ours)


def _swallowed(unit: Unit, *, is_test: bool, is_ours: bool) -> Iterator[Finding]:
    cleans_up = {each for node in unit.nodes if isinstance(node, ast.Try) for each in node.finalbody}
    retries = {each for node in unit.nodes if isinstance(node, ast.While | ast.For) for each in node.body}
    for node in unit.nodes:
        if not isinstance(node, ast.Try | ast.With) or node in cleans_up:
            continue
        line = _swallowing_line(node, is_test and is_ours)
        if line and any(is_assertion(each) for statement in node.body for each in ast.walk(statement)):
            sure = (is_ours and is_test) or node not in retries
            yield SWALLOWED.at(unit.file, line, "This swallows the failure of an assertion.", sure=sure)
        elif line and is_test and is_ours:
            yield SWALLOWED.at(unit.file, line, "This swallows any error in the test.")


def _swallowing_line(node: ast.Try | ast.With, is_strict: bool) -> int | None:
    if isinstance(node, ast.With):
        calls = [item.context_expr for item in node.items if isinstance(item.context_expr, ast.Call)]
        caught = {last_name(each) for call in calls if last_name(call) == "suppress" for each in call.args}
        return node.lineno if caught & _CATCHES_FAILURES else None
    for handler in node.handlers if not asserts(node.orelse) else ():
        types = handler.type.elts if isinstance(handler.type, ast.Tuple) else [handler.type]
        if any(each is None or last_name(each) in _CATCHES_FAILURES for each in types):
            is_silent = not asserts(handler.body) if is_strict else all(map(_is_idle, handler.body))
            return handler.lineno if is_silent else None
    return None


def _is_idle(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Expr):
        return isinstance(statement.value, ast.Constant) or bool(
            _ONLY_REPORTS.fullmatch(dotted(statement.value))
        )
    return isinstance(statement, ast.Pass)
