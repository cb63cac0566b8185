"""Faults in the reply that an API test examines."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from ..exchanges import Reply, WatchedExchange
from .aims import Aim, UnprovableError
from .bodies import Alteration, body_faults
from .timeline import Fault, Timeline
from .values import WRONG

Change = Callable[[Reply, list[Any]], Reply]
FRAMING = {"content-length", "content-encoding", "transfer-encoding", "connection"}


class NeededValueError(UnprovableError):
    pass


@dataclass
class ReplyFault(Fault):
    description: str
    aim: Aim
    # The request's place among those of its step. One that is repeated, as in polling, is hit each time.
    position: int
    change: Change

    def on_reply(self, timeline: Timeline, exchange: WatchedExchange, reply: Reply) -> Reply:
        step, aimed = timeline.step, self.aim.step
        in_set_up = step is timeline.set_up and not aimed.statement.expressions
        is_aimed = (step.statement is aimed.statement or in_set_up) and len(step.exchanges) > self.position
        if not is_aimed or exchange.method != aimed.exchanges[-1][0].method:
            return reply
        try:
            altered = self.change(reply, self.aim.expectation.unwanted_now(timeline.frame))
        except ValueError:
            # The reply is no longer JSON.
            return reply
        self.delivered |= altered != reply
        return altered


def reply_faults(aim: Aim, timeline: Timeline) -> list[Fault]:
    exchange, reply = aim.step.exchanges[-1]
    requests = [(other.method, other.path) for other, _ in aim.step.exchanges]
    position = requests.index(requests[-1])
    bodies = body_faults(reply.body, aim.expectation, partial(_is_needed, exchange, timeline.exchanges))
    body = [(text, partial(_with_body, alteration)) for text, alteration in bodies]
    status, parts = list(_status_changes(reply.status, aim)), aim.expectation.parts
    headers = list(_header_changes(reply, aim)) if "headers" in parts else []
    changes: list[tuple[str, Change]]
    if "body" in parts:
        changes = [*body]
    elif parts:
        changes = [*headers[:2], *(status if "status" in parts else []), *body]
    elif aim.step.statement.context.must_raise or "raise_for_status" in aim.expectation.words:
        # Any error status raises, so the faults must reach the status that doesn't.
        changes = [*body[:2], *status]
    else:
        changes = [*body[:3], *status]
    if not changes:
        raise NeededValueError(
            "Its clean-up needs every value that it checks, so none can be altered safely."
        )
    request = f"{exchange.method} {exchange.path.partition('?')[0]}"
    return [ReplyFault(f"{request}: {text}", aim, position, change) for text, change in changes]


def _is_needed(exchange: WatchedExchange, exchanges: list[WatchedExchange], value: Any) -> bool:
    """Whether the reply is where a later request got the value from."""
    if isinstance(value, bool) or not isinstance(value, (str, int)) or value == "":
        return False
    token = re.compile(rf"(?<![\w.]){re.escape(str(value))}(?![\w.])")
    first = next((other for other in exchanges if token.search(other.sent)), None)
    return first is not None and exchanges.index(first) > exchanges.index(exchange)


def _with_body(alteration: Alteration, reply: Reply, unwanted: list[Any]) -> Reply:
    return replace(reply, body=alteration(reply.body, unwanted))


def _status_changes(status: int, aim: Aim) -> Iterator[tuple[str, Change]]:
    unwanted = [int(value) for _, value in aim.expectation.unwanted if value in range(200, 600)]
    # One of the same class comes first, as raise_for_status would take the others before any assertion.
    similar = {2: [202, 200], 3: [], 4: [418, 400]}.get(status // 100, [501, 500])
    others = [
        *unwanted[:1],
        *[code for code in similar if code != status][:1],
        500 if status < 300 else 200,
        500,
    ]
    for code in dict.fromkeys(code for code in others if code != status):
        yield f"status {status} changed to {code}", partial(_with_status, code)


def _with_status(status: int, reply: Reply, _: list[Any]) -> Reply:
    return replace(reply, status=status)


def _header_changes(reply: Reply, aim: Aim) -> Iterator[tuple[str, Change]]:
    words = {word.lower().replace("_", "-") for word in aim.expectation.words}
    words |= {"set-cookie"} if "cookies" in words else set()
    words |= {"content-type"} if "mimetype" in words else set()
    names = sorted({name.lower() for name, _ in reply.headers} & words - FRAMING)

    def with_value(value: str | None, reply: Reply, _: list[Any]) -> Reply:
        kept = [(name, text) for name, text in reply.headers if name.lower() not in names]
        return replace(reply, headers=kept + [(name, value) for name in names if value])

    def with_unwanted(reply: Reply, unwanted: list[Any]) -> Reply:
        texts = [text for text in unwanted if isinstance(text, str)]
        altered = with_value(" ".join(texts), reply, [])
        return replace(reply, headers=altered.headers + [(text, WRONG) for text in texts if text.isascii()])

    if any(isinstance(value, str) for _, value in aim.expectation.unwanted):
        yield "the headers hold what should be absent", with_unwanted
    if names:
        yield f"header {', '.join(names)} changed", partial(with_value, WRONG)
        yield f"header {', '.join(names)} dropped", partial(with_value, None)
