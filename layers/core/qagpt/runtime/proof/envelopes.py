"""Wrong statuses and headers."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from ..exchanges import Reply
from . import wrongs
from .expectation import Expectation
from .structures import MISSING
from .texts import WRONG
from .wrongs import Change, Wrong, wrongs_for

FRAMING = {"content-encoding", "transfer-encoding", "connection"}
NAMED_BY_ATTRIBUTE = {"cookies": "set-cookie", "get-cookie": "set-cookie", "mimetype": "content-type"}


def status_changes(status: int, expected: Expectation) -> Iterator[Change[Reply]]:
    """A test has to tell success from refusal, so one that the test tolerates comes first."""
    unwanted = [value for value in expected.unwanted_values if isinstance(value, int)]
    is_refusal = status >= 400
    opposites = (
        range(200, 300) if is_refusal else range(400, 600) if status < 300 else [*range(200, 300), 404]
    )
    tolerated = (
        sorted(expected.numbers.intersection(opposites)) if expected.claims_about() == {"equal"} else []
    )
    usual = [404, 400, 403] if status < 300 else [200, 201]
    first = next(
        code for code in [*tolerated, *usual, 422] if is_refusal or code not in unwanted or status >= 300
    )
    yield Change(f"status {status} changed to {first}", partial(_with_status, first))
    # raise_for_status() may have taken that before any assertion did.
    similar = {2: [202, 200], 3: [303, 307], 4: [418, 400]}.get(status // 100, [501, 500])
    code = next(code for code in similar if code != status)
    yield Change(f"status {status} changed to {code}", partial(_with_status, code), is_fallback=True)


def redirect_changes(status: int) -> Iterator[Change[Reply]]:
    yield Change("the redirect left out", partial(_with_status, 200))
    code = 307 if status != 307 else 308
    yield Change(f"status {status} changed to {code}", partial(_with_status, code), is_fallback=True)


def _with_status(status: int, reply: Reply, _: Expectation) -> Reply:
    return replace(reply, status=status)


def header_changes(reply: Reply, expected: Expectation) -> Iterator[Change[Reply]]:
    words = {word.lower().replace("_", "-") for word in expected.words}
    words |= {name for word, name in NAMED_BY_ATTRIBUTE.items() if word in words}
    names = sorted({name.lower() for name, _ in reply.headers} & words - FRAMING)
    for wrong in wrongs_for(expected.claims_about("headers"), expected):
        if wrong is wrongs.UNWANTED or wrong in wrongs.WRONGS["empty"]:
            yield Change("the headers given what should be absent", partial(_with_unwanted, names))
        if names and wrong.only is None and wrong not in (wrongs.UNWANTED, wrongs.RETYPED):
            words_for_it = "dropped" if wrong is wrongs.NULLED else wrong.words
            change = partial(_with_wrong, names, wrong)
            yield Change(f"header {', '.join(names)} {words_for_it}", change, wrong.is_fallback)


def with_headers(reply: Reply, names: list[str], change: Callable[[str], object]) -> Reply:
    """A header is dropped unless the change gives a text."""
    changed = [(name, change(text) if name.lower() in names else text) for name, text in reply.headers]
    return replace(reply, headers=[(name, text) for name, text in changed if isinstance(text, str)])


def _with_wrong(names: list[str], wrong: Wrong, reply: Reply, expected: Expectation) -> Reply:
    def change(text: str) -> object:
        is_of_cookies = expected.words & {"cookies", "get_cookie"}
        cookie = re.fullmatch(r"([^=]+=)([^;]*)(.*)", text) if is_of_cookies else None
        if not cookie:
            return wrong.change(text, expected)
        new = wrong.change(cookie[2], expected)
        return cookie[1] + new + cookie[3] if isinstance(new, str) and new else MISSING

    return with_headers(reply, names, change)


def _with_unwanted(names: list[str], reply: Reply, expected: Expectation) -> Reply:
    texts = [text for text in expected.unwanted_values if isinstance(text, str) and text.isascii()]
    absent = [text for text in [*texts, *sorted(expected.keys)] if re.fullmatch(r"[\w-]+", text)]
    absent = [name for name in absent if name.lower() not in names]
    added = [
        ("Set-Cookie", f"{name}={WRONG}") if "cookies" in expected.words else (name, WRONG) for name in absent
    ]
    altered = with_headers(reply, names, lambda text: next((each for each in texts if each != text), text))
    return replace(reply, headers=altered.headers + added)
