"""Whether a run with a fault ended as a test that works should."""

from __future__ import annotations

import traceback

import pytest

from ..attempt import TestAttempt
from ..sources import side_of
from .mutants import Mutant
from .points import Point
from .replies import ReplyFault
from .statements import SCHEMA_CALLS, Statement, called_name, is_about_time
from .subject import is_support
from .timeline import Fault, Timeline


def judge(attempt: TestAttempt, timeline: Timeline, fault: Fault, point: Point) -> str:
    failure, error = attempt.outcome.failure, attempt.error
    if not fault.delivered:
        return "inconclusive"
    has_run = attempt.outcome.called and not attempt.outcome.skipped
    if has_run and (not failure or failure.phase == "teardown"):
        return "survived"
    return "caught" if error and _is_own(error, timeline, fault, point) else "inconclusive"


def _is_own(error: BaseException, timeline: Timeline, fault: Fault, point: Point) -> bool:
    """Whether it is the test's point that failed: not a fixture, the set-up, the subject or a timeout."""
    places = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    files = {file for file, _ in places}
    if any("pytest_timeout" in file for file, _ in places[-3:]):
        return False
    if isinstance(fault, Mutant) and (fault.code.co_filename in files or "source" in map(side_of, files)):
        return False
    found = [timeline.statement_at(file, line) for file, line in places if side_of(file) == "test"]
    statements = [statement for statement in found if statement]
    step = next((step for step in reversed(timeline.steps) if step.statement in statements), None)
    if step is None or step.statement.context.cleans_up or not _is_assertion(error, statements[-1]):
        return False
    is_generated_action = any(map(is_support, files)) and step.statement.is_command and not step.asserts
    if is_generated_action:
        return False
    if step.statement.always_fails and len(timeline.steps) > 1:
        # It stands for the condition that led to it.
        step = next((each for each in reversed(timeline.steps) if each.asserts and each is not step), step)
    elif step.statement.is_assertion and step.statement not in {each.statement for each in point.then.steps}:
        # It belongs to another branch, unless it is a poll's deadline or follows what should have raised.
        return step.statement.context.must_raise or any(map(is_about_time, step.statement.expressions))
    is_set_up = step.statement in point.then.preconditions and not isinstance(fault, ReplyFault)
    gave_up = statements[-1].always_fails or statements[-1].context.must_leave
    return not is_set_up and step.statement not in point.lesser and (gave_up or not step.only_prepares)


def _is_assertion(error: BaseException, statement: Statement) -> bool:
    holds_a_schema = any(called_name(each) in SCHEMA_CALLS for each in statement.expressions)
    is_refused = holds_a_schema and type(error).__name__ == "ValidationError"
    return isinstance(error, (AssertionError, pytest.fail.Exception)) or statement.always_fails or is_refused
