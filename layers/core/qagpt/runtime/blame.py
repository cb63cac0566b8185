"""Which of a test's steps an exception belongs to."""

from __future__ import annotations

import ast
import dis
import traceback
from collections.abc import Iterator
from types import CodeType

from .attempt import MAX_ACTIONS, Entry, TestAttempt
from .messages import Action
from .steps import Statement, is_own, own_statements, statements_in, step_of


def blame(attempt: TestAttempt, error: BaseException) -> None:
    """The step that raised it or whose result it is about, or else the statement itself as a new step."""
    places = [(frame.f_code, line) for frame, line in traceback.walk_tb(error.__traceback__)][::-1]
    step = step_of(places)
    entry = next(_suspects(attempt.entries, places), None)
    if step and step.words and entry and entry.statement is not step and entry.action.kind == "browser":
        entry = None
    if entry is None and attempt.entries and not attempt.entries[-1].callers:
        # Another thread or task made it, so nothing can be told of who reads it.
        entry = attempt.entries[-1]
    if entry is None and step and (attempt.entries or step.words):
        entry = Entry(
            Action("code", "", "", attempt.phase, words=step.words, code=step.code), tuple(places), step
        )
        attempt.add(entry)
    if entry:
        entry.action.is_blamed = True
        if entry.exchange:
            entry.action.sent, entry.action.received = entry.exchange.transcript()


def _suspects(entries: list[Entry], places: list[tuple[CodeType, int]]) -> Iterator[Entry]:
    made = {statement: entry for entry in entries for statement in own_statements(entry.callers)}
    for code, line in places:
        failing = statements_in(code.co_filename).get(line) if is_own(code.co_filename) else None
        if failing in made and not made[failing].action.is_probe:
            yield made[failing]
        if failing:
            yield from _read_by(failing, code, made, entries)
        if failing in made:
            yield made[failing]


def _read_by(
    failing: Statement, code: CodeType, made: dict[Statement, Entry], entries: list[Entry]
) -> Iterator[Entry]:
    """Follows the statement's variables back to the calls that gave them their values."""
    by_line = statements_in(failing.file)
    lines = range(failing.line - 1, code.co_firstlineno, -1)
    earlier = [one for one in dict.fromkeys(map(by_line.get, lines)) if one]
    wanted, changers = _names(failing, ast.Load), []
    for statement in earlier:
        if assigned := wanted & _names(statement, ast.Store):
            if statement in made:
                yield made[statement]
            wanted = wanted - assigned | _names(statement, ast.Load)
        elif statement in made and made[statement].exchange and wanted & _names(statement, ast.Load):
            changers.append(made[statement])
    fixtures = wanted & set(code.co_varnames[: code.co_argcount])
    for entry in reversed(entries):
        if entry.exchange and any(function.co_name in fixtures for function, _ in entry.callers):
            yield entry
    # As in `replies.append(client.get(...))`.
    yield from changers


def _names(statement: Statement, use: type[ast.expr_context]) -> set[str]:
    """In the statement itself, without the block that it opens. `self.reply` is one name."""
    node = statement.node
    blocks = () if statement.words else ast.stmt
    parts = [part for part in ast.iter_child_nodes(node) if not isinstance(part, blocks)]
    return {
        ast.unparse(one)
        for part in parts
        for one in ast.walk(part)
        if isinstance(getattr(one, "ctx", None), use) and _is_variable(one)
    }


def _is_variable(node: ast.AST) -> bool:
    if isinstance(node, ast.Attribute):
        return getattr(node.value, "id", "") == "self"
    return isinstance(node, ast.Name) and node.id != "self"


def add_silent_steps(attempt: TestAttempt, test: CodeType, error: BaseException | None) -> None:
    """Those of the ticket that the test went through without a call that is watched."""
    lines = [line for _, line in dis.findlinestarts(test) if line]
    if error:
        reached = [line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code is test]
        lines = [line for line in lines if reached and line < reached[0]]
    by_line = statements_in(test.co_filename)
    for step in dict.fromkeys(map(by_line.get, sorted(lines))):
        steps = [entry.statement for entry in attempt.entries]
        if step and step.words and step not in steps and len(steps) < MAX_ACTIONS:
            is_later = [
                any(code is test and line > step.line for code, line in one.callers)
                for one in attempt.entries
            ]
            entry = Entry(Action("code", "", "", attempt.phase, words=step.words), ((test, step.line),), step)
            attempt.add(entry, at=[*is_later, True].index(True))
