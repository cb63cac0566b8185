"""A type or a presence is not what a test states, if it shows elsewhere that it is about a value."""

from __future__ import annotations

import re

from .aims import Then, UnprovableError
from .timeline import Timeline

ONLY_A_SHAPE = "and it asserts only a type or a presence"
# After a verb or a preposition, as in `costs_12`. Any other number in a name may be a case's.
NUMBER = re.compile(r"_(?:[a-z]+s|are|be|to|of|at|by)_([1-9]\d+)(?:_|$)")
OF_A_VALUE = re.compile(
    r"_(only|sorts|sorted|ordered|correct(?:ly)?|right|match(?:es)?|equals?|costs?|sums?|adds?|added|"
    r"calculate[sd]?|compute[sd]?|updates|changes|filters|filtered|rounds|rounded|converts|converted|"
    r"increases|decreases|reduces|lowers|doubles|halves|narrows|follows|"
    r"half|third|quarter|tenth|twice|double|percent|first|last)(?:_|$)"
)
OF_A_SHAPE = re.compile(
    r"_(present|has|have|exists?|types?|int|integer|number|string|list|dict|empty|set|null|none|keys?|"
    r"fields?|shape|schema|contains|includes|an?_id)(?:_|$)"
)


def refuse_if_a_value_is_meant(then: Then, timeline: Timeline) -> None:
    if line := _line_that_seeks_a_value(then):
        raise UnprovableError(f"It looks for a value on line {line}, {ONLY_A_SHAPE}.")
    name = timeline.test.co_name.lower() if timeline.test else ""
    number, word = NUMBER.search(name), OF_A_VALUE.search(name)
    if number and not any(int(number[1]) in step.expectation.numbers for step in then.steps):
        raise UnprovableError(f"Its name gives the value {number[1]}, {ONLY_A_SHAPE}.")
    if OF_A_SHAPE.search(name):
        return
    if word:
        raise UnprovableError(f'Its name says "{word[1]}", {ONLY_A_SHAPE}.')
    if any("natural" in check.expectation.claims_about() for check in then.checks):
        raise UnprovableError(
            "It takes any number from zero up, and a check of the type does not rescue that."
        )


def _line_that_seeks_a_value(then: Then) -> int:
    """As the condition of a poll that gives up quietly does."""
    examined = {name for check in then.checks for name in check.step.statement.reads}
    keys = {key for check in then.checks for key in check.step.expectation.keys}
    for step in (step for step in then.steps if keys <= step.expectation.keys):
        statement = step.statement
        is_condition = not (step.asserts or statement.assigns or statement.is_command)
        seeks_a_value = step.expectation.claims & {("", "equal"), ("body", "equal")}
        if is_condition and seeks_a_value and statement.reads & examined:
            return statement.line
    return 0
