"""Finds a test's Then, and follows each of its assertions back to what it examines."""

from __future__ import annotations

import ast
import builtins
import re
from collections.abc import Callable
from dataclasses import dataclass, field

from .expectation import Expectation
from .statements import Statement, is_about_time
from .timeline import Step, Timeline

CLEANS_UP = re.compile(
    r"(?i)clos|stop|shut|quit|dispos|disconnect|clea[nr]|tear|reset|restor|releas|delet|remov|drop|unlink"
    r"|rollback|cancel|discard|(log|sign).?(out|off)|__a?exit__|join"
)
CONSTRUCTORS = {"__init__", "__post_init__", "__new__"}


class UnprovableError(Exception):
    """No fault can be aimed at this test. The message says why."""


@dataclass
class Aim:
    """A step that acted, and what is asserted of it."""

    step: Step
    expectation: Expectation = field(default_factory=Expectation)
    # Whether the assertions read what the step gave back, as opposed to what it left behind.
    is_read: bool = False


@dataclass
class Check:
    """An assertion of the Then."""

    step: Step
    expectation: Expectation
    # The latest first.
    sources: list[Aim] = field(default_factory=list)
    # The names that it depends on which the test's body did not make: fixtures, constants and modules.
    given: set[str] = field(default_factory=set)
    is_about_own_data: bool = False
    # Whether it examines only what was there before the last action.
    is_stale: bool = False


@dataclass
class Then:
    steps: list[Step]
    # The last action, which is the first step if there is none.
    when: Step
    is_outward: bool
    checks: list[Check]
    # The assertions before it.
    preconditions: set[Statement]

    def index(self, step: Step) -> int:
        return self.steps.index(step) if step in self.steps else -1


def then_of(timeline: Timeline, *, outward: bool | None = None) -> Then:
    """Every assertion from the test's last action on."""
    steps = _body(timeline)
    if outward is None:
        is_fetched = bool(timeline.set_up.exchanges and not any(step.entries for step in steps))
        outward = is_fetched or any(step.reaches_out for step in steps)
    acts: Callable[[Step], bool] = (
        (lambda step: step.reaches_out) if outward else lambda step: bool(step.entries)
    )
    when = max((index for index, step in enumerate(steps) if acts(step) and _is_action(step)), default=0)
    # Each assertion of a loop is followed once, from its last round.
    last = {step.statement: index for index, step in enumerate(steps) if index >= when and step.asserts}
    checks = [_followed(steps[: index + 1], acts) for index in sorted(last.values(), reverse=True)]
    expectations = {check.step.statement: check.expectation for check in checks}
    for step in (step for step in steps[when:] if step.asserts):
        expectations[step.statement].add(step.expectation)
    preconditions = {step.statement for step in steps[:when] if step.asserts} - last.keys()
    return Then(steps, steps[when], outward, checks, preconditions)


def is_clean_up(step: Step) -> bool:
    texts = [f"{exchange.method} {exchange.path}" for exchange, _ in step.exchanges]
    texts += [call.target for call in step.browser_calls] + [code.co_name for code in step.entries]
    return any(map(CLEANS_UP.search, texts))


def only_constructs(step: Step) -> bool:
    return bool(step.entries) and all(code.co_name in CONSTRUCTORS for code in step.entries)


def _body(timeline: Timeline) -> list[Step]:
    """The steps up to the last assertion, without clean-up."""
    steps = [step for step in timeline.steps if not step.statement.context.cleans_up]
    last = max((index for index, step in enumerate(steps) if step.asserts), default=None)
    if last is None:
        raise UnprovableError("It asserts nothing.")
    body, rest = steps[: last + 1], steps[last + 1 :]
    # A loop comes round again after its last assertion, and a block ends.
    rest = [step for step in rest if step.statement.line > body[-1].statement.line]
    unchecked = [step for step in rest if step.exchanges or step.moves_the_page or step.entries]
    undoes_a_write = any(step.writes for step in body) and any(step.writes for step in unchecked)
    if unchecked and not undoes_a_write and not any(map(is_clean_up, unchecked)):
        raise UnprovableError(
            f"Nothing is asserted about its last action, on line {unchecked[-1].statement.line}."
        )
    return body


def _is_action(step: Step) -> bool:
    """Reading a page is not one, nor is a call inside an assertion, unless it is a request."""
    if step.browser_calls:
        return step.moves_the_page
    return bool(step.exchanges) or not (step.asserts or only_constructs(step))


def _followed(steps: list[Step], acts: Callable[[Step], bool]) -> Check:
    """Follow the last step's variables back to the steps that acted."""
    *earlier, assertion = steps
    check = Check(assertion, Expectation())
    check.expectation.add(assertion.expectation)
    check.sources = [Aim(assertion, check.expectation, is_read=True)] if acts(assertion) else []
    wanted = set() if assertion.reaches_out else assertion.statement.reads
    for step in reversed(earlier):
        statement = step.statement
        is_assigned = bool(statement.assigns & wanted)
        if not is_assigned and (step.asserts or not statement.touches & wanted):
            continue
        wanted -= statement.assigns
        check.expectation.add(step.picked if acts(step) else step.expectation)
        if acts(step):
            check.sources.append(Aim(step, check.expectation, is_read=is_assigned))
        if not step.reaches_out:
            wanted |= _receivers(statement) if acts(step) else statement.reads
    check.given = wanted - vars(builtins).keys()
    check.is_about_own_data = _is_about_own_data(steps, check)
    return check


def _receivers(statement: Statement) -> set[str]:
    """The objects whose methods or properties gave the value, and which earlier steps may have changed."""
    owners = (node.value for node in statement.nodes if isinstance(node, ast.Attribute))
    return {owner.id for owner in owners if isinstance(owner, ast.Name)}


def _is_about_own_data(steps: list[Step], check: Check) -> bool:
    """It reads only what the test wrote down itself, or what it sent."""
    assertion = check.step
    if any(aim.is_read for aim in check.sources) or any(map(is_about_time, assertion.statement.expressions)):
        return False
    sent = {name for step in steps if step.exchanges for name in step.statement.reads}
    reads = assertion.statement.reads - vars(builtins).keys()
    return reads <= assertion.plain and (reads <= sent or not check.given)
