"""Every test has an assertion that can fail."""

import ast
import re
from collections.abc import Callable, Iterator
from functools import cache, partial

from qagpt.documents.assertions import Assertion, assertions_of
from qagpt.documents.checks.rule import Basis, Rule
from qagpt.documents.code import Code, CodeTest
from qagpt.documents.findings import Finding
from qagpt.documents.program import Unit
from qagpt.documents.requests import requests_of
from qagpt.documents.syntax import dotted, last_name
from qagpt.runtime.assertions import may_assert
from qagpt.runtime.slips import slips_in

NO_ASSERTION = Rule("no-assertion", "error", "Assert what the scenario's Then expects.")
CANNOT_FAIL = Rule("cannot-fail", "error", "Compare what the application gave with the expected value.")
FORGOTTEN = Rule("forgotten-assert", "error", "Put `assert` before it, or finish the call.")
OPTIONAL = Rule("optional-assertion", "error", "Assert outside the `if`, so that the test always checks.")

_MAY_DELEGATE = re.compile(r"(?i)_*(check|verify|validate|compare|expect|test|run|wait_for)\w*")
_MEANT_NOT_TO_RAISE = re.compile(r"(?i)raise|error|crash|exception|smoke|fail")


def check(code: Code, basis: Basis) -> Iterator[Finding]:
    is_ours = basis.holds_to_conventions(code)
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


def _unasserted(code: Code, test: CodeTest, is_ours: bool) -> Iterator[Finding]:
    unit = code.program.unit(test.function)
    if all(map(_does_nothing, test.function.body)):
        is_bare = not unit.parameters[test.owner is not None :] and not test.function.decorator_list
        # A test may exist only to exercise its fixtures or its decorators.
        if is_ours or is_bare:
            yield CANNOT_FAIL.at(test.file, test.line, f"{test.name} does nothing.")
        return
    unseen = (call for call in unit.calls if not code.program.named(last_name(call), test.file))
    may_fail = any(isinstance(node, ast.Raise) for node in unit.nodes) or any(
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
