"""Finds a test's Then, and the steps whose results it examines."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from ..adapters.playwright_verbs import INPUTS, NAVIGATIONS
from .expectation import Expectation
from .statements import Statement
from .timeline import Step, Timeline


@dataclass
class Aim:
    step: Step
    expectation: Expectation = field(default_factory=Expectation)
    # Whether the assertions read what the step gave back, as opposed to what it left behind.
    is_read: bool = False
    is_at_fixture: bool = False
    # The assertions before the Then, and the statements that have to run unharmed for them to pass.
    preconditions: set[Statement] = field(default_factory=set)
    spared: set[Statement] = field(default_factory=set)


class UnprovableError(Exception):
    """No fault can be aimed at this test. The message says why."""


def body_of(timeline: Timeline) -> list[Step]:
    """The steps up to the last assertion, without clean-up."""
    steps = [step for step in timeline.steps if not step.statement.context.cleans_up]
    last = max((index for index, step in enumerate(steps) if step.asserts), default=None)
    if last is None:
        raise UnprovableError("It asserts nothing.")
    # A write after the last assertion is taken for clean-up, which a read can't be.
    unchecked = [exchange for step in steps[last + 1 :] for exchange, _ in step.exchanges]
    if unchecked and all(exchange.method == "GET" for exchange in unchecked):
        raise UnprovableError(f"Nothing is asserted about its last request, GET {unchecked[-1].path}.")
    return steps[: last + 1]


def aims_of(timeline: Timeline) -> list[Aim]:
    """The most telling first. The Then is every assertion from the test's last action on."""
    steps = body_of(timeline)
    outward = any(_reaches_out(step) for step in steps) or bool(
        timeline.set_up.exchanges and not any(step.entries for step in steps)
    )
    acts: Callable[[Step], bool] = _reaches_out if outward else lambda step: bool(step.entries)
    when = max((index for index, step in enumerate(steps) if acts(step) and _is_action(step)), default=0)
    aims: dict[Step, Aim] = {}
    for index in reversed(range(when, len(steps))):
        if steps[index].asserts:
            for found in _examined_by(steps[: index + 1], acts, timeline):
                aim = aims.setdefault(found.step, Aim(found.step))
                aim.expectation.add(found.expectation)
                aim.is_read |= found.is_read
    if acts(steps[when]) and steps[when] not in aims:
        aims[steps[when]] = Aim(steps[when])
        for step in filter(lambda step: step.asserts, steps[when:]):
            aims[steps[when]].expectation.add(step.expectation)
    for aim in aims.values():
        aim.is_at_fixture = aim.step is timeline.set_up
        _note_set_up(aim, steps, when)
    # What a fixture fetched is aimed at only where the test's body does nothing itself.
    return [aim for aim in aims.values() if not aim.is_at_fixture] or list(aims.values())


def _note_set_up(aim: Aim, steps: list[Step], when: int) -> None:
    """In a loop, a statement may run both before the last action and after it. It then counts as after."""
    statements = [step.statement for step in steps]
    aim.preconditions = {step.statement for step in steps[:when] if step.asserts} - set(statements[when:])
    earlier = statements[: steps.index(aim.step)] if aim.step in steps else []
    end = max((at + 1 for at, one in enumerate(earlier) if one in aim.preconditions), default=0)
    aim.spared = set(statements[:end]) - set(statements[end:])


def _reaches_out(step: Step) -> bool:
    return bool(step.exchanges or step.browser_calls)


def _is_action(step: Step) -> bool:
    """Reading a page is not one, and nor is a call inside an assertion, unless it is a request."""
    if step.browser_calls:
        return any(call.name in INPUTS | NAVIGATIONS for call in step.browser_calls)
    return bool(step.exchanges) or not step.asserts


def _examined_by(steps: list[Step], acts: Callable[[Step], bool], timeline: Timeline) -> list[Aim]:
    """Follow the last step's variables back to the steps that acted."""
    *earlier, assertion = steps
    expectation = Expectation()
    expectation.add(assertion.expectation)
    found = [Aim(assertion, expectation, is_read=True)] if acts(assertion) else []
    wanted = set() if _reaches_out(assertion) else assertion.statement.reads
    for step in reversed(earlier):
        statement = step.statement
        is_assigned = bool(statement.assigns & wanted)
        if not is_assigned and (step.asserts or not statement.touches & wanted):
            continue
        wanted -= statement.assigns
        expectation.add(step.picked if acts(step) else step.expectation)
        if not acts(step):
            wanted |= statement.reads
        elif not found:
            found.append(Aim(step, expectation, is_read=is_assigned))
    parameters = timeline.test.co_varnames[: timeline.test.co_argcount] if timeline.test else ()
    if not found and wanted & set(parameters):
        found.append(Aim(timeline.set_up, expectation, is_read=True))
    return found
