"""Every test can fail."""

import ast
import re
from collections.abc import Callable
from functools import cache, partial

from qagpt.documents.assertions import Assertion, assertions_of, asserts
from qagpt.documents.checks.rule import Basis, Findings, Rule
from qagpt.documents.code import Code, CodeTest
from qagpt.documents.program import Unit, requests_of
from qagpt.documents.syntax import dotted, last_name, nodes_in
from qagpt.runtime.assertions import is_assertion, may_assert
from qagpt.runtime.slips import slips_in

NO_ASSERTION = Rule("no-assertion", "error", "Assert what the scenario's Then expects.")
CANNOT_FAIL = Rule("cannot-fail", "error", "Compare what the application gave with the expected value.")
FORGOTTEN = Rule("forgotten-assert", "error", "Put `assert` before it, or finish the call.")
OPTIONAL = Rule("optional-assertion", "error", "Assert outside the `if`, so that the test always checks.")
SWALLOWED = Rule("swallowed-failure", "error", "Let it fail, or expect the error with pytest.raises.")
SKIPPED = Rule("skipped-test", "error", "Remove it. A case that can't be automated is tagged @not_automated.")
SLEEP = Rule("sleep", "error", "Wait for the condition itself, as Playwright's expect() does.")

_MAY_DELEGATE = re.compile(r"(?i)_*(check|verify|validate|compare|expect|test|run|wait_for)\w*")
_MEANT_NOT_TO_RAISE = re.compile(r"(?i)raise|error|crash|exception|smoke|fail")

_CATCHES_FAILURES = {"AssertionError", "Exception", "BaseException"}
_SKIP = re.compile(
    r"(pytest\.)?(mark\.)?(skip|skipif|xfail|importorskip)|(unittest|self)\.(skip\w*|expectedFailure)"
)
_SLEEP = re.compile(r"((time|asyncio)\.)?sleep|.*\.wait_for_timeout")
_ONLY_REPORTS = re.compile(r"print|(logging|logger|log|warnings|traceback)\.\w+")


def check_assertions(code: Code, basis: Basis) -> Findings:
    """Every test has an assertion that can fail."""
    is_ours = basis.is_ours
    assertions = cache(partial(assertions_of, strict=is_ours))
    for test in code.tests:
        slips = list(slips_in(test.function.body))
        for slip in slips:
            rule = FORGOTTEN if slip.is_unasserted else CANNOT_FAIL
            yield rule.at(test.file, slip.line, f"This line {slip.problem}.")
        slipped = {slip.line for slip in slips}
        own = assertions(code.program.unit(test.function))
        sound = [assertion for assertion in own if not assertion.flaw]
        is_backed = bool(sound) or _helpers_assert(code, test, assertions, is_ours)
        for flawed in (assertion for assertion in own if assertion.flaw and assertion.line not in slipped):
            consequence = "" if is_backed else f", so {test.name} checks nothing"
            message = f"This assertion {flawed.flaw}{consequence}."
            # Beside a real one, `assert True` only marks a branch as expected.
            if is_ours or not is_backed:
                yield CANNOT_FAIL.at(test.file, flawed.line, message, sure=basis.can_invent or not is_backed)
        if not own and not is_backed and not slips:
            yield from _unasserted(code, test, is_ours)
        elif is_ours and sound and all(assertion.is_optional for assertion in sound):
            sure = not _helpers_assert(code, test, assertions, is_ours)
            yield OPTIONAL.at(test.file, sound[0].line, f"{test.name} can pass without asserting.", sure=sure)


def _helpers_assert(
    code: Code, test: CodeTest, assertions: Callable[[Unit], list[Assertion]], is_ours: bool
) -> bool:
    """Our own fixtures only set up, so what they assert says nothing about the Then."""
    helpers = code.program.reach(test.function, with_fixtures=not is_ours)[1:]
    return any(not assertion.flaw for helper in helpers for assertion in assertions(helper))


def _unasserted(code: Code, test: CodeTest, is_ours: bool) -> Findings:
    unit = code.program.unit(test.function)
    if all(map(_does_nothing, test.function.body)):
        is_bare = not unit.parameters[test.owner is not None :] and not test.function.decorator_list
        # A test may exist only to exercise its fixtures or its decorators.
        if is_ours or is_bare:
            yield CANNOT_FAIL.at(test.file, test.line, f"{test.name} does nothing.")
        return
    unseen = (call for call in unit.calls if not code.program.named(last_name(call), test.file))
    may_fail = any(unit.every(ast.Raise)) or any(
        may_assert(call) or (_MAY_DELEGATE.fullmatch(last_name(call)) and dotted(call) != "expect")
        for call in unseen
    )
    if is_ours or not may_fail:
        sure = not may_fail if is_ours else _drives_an_application(unit, test)
        message = f"{test.name} has no assertion, so it fails only if something raises."
        yield NO_ASSERTION.at(test.file, test.line, message, sure=sure)


def _does_nothing(statement: ast.stmt) -> bool:
    is_constant = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return is_constant or isinstance(statement, ast.Pass)


def _drives_an_application(unit: Unit, test: CodeTest) -> bool:
    """A wrong page or a 500 raises nothing, so "it didn't raise" is no check there."""
    if _MEANT_NOT_TO_RAISE.search(f"{test.name} {test.title}"):
        return False
    is_real = any("//example." not in request.url for request in requests_of(unit))
    return is_real or any(dotted(call).startswith("page.") for call in unit.calls)


def check_evasions(code: Code, basis: Basis) -> Findings:
    """No test hides a failure by swallowing it, skipping or sleeping."""
    tests = {test.function for test in code.tests}
    for unit in code.program.units:
        yield from _swallowed(unit, is_test=unit.node in tests, is_ours=basis.is_ours)
        yield from _skips(unit, basis.is_ours)
        yield from _sleeps(unit, sure=basis.is_ours and basis.can_invent)


def _sleeps(unit: Unit, *, sure: bool) -> Findings:
    sleeps = [call for call in unit.calls if _SLEEP.fullmatch(dotted(call))]
    # A pause in a loop that can end early is part of waiting for a condition.
    polling = {each for node in unit.nodes if sleeps and _polls(node) for each in ast.walk(node)}
    for call in (each for each in sleeps if each not in polling):
        yield SLEEP.at(unit.file, call.lineno, f"{dotted(call)} waits for a fixed time.", sure=sure)


def _polls(node: ast.AST) -> bool:
    if isinstance(node, ast.For):
        return any(isinstance(each, ast.Break | ast.Return) for each in ast.walk(node))
    return isinstance(node, ast.While)


def _skips(unit: Unit, is_ours: bool) -> Findings:
    if is_ours:
        names = [node for node in unit.every(ast.Attribute) if _SKIP.fullmatch(dotted(node))]
    else:
        # Other teams skip by platform or version. Only a test that never runs is worth a word.
        decorators = getattr(unit.node, "decorator_list", ())
        names = [node for node in decorators if last_name(node) == "skip"]
    for node in names:
        yield SKIPPED.at(unit.file, node.lineno, f"{dotted(node)} lets a test go unchecked.", sure=is_ours)


def _swallowed(unit: Unit, *, is_test: bool, is_ours: bool) -> Findings:
    cleans_up = {each for node in unit.every(ast.Try) for each in node.finalbody}
    retries = {each for node in unit.nodes if isinstance(node, ast.While | ast.For) for each in node.body}
    for node in unit.nodes:
        if not isinstance(node, ast.Try | ast.With) or node in cleans_up:
            continue
        line = _swallowing_line(node, is_test and is_ours)
        if line and any(map(is_assertion, nodes_in(node.body))):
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
    only_reports = isinstance(statement, ast.Expr) and _ONLY_REPORTS.fullmatch(dotted(statement.value))
    return bool(only_reports) or _does_nothing(statement)
