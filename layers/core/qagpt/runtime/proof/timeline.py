"""Follows one run of a test, statement by statement, and delivers a fault if it is given one."""

from __future__ import annotations

import sys
import threading
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from inspect import CO_COROUTINE
from pathlib import Path
from time import perf_counter
from types import CodeType, FrameType
from typing import Any

from ..adapters.playwright import Call
from ..adapters.playwright_verbs import INPUTS, NAVIGATIONS
from ..attempt import current, milliseconds_since
from ..exchanges import Reply, WatchedExchange
from ..methods import SAFE_METHODS
from ..sources import callers, side_of
from .claims import expectation_of
from .expectation import SCALARS, Expectation, mentions
from .peeking import is_peeking
from .statements import Statement, statements_by_line
from .subject import is_entry, is_subject, is_support

MAX_STEPS = 2_000
MAX_TRACED_LINES = 50_000
# A statement in a loop is read afresh only so often.
MAX_READINGS = 20
PLAIN = (*SCALARS, dict, list, tuple, set)


@dataclass(eq=False)
class Step:
    """One execution of a statement in the test's body, with all that it led to."""

    statement: Statement
    expectation: Expectation = field(default_factory=Expectation)
    # What is picked from a call's result, as in `get(...).json()["id"]`, leaving out what the call was given.
    picked: Expectation = field(default_factory=Expectation)
    helper_asserts: bool = False
    # The test's own helper that it last called, if that returned something.
    answered_by: CodeType | None = None
    # What a generated test compared, as its support code lists it.
    comparisons: list[Any] = field(default_factory=list)
    exchanges: list[tuple[WatchedExchange, Reply]] = field(default_factory=list)
    browser_calls: list[Call] = field(default_factory=list)
    # The functions of the subject that were called from the test's side, and the lines that ran.
    entries: list[CodeType] = field(default_factory=list)
    lines: dict[tuple[CodeType, int], None] = field(default_factory=dict)
    # The names that it reads which held plain data, and the files that it wrote.
    plain: set[str] = field(default_factory=set)
    written: set[str] = field(default_factory=set)
    contents: dict[Path, bytes] = field(default_factory=dict)

    @property
    def reaches_out(self) -> bool:
        return bool(self.exchanges or self.browser_calls)

    @property
    def writes(self) -> bool:
        return any(exchange.method not in SAFE_METHODS for exchange, _ in self.exchanges)

    @property
    def moves_the_page(self) -> bool:
        return any(call.name in INPUTS | NAVIGATIONS for call in self.browser_calls)

    @property
    def only_prepares(self) -> bool:
        """As in `user = create_user()`, whose helper asserts that the user was created."""
        return bool(self.statement.assigns and self.reaches_out and not self.statement.is_assertion)

    @property
    def asserts(self) -> bool:
        indirectly = (self.helper_asserts or bool(self.comparisons)) and not self.only_prepares
        return (self.statement.is_assertion or indirectly) and not self.statement.context.cleans_up


class Fault:
    """Something to go wrong. Each kind overrides the moment at which it strikes."""

    description: str
    delivered = False
    # The run with no fault, from which the others are aimed.
    is_clean = False
    # It is tried only while no fault has survived, since it says less about the test than those before it.
    is_fallback = False
    _first: Expectation | None = None

    def installed(self, timeline: Timeline) -> AbstractContextManager[None]:
        return nullcontext()

    def steady(self, now: Expectation) -> Expectation:
        """The same request or call has to get the same wrong answer."""
        self._first = self._first or now
        return replace(now, wanted=self._first.wanted)

    def on_step(self, timeline: Timeline) -> None:
        """Before each statement of the test's body."""

    def on_reply(self, timeline: Timeline, exchange: WatchedExchange, reply: Reply) -> Reply:
        return reply

    def on_browser_call(self, timeline: Timeline, call: Call) -> Any:
        return call.perform()


class Timeline:
    def __init__(self, test: CodeType | None, fault: Fault, raising: frozenset[str]) -> None:
        """`test` is the code of the test's body. Without it, each outermost frame of test code is."""
        self.test, self._fault, self._is_clean = test, fault, fault.is_clean
        self._raising = raising
        self.set_up = Step(Statement())
        self.steps: deque[Step] = deque(maxlen=MAX_STEPS)
        self.exchanges: list[WatchedExchange] = []
        # What each call to the browser gave, and its milliseconds.
        self.answers: dict[Call, tuple[Any, int]] = {}
        self.hidden: set[Call] = set()
        self.frame: FrameType | None = None
        self.bodies: list[CodeType] = []
        # The lines that ran in the test and in its helpers, and those where a generator gave an item.
        self.ran: dict[CodeType, set[int]] = {}
        self.yielded: set[Statement | None] = set()
        self._running = False
        self._traced_lines = 0
        self._readings: Counter[Statement] = Counter()
        self._latest: dict[Statement, Step] = {}
        self._helper_assignments: dict[str, Statement] = {}

    @property
    def step(self) -> Step:
        """The step under way. Outside the set-up and the test's body, one that belongs nowhere."""
        if current().phase == "setup":
            return self.set_up
        in_body = current().phase == "call" and self.frame and self.steps
        return self.steps[-1] if in_body else Step(Statement())

    @property
    def parameters(self) -> set[str]:
        return set(self.test.co_varnames[: self.test.co_argcount] if self.test else ())

    @contextmanager
    def following(self) -> Iterator[None]:
        earlier = sys.gettrace()
        with self._fault.installed(self):
            threading.settrace(self._on_call)
            sys.settrace(self._on_call)
            try:
                yield
            finally:
                sys.settrace(earlier)
                threading.settrace(earlier)

    def statement_at(self, filename: str, line: int) -> Statement | None:
        return statements_by_line(filename, self._raising).get(line)

    def on_reply(self, exchange: WatchedExchange, reply: Reply) -> Reply:
        self.exchanges.append(exchange)
        self.step.exchanges.append((exchange, reply))
        return self._fault.on_reply(self, exchange, reply)

    def on_browser_call(self, call: Call) -> Any:
        __tracebackhide__ = True
        if is_peeking():
            return call.perform()
        self.step.browser_calls.append(call)
        # A generated step that acts may check its own work, which is not the test's assertion.
        self.step.helper_asserts |= call.is_expectation and not any(
            is_support(code.co_filename) for code, _ in callers()[:1]
        )
        start, answer = perf_counter(), None
        try:
            answer = self._fault.on_browser_call(self, call)
        finally:
            self.answers[call] = answer, milliseconds_since(start)
        return answer

    def _on_call(self, frame: FrameType, *_: Any) -> Any:
        code = frame.f_code
        side = side_of(code.co_filename)
        if side == "test" or (code.co_name == "verify" and is_support(code.co_filename)):
            return self._on_test_call(frame)
        if not self._is_clean or current().timeline is not self or not is_subject(code.co_filename):
            return None
        if is_entry(frame):
            self.step.entries.append(code)
        elif side == "library":
            return None
        return self._on_subject_line

    def _on_test_call(self, frame: FrameType) -> Any:
        code = frame.f_code
        if is_support(code.co_filename):
            if code.co_name == "verify" and Path(code.co_filename).stem == "http_support":
                self.step.comparisons += frame.f_locals["comparisons"]
            return None
        if current().phase == "call" and self._is_body(frame):
            self.frame, self._running = frame, True
            self.bodies += [] if code in self.bodies else [code]
            return self._on_body_line
        return self._on_helper_line if self.frame else None

    def _is_body(self, frame: FrameType) -> bool:
        """Also the coroutine of a test that is little more than `asyncio.run(scenario())`."""
        code, caller = frame.f_code, frame.f_back
        if code in self.bodies or code is self.test or not (self.test or self._running):
            return True
        if not code.co_flags & CO_COROUTINE or not caller or side_of(caller.f_code.co_filename) == "test":
            return False
        statement = self.step.statement
        return len(self.bodies) == 1 and statement.is_command and not statement.is_assertion

    def _on_body_line(self, frame: FrameType, event: str, _: Any) -> Any:
        statement = self._statement_of(frame)
        if event == "return":
            self._running = False
            # A coroutine also returns each time that it waits.
            self.frame = frame if frame.f_code.co_flags & CO_COROUTINE else None
        elif event == "line" and statement and not (self.steps and self.steps[-1].statement is statement):
            self.frame = frame
            self.steps.append(self._read(statement, frame) if self._is_clean else Step(statement))
            self._fault.on_step(self)
        return self._on_body_line

    def _read(self, statement: Statement, frame: FrameType) -> Step:
        self._readings[statement] += 1
        if self._readings[statement] > MAX_READINGS:
            return Step(statement, self._latest[statement].expectation, self._latest[statement].picked)
        step = Step(statement, expectation_of(statement, frame))
        step.picked = mentions(statement.expressions, frame, arguments=False)
        variables = {**frame.f_globals, **frame.f_locals}
        step.plain = {name for name in statement.reads if isinstance(variables.get(name, self), PLAIN)}
        self._latest[statement] = step
        return step

    def _on_helper_line(self, frame: FrameType, event: str, value: Any) -> Any:
        statement, name = self._statement_of(frame), frame.f_code.co_name
        if event == "return" and name == "<genexpr>" and value is not None:
            self.yielded.add(statement)
        elif event == "return" and frame.f_back is self.frame and not name.startswith("<"):
            self.step.answered_by = None if value is None else frame.f_code
        elif event == "line" and statement and not name.startswith("<"):
            self._helper_assignments.update(dict.fromkeys(statement.assigns, statement))
            self.step.helper_asserts |= statement.is_assertion
            self._readings[statement] += 1
            if statement.is_assertion and self._is_clean and self._readings[statement] < 10 * MAX_READINGS:
                self._note_helper_assertion(statement, frame)
        return self._on_helper_line

    def _statement_of(self, frame: FrameType) -> Statement | None:
        self.ran.setdefault(frame.f_code, set()).add(frame.f_lineno)
        return self.statement_at(frame.f_code.co_filename, frame.f_lineno)

    def _note_helper_assertion(self, statement: Statement, frame: FrameType) -> None:
        self.step.expectation.add(expectation_of(statement, frame))
        for name in statement.reads & self._helper_assignments.keys():
            source = self._helper_assignments[name].expressions
            self.step.expectation.add(mentions(source, frame, arguments=False))

    def _on_subject_line(self, frame: FrameType, event: str, _: Any) -> Any:
        if event == "line":
            self.step.lines[frame.f_code, frame.f_lineno] = None
        self._traced_lines += 1
        return self._on_subject_line if self._traced_lines < MAX_TRACED_LINES else None
