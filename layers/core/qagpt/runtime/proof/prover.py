"""Runs each passing test against faults, until one of its own assertions catches one."""

from __future__ import annotations

import inspect
import os
import traceback
from time import perf_counter
from types import CodeType

import pytest

from ..attempt import TestAttempt, milliseconds_since
from ..messages import Message, Outcome
from ..order import ORDER, send
from ..parameters import parameters_of
from ..repeating import repeat
from ..sources import side_of
from .aims import Aim, UnprovableError, aims_of
from .mutants import Mutant, mutants
from .pages import altered_content, left_out_action
from .replies import NeededValueError, reply_faults
from .subject import forget_cached_results
from .timeline import Fault, Timeline

MAX_FAULTS = 4
OPT_IN = "It changes data off loopback, and proof would repeat that. Ask for it with --prove."


def prove_all(items: list[pytest.Item], outcomes: dict[str, Outcome]) -> None:
    os.environ["QAGPT_HEALING"] = "off"
    for item in items:
        outcome = outcomes.get(item.nodeid)
        if outcome and outcome.awaits_proof and not outcome.may_be_repeated(ORDER.prove):
            send(Message("proof", item.nodeid, result="not_run", text=OPT_IN))
        elif item.nodeid in ORDER.to_prove or (outcome and outcome.awaits_proof):
            start = perf_counter()
            send(Message("started", item.nodeid))
            if not outcome:
                # In a new process, one clean run would not show that the test can be repeated.
                repeat(item)
            result, note = _prove(item)
            send(
                Message("proof", item.nodeid, result=result, text=note, duration_ms=milliseconds_since(start))
            )


def _prove(item: pytest.Item, afresh: bool = False) -> tuple[str, str]:
    clean, timeline = _run(item, None, afresh)
    if not clean.outcome.passed:
        problem = (
            clean.outcome.failure.message.partition("\n")[0] if clean.outcome.failure else "it is skipped"
        )
        return "not_run", f"It can't be repeated cleanly: {problem}"
    try:
        aims = aims_of(timeline)
        if not afresh and any(aim.is_at_fixture for aim in aims):
            # What the test examines may come from its module's fixtures, which then have to run each time.
            return _prove(item, afresh=True)
        faults = _faults(aims, timeline, clean.outcome)
    except UnprovableError as error:
        return "not_run" if isinstance(error, NeededValueError) else "unproven", str(error)
    if not faults:
        return "unproven", "Its assertions look at nothing that the application or the code under test gave."
    return _try(faults[ORDER.to_prove.get(item.nodeid, 0) : MAX_FAULTS], item, afresh)


def _faults(aims: list[Aim], timeline: Timeline, clean: Outcome) -> list[Fault]:
    # Where a body is expected, only a fault in a body will do.
    aims = [aim for aim in aims if aim.step.exchanges and "body" in aim.expectation.parts] or aims
    ranked: list[tuple[int, Fault]] = []
    for order, aim in enumerate(aims):
        if aim.step.exchanges:
            faults = reply_faults(aim, timeline)
        elif aim.step.browser_calls:
            faults = altered_content(aim, clean)
        else:
            faults = mutants(aim)
        ranked += [(order + rank, fault) for rank, fault in enumerate(faults)]
    first = left_out_action(timeline, clean) if aims and not aims[0].step.exchanges else []
    distinct: dict[str, Fault] = {}
    for _, fault in sorted(ranked, key=lambda pair: pair[0]):
        distinct.setdefault(fault.description, fault)
    return [*first, *distinct.values()]


def _try(faults: list[Fault], item: pytest.Item, afresh: bool) -> tuple[str, str]:
    for fault in faults:
        send(Message("started", item.nodeid, text=fault.description))
        attempt, timeline = _run(item, fault, afresh)
        result = _judge(attempt, timeline, fault)
        send(Message("fault", item.nodeid, text=fault.description, result=result))
        if result == "caught":
            return "proven", ""
    return "unproven", "None of the injected faults was caught by one of its own assertions."


def _run(item: pytest.Item, fault: Fault | None, afresh: bool) -> tuple[TestAttempt, Timeline]:
    forget_cached_results()
    timeline = Timeline(_body_of(item), fault, _raising_parameters(item))
    with timeline.following():
        return repeat(item, timeline, afresh=afresh), timeline


def _body_of(item: pytest.Item) -> CodeType | None:
    function = getattr(item, "function", None)
    function = getattr(getattr(function, "hypothesis", None), "inner_test", function)
    code: CodeType | None = getattr(function and inspect.unwrap(function), "__code__", None)
    return code if code and side_of(code.co_filename) == "test" else None


def _raising_parameters(item: pytest.Item) -> frozenset[str]:
    raises = type(pytest.raises(KeyError))
    return frozenset(name for name, value in parameters_of(item).items() if isinstance(value, raises))


def _judge(attempt: TestAttempt, timeline: Timeline, fault: Fault) -> str:
    failure, error = attempt.outcome.failure, attempt.error
    if not fault.delivered:
        return "inconclusive"
    if (
        attempt.outcome.called
        and not attempt.outcome.skipped
        and (not failure or failure.phase == "teardown")
    ):
        return "survived"
    is_assertion = isinstance(error, (AssertionError, pytest.fail.Exception))
    return "caught" if error and is_assertion and _is_own(error, timeline, fault) else "inconclusive"


def _is_own(error: BaseException, timeline: Timeline, fault: Fault) -> bool:
    """Whether the assertion is the test's: not a fixture's, the set-up's, the subject's or a timeout's."""
    places = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    files = {file for file, _ in places}
    if any("pytest_timeout" in file for file, _ in places[-3:]):
        return False
    if isinstance(fault, Mutant) and (fault.code.co_filename in files or "source" in map(side_of, files)):
        return False
    statements = [timeline.statement_at(file, line) for file, line in places if side_of(file) == "test"]
    step = next((step for step in reversed(timeline.steps) if step.statement in statements), None)
    if step is None or (isinstance(fault, Mutant) and step.statement in fault.aim.preconditions):
        return False
    return not step.statement.context.cleans_up and not step.only_prepares
