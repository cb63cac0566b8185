"""Chooses a unit test's faults: in the result that it reads, or in the action whose effect it checks."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from itertools import chain, zip_longest
from types import CodeType
from typing import TypeVar

from . import mutants
from .aims import CONSTRUCTORS, Aim, Check, only_constructs
from .files import READING_CALLS, file_faults
from .mutants import Mutant
from .points import Point
from .statements import Statement, names_in
from .timeline import Fault, Timeline

F = TypeVar("F", bound=Fault)
COMPARERS = {"__eq__", "__ne__", "__hash__", "__repr__"}


def in_turns(groups: Iterable[Iterable[F]]) -> list[F]:
    """The first of each group, then the second of each, and so on."""
    return [fault for fault in chain.from_iterable(zip_longest(*map(list, groups))) if fault]


def unit_faults(point: Point, timeline: Timeline) -> list[Fault]:
    faults = in_turns(_for_check(check, point, timeline) for check in point.checks)
    for mutant in (fault for fault in faults if isinstance(fault, Mutant)):
        mutant.spared = _spared(mutant.aim, point)
    return faults


def _for_check(check: Check, point: Point, timeline: Timeline) -> Iterator[Fault]:
    expectation, when = check.expectation, point.then.when
    if "idle" in expectation.claims_about() and len(expectation.claims) == 1:
        return
    if check.is_stale and not check.step.statement.reads & when.statement.reads:
        return
    if expectation.calls & READING_CALLS:
        writers = [step for step in point.then.steps[: point.then.index(check.step)] if step.contents]
        if faults := [fault for step in writers[-1:] for fault in file_faults(Aim(step, expectation))]:
            yield from faults
            return
    sources = [aim for aim in check.sources if _functions(aim)]
    sources = [aim for aim in sources if not only_constructs(aim.step)] or sources
    readers = [aim for aim in sources if aim.is_read]
    commands = [aim for aim in sources if not aim.is_read]
    if not readers and when.entries and (not commands or when.statement.is_command):
        commands = [Aim(when, expectation)]
    if not readers and not commands and _is_made_by_a_fixture(check, point, timeline):
        yield from _in_phases(_read(Aim(timeline.set_up, expectation, is_read=True)), "setup")
    results = [mutant for aim in readers[:2] for mutant in _read(aim)]
    yield from _after_commands(commands[:1], readers, _also_in_fixtures(results, check, timeline), point)


def _after_commands(
    commands: list[Aim], readers: list[Aim], results: list[Mutant], point: Point
) -> Iterator[Fault]:
    """Where the test acts and then only looks, it has to notice a fault in the action."""
    effects = [
        each for aim in commands for code in _functions(aim)[:1] for each in mutants.wrong_effects(code, aim)
    ]
    if readers and (not effects or point.states_no_change or any(_is_given_input(aim) for aim in readers)):
        yield from results
        return
    for mutant in results:
        mutant.is_fallback = True
    yield from [*effects[:1], *results[:1], *effects[1:]]


def _read(aim: Aim) -> list[Mutant]:
    """For the last two functions that the step called, which take turns."""
    return in_turns(_of_function(code, aim) for code in _functions(aim)[:2])


def _of_function(code: CodeType, aim: Aim) -> Iterator[Mutant]:
    context = aim.step.statement.context
    if context.must_raise:
        yield mutants.swallowed(code, aim)
        yield from mutants.negated_conditions(aim)
    elif code.co_name in CONSTRUCTORS or context.is_watched:
        yield from mutants.wrong_effects(code, aim)
    else:
        yield from mutants.wrong_results(code, aim)
        if aim.expectation.claims_about() & {"absent", "empty"}:
            yield from mutants.negated_conditions(aim)


def _functions(aim: Aim) -> list[CodeType]:
    """The last one first. What only builds or compares a value counts where nothing else was called."""
    codes = [code for code in dict.fromkeys(reversed(aim.step.entries)) if mutants.has_source(code)]
    others = [code for code in codes if code.co_name not in CONSTRUCTORS | COMPARERS]
    is_direct = aim.step.statement.is_assertion and any(code.co_name in CONSTRUCTORS for code in codes)
    return others or [code for code in codes if is_direct or code.co_name not in COMPARERS - {"__repr__"}]


def _is_given_input(aim: Aim) -> bool:
    """Such a call is an action of its own, as `search("tea")` is and `total()` is not."""
    if aim.step.statement.context.must_raise:
        return True
    names = {code.co_name for code in aim.step.entries}
    calls = [node for node in aim.step.statement.nodes if isinstance(node, ast.Call)]
    own = [call for call in calls if getattr(call.func, "attr", getattr(call.func, "id", "")) in names]
    return any(call.args or call.keywords for call in own)


def _is_made_by_a_fixture(check: Check, point: Point, timeline: Timeline) -> bool:
    does_nothing = not any(step.entries for step in point.then.steps)
    return does_nothing and bool(check.given & timeline.parameters)


def _also_in_fixtures(results: list[Mutant], check: Check, timeline: Timeline) -> list[Mutant]:
    """The expected value may come from the same function by way of a fixture."""
    comparisons = [node for node in check.step.statement.nodes if isinstance(node, ast.Compare)]
    operands = [side for node in comparisons for side in (node.left, *node.comparators)]
    given = names_in([side for side in operands if isinstance(side, (ast.Name, ast.Subscript))])
    if given & timeline.parameters:
        _in_phases([each for each in results if each.code in timeline.set_up.entries], "setup", "call")
    return results


def _in_phases(found: list[Mutant], *phases: str) -> list[Mutant]:
    for mutant in found:
        mutant.phases = phases
    return found


def _spared(aim: Aim, point: Point) -> set[Statement]:
    """Set-up that ends in an assertion runs unharmed, and so do the weaker assertions.

    A statement that also runs later counts as later.
    """
    statements = [step.statement for step in point.then.steps]
    earlier = statements[: max(0, point.then.index(aim.step))]
    end = max((at + 1 for at, one in enumerate(earlier) if one in point.then.preconditions), default=0)
    return (set(statements[:end]) - set(statements[end:])) | (point.lesser - {aim.step.statement})
