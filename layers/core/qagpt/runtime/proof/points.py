"""The point of a test: the strongest things that its Then states. Only they may catch a fault."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from .aims import Aim, Check, Then, UnprovableError, is_clean_up
from .claims import SHAPES
from .expectation import Expectation
from .statements import Statement
from .timeline import Step, Timeline

VALUE, SHAPE, OWN_DATA, HEADERS, STATUS, NOTHING = range(6, 0, -1)
STAYS = re.compile(r"(?i)(?<![a-z])(stay|remain|keep|unchanged|preserve)")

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


@dataclass
class Point:
    then: Then
    rank: int
    checks: list[Check]
    # The assertions that say less. One of them failing proves nothing.
    lesser: set[Statement]
    # Whether the test's name says that its action changes nothing.
    states_no_change: bool
    aims: list[Aim] = field(default_factory=list)


def points_of(then: Then, timeline: Timeline) -> list[Point]:
    """The strongest first. The others count only where it can't be altered safely."""
    stays = bool(timeline.test and STAYS.search(timeline.test.co_name))
    for check in then.checks if then.is_outward else ():
        check.sources = _examined(check, then, timeline)
    ranks = {check.step: _rank(check, then) for check in then.checks}
    for check in (check for check in then.checks if _is_stale(check, then) and not stays):
        # It matters only where it was meant for what a later write changed.
        source = check.sources[0].step
        is_outdated = not source.writes and any(step.writes for step in then.steps[then.index(source) :])
        ranks[check.step] = ranks[check.step] if is_outdated or not then.is_outward else NOTHING
        check.sources, check.is_stale = [], True
    if max(ranks.values(), default=NOTHING) == SHAPE:
        _refuse_if_a_value_is_meant(then, timeline)
    points = []
    for rank in sorted(set(ranks.values()), reverse=True):
        checks = [check for check in then.checks if ranks[check.step] == rank]
        lesser = {step.statement for step, other in ranks.items() if other < rank}
        points.append(Point(then, rank, checks, lesser, stays, _merged(checks)))
    return points


def _examined(check: Check, then: Then, timeline: Timeline) -> list[Aim]:
    """What a fixture fetched is aimed at only where the test's body does nothing itself."""
    if not any(step.reaches_out for step in then.steps) and check.given & timeline.parameters:
        return [Aim(timeline.set_up, check.expectation, is_read=True)]
    read = [aim for aim in check.sources if aim.is_read]
    # It may be read through the client, as a cookie is, which a request leaves in the client's jar.
    requests = [] if check.is_about_own_data else [aim for aim in check.sources if aim.step.exchanges]
    return (read or requests)[:1]


def _is_stale(check: Check, then: Then) -> bool:
    when = then.index(then.when)
    if not check.sources or not all(0 <= then.index(aim.step) < when for aim in check.sources):
        return False
    between = then.steps[then.index(check.sources[0].step) + 1 : when + 1]
    later = [step for step in between if step.reaches_out or step.entries]
    has_made_something = not then.is_outward or any(step.writes for step in then.steps[:when])
    return not (has_made_something and all(map(is_clean_up, later)))


def _rank(check: Check, then: Then) -> int:
    expectation, source = check.expectation, check.sources[0].step if check.sources else None
    if source and source.exchanges:
        return _rank_of_reply(check, source)
    if then.is_outward and not source:
        is_on_a_page = any(step.browser_calls for step in then.steps)
        return OWN_DATA if check.is_about_own_data or is_on_a_page else NOTHING
    return _rank_of_claims(expectation.claims_about())


def _rank_of_claims(claims: set[str]) -> int:
    return SHAPE if claims and claims <= SHAPES else VALUE


def _rank_of_reply(check: Check, source: Step) -> int:
    expectation, stated = check.expectation, {each.part for each in check.step.comparisons}
    if stated:
        return HEADERS if stated == {"header"} else VALUE
    rank, parts = _rank_of_claims(expectation.claims_about("body")), expectation.parts
    if "body" in parts:
        return rank
    if "request" in expectation.words and not is_redirected(source):
        return OWN_DATA
    if parts - {"status"} or (is_redirected(source) and "url" in expectation.words):
        return HEADERS
    if parts or check.step.statement.context.must_raise:
        return STATUS
    is_about_the_exchange = expectation.words & {"elapsed", "url", "encoding", "reason", "http_version"}
    return rank if expectation.keys or (rank == VALUE and not is_about_the_exchange) else NOTHING


def is_redirected(step: Step) -> bool:
    return any(reply.status // 100 == 3 for _, reply in step.exchanges[:-1])


def _merged(checks: list[Check]) -> list[Aim]:
    aims: dict[Step, Aim] = {}
    for found in (aim for check in checks for aim in check.sources):
        aim = aims.setdefault(found.step, Aim(found.step, Expectation()))
        aim.expectation.add(found.expectation)
        aim.is_read |= found.is_read
    return list(aims.values())


def _refuse_if_a_value_is_meant(then: Then, timeline: Timeline) -> None:
    """A type or a presence is not what a test states, if it shows elsewhere that it is about a value."""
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
