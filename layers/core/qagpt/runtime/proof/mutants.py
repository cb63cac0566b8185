"""Faults in the code that a unit test runs."""

from __future__ import annotations

import ast
import builtins
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain, zip_longest
from types import CodeType
from typing import Any

from ..attempt import current
from ..sources import short_name
from . import rewriting, values
from .aims import Aim
from .rewriting import HOOK, Mutation
from .statements import parse_file
from .swapping import swapped
from .timeline import Fault, Timeline

MAX_STRIKES = 2_000


class EndlessMutant(BaseException):
    pass


@dataclass
class Mutant(Fault):
    """Live in the test's body, as a change to the source would be, but not in checked set-up or clean-up."""

    description: str
    code: CodeType
    mutation: Mutation
    aim: Aim
    wrong: Callable[[Any, Timeline], Any] = lambda value, _: value

    @contextmanager
    def installed(self, timeline: Timeline) -> Iterator[None]:
        self._timeline, self._strikes = timeline, 0
        self._mutant = rewriting.mutated(self.code, self.mutation) or self.code
        setattr(builtins, HOOK, self)
        with swapped(self.code, self._mutant):
            yield

    def strikes(self) -> bool:
        timeline, statement = self._timeline, self._timeline.step.statement
        in_body = current().phase == "call" and timeline.frame and not statement.context.cleans_up
        is_live = current().phase == "setup" if self.aim.is_at_fixture else in_body
        if not is_live or statement in self.aim.spared:
            return False
        self.delivered, self._strikes = True, self._strikes + 1
        if self._strikes > MAX_STRIKES:
            raise EndlessMutant
        return True

    def negate(self, condition: Any) -> Any:
        return not condition if self.strikes() else condition

    def alter(self, value: Any) -> Any:
        caller = sys._getframe(1).f_back
        # In a recursion, two wrongs might make a right.
        is_nested = caller is not None and caller.f_code is self._mutant
        return self.wrong(value, self._timeline) if not is_nested and self.strikes() else value


def mutants(aim: Aim) -> list[Fault]:
    """For the last two functions that the step called, which take turns."""
    entries = [code for code in dict.fromkeys(reversed(aim.step.entries)) if _definition(code)]
    lists = [list(_mutants_of(code, aim)) for code in entries[:2]]
    return [mutant for mutant in chain.from_iterable(zip_longest(*lists)) if mutant]


def _mutants_of(code: CodeType, aim: Aim) -> Iterator[Mutant]:
    name = f"{short_name(code.co_filename)}:{code.co_firstlineno}: {code.co_name}()"
    conditions = _negated_conditions(aim)
    skipped = Mutant(f"{name} does nothing", code, rewriting.skip_body, aim)
    if aim.step.statement.context.must_raise:
        yield Mutant(f"{name} returns in place of raising", code, rewriting.swallow_errors, aim)
    elif code.co_name in ("__init__", "__post_init__"):
        yield from _altered_assignments(aim)
    elif aim.is_read and not aim.step.statement.context.is_watched:
        for text, wrong in _wrong_results(aim):
            yield Mutant(f"{name} returns {text}", code, rewriting.alter_results, aim, wrong)
        yield skipped
    else:
        yield skipped
        yield from conditions[:1]
        yield from _altered_assignments(aim)
        conditions = conditions[1:]
    yield from conditions


def _wrong_results(aim: Aim) -> Iterator[tuple[str, Callable[[Any, Timeline], Any]]]:
    def unwanted(value: Any, timeline: Timeline) -> Any:
        return values.with_unwanted(value, aim.expectation.unwanted_now(timeline.frame))

    if aim.expectation.unwanted:
        yield "what should be absent", unwanted
    yield "another value", lambda value, _: values.changed(value, aim.expectation.words)
    yield "an empty value", lambda value, _: values.emptied(value)


def _negated_conditions(aim: Aim) -> list[Mutant]:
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


def _altered_assignments(aim: Aim) -> Iterator[Mutant]:
    """Of attributes and items, in one function: the attributes that the test names, if it names any."""
    stores = [
        (code, line, getattr(node, "attr", ""))
        for code, line in aim.step.lines
        for node in _nodes(code).get(line, [])
        if isinstance(node, (ast.Attribute, ast.Subscript)) and isinstance(node.ctx, ast.Store)
    ]
    stores = [store for store in stores if store[2].lstrip("_") in aim.expectation.words] or stores
    if stores:
        code, line, _ = stores[-1]
        mutation = partial(rewriting.alter_assignments, {store[1] for store in stores if store[0] is code})
        description = f"{short_name(code.co_filename)}:{line}: another value assigned"
        yield Mutant(description, code, mutation, aim, lambda value, _: values.changed(value))


_module = cache(parse_file)


@cache
def _definition(code: CodeType) -> rewriting.Function | None:
    return rewriting.function_of(code, _module(code.co_filename))


@cache
def _nodes(code: CodeType) -> dict[int, list[ast.AST]]:
    function = _definition(code)
    by_line: dict[int, list[ast.AST]] = {}
    for node in rewriting.own_nodes(function) if function else ():
        by_line.setdefault(getattr(node, "lineno", 0), []).append(node)
    return by_line
