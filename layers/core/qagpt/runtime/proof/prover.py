"""Runs each passing test against faults, until one of its own assertions catches one."""

from __future__ import annotations

import inspect
import os
import traceback
from collections.abc import Iterable
from contextlib import nullcontext
from time import perf_counter
from types import CodeType
from typing import Any

import pytest

from ..adapters.event_loop import without_a_running_loop
from ..adapters.playwright import Call
from ..adapters.pytest import fixture_names
from ..attempt import TestAttempt, milliseconds_since
from ..messages import UNCHANGED, Message, Outcome, is_within
from ..order import ORDER, send
from ..repeating import parameters_of, repeat
from ..sources import side_of
from .aims import UnprovableError, then_of
from .contents import states_absence
from .files import contents_of, watch_writes
from .mutants import Mutant
from .omissions import omission, slip_in
from .pages import LEFT_OUT, page_faults
from .points import OWN_DATA, Point, points_of
from .replies import NeededValueError, ReplyFault, reply_faults
from .statements import SCHEMA_CALLS, Statement, called_name, is_about_time
from .subject import forget_cached_results, is_support
from .timeline import Fault, Timeline
from .units import in_turns, unit_faults

MAX_FAULTS = 4
OPT_IN = "It changes data off loopback, and proof would repeat that. Ask for it with --prove."


class NoFault(Fault):
    is_clean = True

    def on_step(self, timeline: Timeline) -> None:
        """Keeps what each step wrote, which may be gone by the end of the test."""
        if len(timeline.steps) > 1 and (step := timeline.steps[-2]).written and step.entries:
            step.contents = contents_of(step.written)

    def on_browser_call(self, timeline: Timeline, call: Call) -> Any:
        """Notes each absence that is of something which the page holds and hides."""
        __tracebackhide__ = True
        answer = call.perform()
        if call.is_expectation and call.target and states_absence(call) and call.subject.count():
            timeline.hidden.add(call)
        return answer


def prove_all(items: Iterable[pytest.Item], outcomes: dict[str, Outcome]) -> None:
    os.environ["QAGPT_HEALING"] = "off"
    watch_writes()
    for item in items:
        outcome = outcomes.get(item.nodeid)
        is_due = item.nodeid in ORDER.to_prove or (outcome and outcome.awaits_proof)
        if is_due and not _is_chosen(item):
            send(Message("proof", item.nodeid, result="not_run", text=UNCHANGED))
        elif outcome and outcome.awaits_proof and not outcome.may_be_repeated(ORDER.prove):
            send(Message("proof", item.nodeid, result="not_run", text=OPT_IN))
        elif is_due:
            start = perf_counter()
            send(Message("started", item.nodeid))
            if not outcome:
                # In a new process, one clean run would not show that the test can be repeated.
                repeat(item)
            result, note = _prove(item)
            send(
                Message("proof", item.nodeid, result=result, text=note, duration_ms=milliseconds_since(start))
            )


def _is_chosen(item: pytest.Item) -> bool:
    """An inherited test is also known by where it is written."""
    if ORDER.prove_only is None:
        return True
    written = item.location[0].replace(os.sep, "/")
    name = getattr(getattr(item, "function", None), "__qualname__", "").replace(".", "::")
    return any(
        is_within(one, chosen) for one in (item.nodeid, f"{written}::{name}") for chosen in ORDER.prove_only
    )


def _prove(item: pytest.Item, afresh: bool = False) -> tuple[str, str]:
    if note := slip_in(_body_of(item)):
        return "unproven", note
    clean, timeline = _run(item, NoFault(), afresh)
    if not clean.outcome.passed:
        failure = clean.outcome.failure
        problem = failure.message.partition("\n")[0] if failure else "it is skipped"
        return "not_run", f"It can't be repeated cleanly: {problem}"
    if note := omission(timeline, parameters_of(item)):
        return "unproven", note
    if not afresh and _may_examine_shared_fixtures(item, timeline):
        return _prove(item, afresh=True)
    try:
        point, faults = _aimed(timeline)
    except UnprovableError as error:
        return "not_run" if isinstance(error, NeededValueError) else "unproven", str(error)
    return _try(faults[ORDER.to_prove.get(item.nodeid, 0) :], point, item, afresh)


def _may_examine_shared_fixtures(item: pytest.Item, timeline: Timeline) -> bool:
    """The fixtures of its module or its class then have to run each time."""
    shared = fixture_names(item, "class", "module", "package")
    compared = {name for step in timeline.steps if step.asserts for name in step.plain}
    acting = [step for step in timeline.steps if step.reaches_out or step.entries]
    sent = {name for step in acting if not step.asserts for name in step.statement.reads}
    return bool(shared & compared - sent or (shared and not acting))


def _aimed(timeline: Timeline) -> tuple[Point, list[Fault]]:
    then = then_of(timeline)
    points = points_of(then, timeline)
    is_unexamined = not any(point.aims for point in points) and points[0].rank < OWN_DATA
    if then.is_outward and is_unexamined and any(step.entries for step in then.steps):
        # An application in this process may be judged by what it leaves behind.
        points = points_of(then_of(timeline, outward=False), timeline)
    for point in points:
        try:
            faults = _faults(point, timeline)
        except NeededValueError:
            if point is points[-1]:
                raise
            continue
        if faults:
            return point, faults
        break
    raise UnprovableError(f"No plausible wrong answer would fail {_described(point)}.")


def _faults(point: Point, timeline: Timeline) -> list[Fault]:
    if not point.then.is_outward:
        return unit_faults(point, timeline)
    if replies := [aim for aim in point.aims if aim.step.exchanges]:
        return in_turns(reply_faults(aim, point, timeline) for aim in replies)
    return page_faults(point, timeline)


def _described(point: Point) -> str:
    lines = sorted({check.step.statement.line for check in point.checks})
    what = "the assertion on line" if len(lines) == 1 else "the assertions on lines"
    return f"{what} {', '.join(map(str, lines))}"


def _try(faults: list[Fault], point: Point, item: pytest.Item, afresh: bool) -> tuple[str, str]:
    results: list[str] = ["inconclusive"] * ORDER.to_prove.get(item.nodeid, 0)
    for fault in faults:
        if len(results) < MAX_FAULTS and not (fault.is_fallback and "survived" in results):
            send(Message("started", item.nodeid, text=fault.description))
            results.append(_judge(*_run(item, fault, afresh), fault, point))
            send(Message("fault", item.nodeid, text=fault.description, result=results[-1]))
            if results[-1] == "caught":
                return "proven", ""
    note = f"None of the injected faults was caught by {_described(point)}."
    if results[:1] == ["survived"] and faults and faults[0].description.startswith(LEFT_OUT):
        note += (
            " It passed without its last action. If an earlier run left that data, name it with {{unique}}."
        )
    return "unproven", note


def _run(item: pytest.Item, fault: Fault, afresh: bool) -> tuple[TestAttempt, Timeline]:
    forget_cached_results()
    timeline = Timeline(_body_of(item), fault, _raising_parameters(item))
    has_browser = "playwright" in fixture_names(item, "session")
    with nullcontext() if has_browser else without_a_running_loop(), timeline.following():
        return repeat(item, timeline, afresh=afresh), timeline


def _body_of(item: pytest.Item) -> CodeType | None:
    function = getattr(item, "function", None)
    function = getattr(getattr(function, "hypothesis", None), "inner_test", function)
    code: CodeType | None = getattr(function and inspect.unwrap(function), "__code__", None)
    return code if code and side_of(code.co_filename) == "test" else None


def _raising_parameters(item: pytest.Item) -> frozenset[str]:
    raises = type(pytest.raises(KeyError))
    return frozenset(name for name, value in parameters_of(item).items() if isinstance(value, raises))


def _judge(attempt: TestAttempt, timeline: Timeline, fault: Fault, point: Point) -> str:
    """Whether a run with a fault ended as a test that works should."""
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
