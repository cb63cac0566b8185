"""Faults in the reply that an API test examines."""

from __future__ import annotations

import re
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from ..exchanges import Reply, WatchedExchange
from ..methods import SAFE_METHODS
from .aims import Aim, UnprovableError
from .bodies import alterations, needed_paths, parsed
from .envelopes import header_changes, redirect_changes, status_changes
from .expectation import Expectation
from .hurrying import hurried
from .points import HEADERS, SHAPE, STATUS, Point, is_redirected
from .stated import stated_changes
from .statements import Statement
from .structures import Path
from .timeline import Fault, Step, Timeline
from .wrongs import EMPTIED, Change

# By statement, or None for the fixtures: the places of the requests among those that it makes.
Targets = dict["Statement | None", set[int]]


class NeededValueError(UnprovableError):
    pass


@dataclass
class ReplyFault(Fault):
    description: str
    expectation: Expectation
    request: WatchedExchange
    targets: Targets
    change: Change[Reply]

    def __post_init__(self) -> None:
        self.is_fallback, self._hits = self.change.is_fallback, 0

    def installed(self, timeline: Timeline) -> AbstractContextManager[None]:
        return hurried(lambda: self._hits > (0 if timeline.step.statement.context.must_leave else 1))

    def on_reply(self, timeline: Timeline, exchange: WatchedExchange, reply: Reply) -> Reply:
        if not self._is_aimed(timeline, exchange):
            return reply
        altered = self.change.apply(reply, self.steady(self.expectation.now(timeline.frame)))
        self.delivered |= altered != reply
        self._hits += altered != reply
        return altered

    def _is_aimed(self, timeline: Timeline, exchange: WatchedExchange) -> bool:
        """A request that is repeated, as in a poll, is hit each time."""
        step = timeline.step
        places = self.targets.get(None if step is timeline.set_up else step.statement, set())
        earlier = [other.path for at, (other, _) in enumerate(step.exchanges) if at in places]
        return exchange.method == self.request.method and exchange.path in earlier


def reply_faults(aim: Aim, point: Point, timeline: Timeline) -> list[Fault]:
    expectation = aim.expectation
    is_about_the_way = (
        point.rank == HEADERS and is_redirected(aim.step) and expectation.words & {"url", "history", "geturl"}
    )
    hops = [pair for pair in aim.step.exchanges if pair[1].status // 100 == 3]
    exchange, reply = hops[-1] if is_about_the_way else aim.step.exchanges[-1]
    spared = needed_paths(reply.body, partial(_is_needed, exchange, timeline.exchanges))
    changes = (
        list(redirect_changes(reply.status)) if is_about_the_way else _changes(aim, point, reply, spared)
    )
    if not changes and spared and _changes(aim, point, reply, set()):
        raise NeededValueError(
            "Its clean-up needs every value that it checks, so none can be altered safely."
        )
    request = f"{exchange.method} {exchange.path.partition('?')[0]}"
    targets = _alike(exchange, reply, timeline)
    return [
        ReplyFault(f"{request}: {each.description}", expectation, exchange, targets, each) for each in changes
    ]


def _changes(aim: Aim, point: Point, reply: Reply, spared: set[Path]) -> list[Change[Reply]]:
    expectation, status = aim.expectation, list(status_changes(reply.status, aim.expectation))
    checks = [check for check in point.checks if any(source.step is aim.step for source in check.sources)]
    if comparisons := [each for check in reversed(checks) for each in check.step.comparisons]:
        return list(stated_changes(comparisons, spared))
    if point.rank == STATUS:
        return status
    if point.rank == HEADERS:
        return list(header_changes(reply, expectation))
    if point.rank < SHAPE:
        return []
    found = alterations(reply.body, expectation, expectation.claims_about("body"), spared)
    body = [Change(each.description, partial(_with_body, each), each.is_fallback) for each in found]
    if _only_finds_a_list_filled(aim, point, reply):
        return [each for each in body if not each.description.endswith(EMPTIED.words)]
    # A helper may have given the test either.
    return body if expectation.parts or expectation.keys else [*body[:2], *status]


def _only_finds_a_list_filled(aim: Aim, point: Point, reply: Reply) -> bool:
    """That says nothing of what the test has just written."""
    has_written = any(step.writes for step in point.then.steps[: max(0, point.then.index(aim.step))])
    if point.rank != SHAPE or aim.step.writes or not has_written:
        return False
    document = parsed(reply.body)
    for key in EMPTIED.paths(document, aim.expectation)[0]:
        document = document[key]
    return isinstance(document, list)


def _alike(request: WatchedExchange, reply: Reply, timeline: Timeline) -> Targets:
    """The request, and each one like it that had no reason to get another answer."""
    steps: list[Step] = [timeline.set_up, *timeline.steps]
    order = {exchange: at for at, exchange in enumerate(timeline.exchanges)}
    targets: Targets = {}
    for step in steps:
        for place, (other, answer) in enumerate(step.exchanges):
            first, last = sorted((order[other], order[request]))
            if other.sent == request.sent and other.method == request.method:
                writes = [
                    each for each in timeline.exchanges[first + 1 : last] if each.method not in SAFE_METHODS
                ]
                is_same = request.method in SAFE_METHODS or answer.body == reply.body
                fares_alike = answer.status == reply.status or step.statement.context.must_leave
                if is_same and fares_alike and not writes:
                    targets.setdefault(None if step is timeline.set_up else step.statement, set()).add(place)
    return targets


def _is_needed(exchange: WatchedExchange, exchanges: list[WatchedExchange], value: Any) -> bool:
    """Whether the reply is where a later request got the value from."""
    may_be_sent = isinstance(value, (str, int)) and not isinstance(value, bool) and value != ""
    if not may_be_sent or exchange is exchanges[-1]:
        return False
    token = re.compile(rf"(?<![\w.]){re.escape(str(value))}(?![\w.])")
    first = next((other for other in exchanges if token.search(other.sent)), None)
    return first is not None and exchanges.index(first) > exchanges.index(exchange)


def _with_body(alteration: Change[bytes], reply: Reply, expected: Expectation) -> Reply:
    return replace(reply, body=alteration.apply(reply.body, expected))
