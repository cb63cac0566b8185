"""Faults in the code that a unit test runs."""

from __future__ import annotations

import ast
import builtins
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache, partial
from inspect import CO_ASYNC_GENERATOR, CO_GENERATOR
from types import CodeType
from typing import Any

from ..assertions import last_name
from ..attempt import current
from ..sources import short_name
from . import rewriting, wrongs
from .aims import CONSTRUCTORS, Aim
from .expectation import Expectation
from .peeking import is_peeking
from .rewriting import HOOK, Mutation
from .statements import Statement
from .structures import MISSING
from .timeline import Fault, Timeline
from .wrongs import Wrong, wrongs_for

MAX_STRIKES = 2_000
MAY_GIVE_NONE = {"get", "pop", "next", "match", "search", "fullmatch", "find", "first", "fetchone", "getattr"}

_definition = cache(rewriting.function_of)


class EndlessMutant(BaseException):
    pass


@dataclass
class Mutant(Fault):
    """Live in the test's body, as a change to the source would be, but not in checked set-up or clean-up."""

    description: str
    code: CodeType
    mutation: Mutation
    aim: Aim
    wrong: Callable[[Any, Expectation], Any] = lambda value, _: value
    is_fallback: bool = False
    # The statements that have to run unharmed, and the phases in which it is live.
    spared: set[Statement] = field(default_factory=set)
    phases: tuple[str, ...] = ("call",)

    @contextmanager
    def installed(self, timeline: Timeline) -> Iterator[None]:
        self._timeline, self._strikes = timeline, 0
        self._mutant = rewriting.mutated(self.code, self.mutation) or self.code
        setattr(builtins, HOOK, self)
        with rewriting.swapped(self.code, self._mutant):
            yield

    def strikes(self) -> bool:
        is_live = self._is_live()
        self.delivered |= is_live
        return is_live

    def negate(self, condition: Any) -> Any:
        return not condition if self.strikes() else condition

    def alter(self, value: Any) -> Any:
        caller = sys._getframe(1).f_back
        # In a recursion, two wrongs might make a right.
        if (caller is not None and caller.f_code is self._mutant) or not self._is_live():
            return value
        altered = self.wrong(value, self.steady(self.aim.expectation.now(self._timeline.frame)))
        self.delivered |= altered is not value
        return altered

    def _is_live(self) -> bool:
        phase, statement = current().phase, self._timeline.step.statement
        is_outside = phase == "call" and (not self._timeline.frame or statement.context.cleans_up)
        if phase not in self.phases or is_outside or statement in self.spared or is_peeking():
            return False
        self._strikes += 1
        if self._strikes > MAX_STRIKES:
            raise EndlessMutant
        return True


def has_source(code: CodeType) -> bool:
    return _definition(code) is not None


def swallowed(code: CodeType, aim: Aim) -> Mutant:
    return Mutant(f"{_name(code)} returns in place of raising", code, rewriting.swallow_errors, aim)


def skipped(code: CodeType, aim: Aim) -> Mutant:
    return Mutant(f"{_name(code)} does nothing", code, rewriting.skip_body, aim)


def wrong_results(code: CodeType, aim: Aim) -> Iterator[Mutant]:
    expectation, claims = aim.expectation, aim.expectation.claims_about()
    if code.co_flags & (CO_GENERATOR | CO_ASYNC_GENERATOR):
        yield from [skipped(code, aim)] if claims & {"longer", "shorter", "filled"} == claims != set() else []
        more = Mutant(f"{_name(code)} yields one more item", code, rewriting.yield_more, aim)
        yield from [more] if "empty" in claims else []
    if "absent" in claims and not expectation.unwanted_values:
        yield Mutant(
            f"{_name(code)} returns the same each time", code, rewriting.alter_results, aim, _repeater()
        )
    for wrong in wrongs_for(claims, expectation):
        change = partial(_plausibly, wrong, _definition(code))
        description = f"{_name(code)}: its result {wrong.words}"
        yield Mutant(description, code, rewriting.alter_results, aim, change, wrong.is_fallback)


def wrong_effects(code: CodeType, aim: Aim) -> Iterator[Mutant]:
    """For a step that is judged by what it leaves behind."""
    conditions, is_absence = negated_conditions(aim), aim.expectation.claims_about() <= {"empty", "absent"}
    if code.co_name not in CONSTRUCTORS and not (is_absence and "assert_not_called" in aim.expectation.words):
        yield skipped(code, aim)
    if is_absence and aim.expectation.claims:
        yield from conditions[:3]
    yield from _altered_assignments(aim)
    if code.co_name not in CONSTRUCTORS:
        yield Mutant(
            f"{_name(code)} takes its numbers for larger", code, rewriting.alter_arguments, aim, _tenfold
        )
        yield from conditions


def negated_conditions(aim: Aim) -> list[Mutant]:
    """The last one first, since it chose the outcome."""
    return [
        Mutant(
            f"{short_name(code.co_filename)}:{line}: the condition `{ast.unparse(node.test)}` negated",
            code,
            partial(rewriting.negate_condition, line),
            aim,
        )
        for code, line in reversed(aim.step.lines)
        for node in _nodes(code).get(line, [])
        if isinstance(node, (ast.If, ast.IfExp))
    ]


def _name(code: CodeType) -> str:
    return f"{short_name(code.co_filename)}:{code.co_firstlineno}: {code.co_name}()"


def _plausibly(wrong: Wrong, function: Any, value: Any, expected: Expectation) -> Any:
    """None is a wrong answer only of a function that can give both it and a value."""
    results = [node.value for node in rewriting.own_nodes(function) if isinstance(node, ast.Return)]
    gives_values = any(result and ast.unparse(result) != "None" for result in results)
    if value is None and not gives_values:
        return value
    altered = wrong.apply(value, expected)
    if altered is value and wrong is wrongs.EMPTIED and not wrong.paths(value, expected)[0]:
        altered = None
    is_implausible = altered is MISSING or (altered is None and not _may_give_none(function, results))
    return value if is_implausible else altered


def _may_give_none(function: Any, results: list[Any]) -> bool:
    annotation = ast.unparse(function.returns) if function.returns else ""
    last = function.body[-1]
    falls_through = isinstance(last, (ast.For, ast.While)) or (isinstance(last, ast.If) and not last.orelse)
    nodes = [node for result in results for node in ast.walk(result or ast.Constant(None))]
    return (
        falls_through
        or any(word in annotation for word in ("None", "Optional"))
        or any(getattr(node, "value", 0) is None for node in nodes if isinstance(node, ast.Constant))
        or any(last_name(result) in MAY_GIVE_NONE for result in results if isinstance(result, ast.Call))
    )


def _repeater() -> Callable[[Any, Expectation], Any]:
    results: list[Any] = []

    def first(value: Any, _: Expectation) -> Any:
        results.append(value)
        return results[0]

    return first


def _tenfold(value: Any, _: Expectation) -> Any:
    return value * 10 + 1 if type(value).__name__ in ("int", "float", "Decimal") and value >= 0 else value


def _altered_assignments(aim: Aim) -> Iterator[Mutant]:
    """Of attributes and items, in one function: the attributes that the test names, if it names any."""
    stores = [
        (code, line, getattr(node, "attr", ""))
        for code, line in aim.step.lines
        for node in _nodes(code).get(line, [])
        if isinstance(node, (ast.Attribute, ast.Subscript)) and isinstance(node.ctx, ast.Store)
    ]
    stores = [store for store in stores if store[2].lstrip("_") in aim.expectation.words] or stores
    for wrong in list(wrongs_for(aim.expectation.claims_about(), aim.expectation))[: bool(stores)]:
        code, line, _ = stores[-1]
        mutation = partial(rewriting.alter_assignments, {store[1] for store in stores if store[0] is code})
        description = f"{short_name(code.co_filename)}:{line}: the assigned value {wrong.words}"
        takes_away = wrong in (wrongs.DROPPED, wrongs.LOWERED, wrongs.EMPTIED)
        change = wrongs.CHANGED if takes_away and not aim.is_read else wrong
        yield Mutant(description, code, mutation, aim, change.apply)


@cache
def _nodes(code: CodeType) -> dict[int, list[ast.AST]]:
    function = _definition(code)
    by_line: dict[int, list[ast.AST]] = {}
    for node in rewriting.own_nodes(function) if function else ():
        by_line.setdefault(getattr(node, "lineno", 0), []).append(node)
    return by_line
