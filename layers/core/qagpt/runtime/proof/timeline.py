"""Follows one run of a test, statement by statement, and delivers a fault if it is given one."""

from __future__ import annotations

import sys
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from inspect import CO_COROUTINE
from types import CodeType, FrameType
from typing import Any

from ..adapters.playwright import Call
from ..attempt import current
from ..exchanges import Reply, WatchedExchange
from ..sources import side_of
from .expectation import Expectation, expectation_of
from .statements import Statement, statements_by_line
from .subject import is_entry, is_subject

MAX_STEPS = 2_000
MAX_TRACED_LINES = 50_000


@dataclass(eq=False)
class Step:
    """One execution of a statement in the test's body, with all that it led to."""

    statement: Statement
    expectation: Expectation = field(default_factory=Expectation)
    # What is picked from a call's result, as in `get(...).json()["id"]`, leaving out what the call was given.
    picked: Expectation = field(default_factory=Expectation)
    helper_asserts: bool = False
    exchanges: list[tuple[WatchedExchange, Reply]] = field(default_factory=list)
    browser_calls: list[Call] = field(default_factory=list)
    # The functions of the subject that were called from the test's side, and the lines that ran.
    entries: list[CodeType] = field(default_factory=list)
    lines: dict[tuple[CodeType, int], None] = field(default_factory=dict)

    @property
    def only_prepares(self) -> bool:
        """As in `user = create_user()`, whose helper asserts that the user was created."""
        return bool(self.statement.assigns and (self.exchanges or self.browser_calls))

    @property
    def asserts(self) -> bool:
        indirectly = self.helper_asserts and not self.only_prepares
        return (self.statement.is_assertion or indirectly) and not self.statement.context.cleans_up


class Fault:
    """Something to go wrong. Each kind overrides the moment at which it strikes."""

    description: str
    delivered = False

    @contextmanager
    def installed(self, timeline: Timeline) -> Iterator[None]:
        yield

    def on_reply(self, timeline: Timeline, exchange: WatchedExchange, reply: Reply) -> Reply:
        return reply

    def on_browser_call(self, timeline: Timeline, call: Call) -> Any:
        return call.perform()


class Timeline:
    def __init__(self, test: CodeType | None, fault: Fault | None, raising: frozenset[str]) -> None:
        """`test` is the code of the test's body. Without it, each outermost frame of test code is."""
        self.test, self._fault, self._is_clean = test, fault or Fault(), fault is None
        self._raising = raising
        self.set_up = Step(Statement())
        self.steps: deque[Step] = deque(maxlen=MAX_STEPS)
        self.exchanges: list[WatchedExchange] = []
        self.frame: FrameType | None = None
        self._running = False
        self._traced_lines = 0
        self._helper_assignments: dict[str, Statement] = {}

    @property
    def step(self) -> Step:
        """The step under way. Outside the set-up and the test's body, one that belongs nowhere."""
        if current().phase == "setup":
            return self.set_up
        in_body = current().phase == "call" and self.frame and self.steps
        return self.steps[-1] if in_body else Step(Statement())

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
        self.step.browser_calls.append(call)
        self.step.helper_asserts |= call.is_expectation
        return self._fault.on_browser_call(self, call)

    def _on_call(self, frame: FrameType, *_: Any) -> Any:
        code = frame.f_code
        side = side_of(code.co_filename)
        if side == "test" and current().phase == "call" and self._is_body(frame):
            self.frame, self._running = frame, True
            return self._on_body_line
        if side == "test":
            return self._on_helper_line if self.frame else None
        if not self._is_clean or current().timeline is not self or not is_subject(code.co_filename):
            return None
        if is_entry(frame):
            self.step.entries.append(code)
        elif side == "library":
            return None
        return self._on_subject_line

    def _is_body(self, frame: FrameType) -> bool:
        return frame.f_code is self.test if self.test else not self._running

    def _on_body_line(self, frame: FrameType, event: str, _: Any) -> Any:
        statement = self.statement_at(frame.f_code.co_filename, frame.f_lineno)
        if event == "return":
            self._running = False
            # A coroutine also returns each time that it waits.
            self.frame = frame if frame.f_code.co_flags & CO_COROUTINE else None
        elif event == "line" and statement and not (self.steps and self.steps[-1].statement is statement):
            self.steps.append(Step(statement))
            if self._is_clean:
                self.steps[-1].expectation = expectation_of(statement.expressions, frame)
                self.steps[-1].picked = expectation_of(statement.expressions, frame, arguments=False)
        return self._on_body_line

    def _on_helper_line(self, frame: FrameType, event: str, _: Any) -> Any:
        statement = self.statement_at(frame.f_code.co_filename, frame.f_lineno)
        if event == "line" and statement and not frame.f_code.co_name.startswith("<"):
            self._helper_assignments.update(dict.fromkeys(statement.assigns, statement))
            self.step.helper_asserts |= statement.is_assertion
            if statement.is_assertion and self._is_clean and self._within_budget():
                self._note_helper_assertion(statement, frame)
        return self._on_helper_line

    def _note_helper_assertion(self, statement: Statement, frame: FrameType) -> None:
        self.step.expectation.add(expectation_of(statement.expressions, frame))
        for name in statement.reads & self._helper_assignments.keys():
            source = self._helper_assignments[name].expressions
            self.step.expectation.add(expectation_of(source, frame, arguments=False))

    def _on_subject_line(self, frame: FrameType, event: str, _: Any) -> Any:
        if event == "line":
            self.step.lines[frame.f_code, frame.f_lineno] = None
        return self._on_subject_line if self._within_budget() else None

    def _within_budget(self) -> bool:
        self._traced_lines += 1
        return self._traced_lines < MAX_TRACED_LINES
