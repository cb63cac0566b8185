"""Faults for a generated API test, which lists what it compares. Each breaks just what is stated."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from ..exchanges import Reply
from . import values
from .bodies import listed, with_document
from .envelopes import with_headers
from .expectation import Expectation
from .structures import MISSING, Path, members
from .texts import reworded
from .wrongs import Change

# These only lead to the values inside them.
CONTAINERS = {"object", "array", "filled"}
PRESENCES = {"anything", "captured", "captured_not_null"}


def stated_changes(comparisons: list[Any], spared: Collection[Path]) -> Iterator[Change[Reply]]:
    """Values come first, then what only has to be there, then objects and arrays as such."""

    def weakness(each: Any) -> int:
        return 2 if each.matcher.name in CONTAINERS else each.matcher.name in PRESENCES

    free = [each for each in comparisons if not _holds_spared(each, spared)]
    for each in sorted(free, key=weakness):
        if each.part == "header":
            yield Change(f"header {each.path[0]} {_words(each)}", partial(_in_header, each))
        elif each.part == "text":
            yield Change("the expected text changed", partial(_in_text, each))
        elif each.path or each.matcher.name != "object":
            yield Change(f"{listed([each.path])} {_words(each)}", partial(_in_json, each))


def _holds_spared(each: Any, spared: Collection[Path]) -> bool:
    return bool(each.part == "json" and any(path[: len(each.path)] == each.path for path in spared))


def _words(each: Any) -> str:
    if each.matcher.name == "equal_to":
        return "changed"
    return "added" if each.actual is MISSING else f"made other than {each.matcher}"


def _wrong(each: Any, actual: Any) -> Any:
    if each.matcher.name == "equal_to" and actual is not MISSING:
        return values.throughout(values.other)(actual, Expectation())
    if each.matcher.name == "array" and isinstance(actual, list):
        return values.longer(actual, Expectation())
    return each.matcher.wrong(actual)


def _in_json(each: Any, reply: Reply, _: Expectation) -> Reply:
    def at(node: Any, path: Path) -> Any:
        if not path:
            return _wrong(each, node)
        old = members(node)
        new = {**old, path[0]: at(old.get(path[0], MISSING), path[1:])}
        kept = {key: item for key, item in new.items() if item is not MISSING}
        return kept if isinstance(node, dict) else list(kept.values()) if isinstance(node, list) else node

    return replace(reply, body=with_document(reply.body, lambda document: at(document, each.path)))


def _in_header(each: Any, reply: Reply, _: Expectation) -> Reply:
    if each.actual is MISSING:
        return replace(reply, headers=[*reply.headers, (each.path[0], str(_wrong(each, MISSING)))])

    def change(text: str) -> Any:
        if each.matcher.name == "equal_to":
            return reworded(text, [str(each.matcher.arguments[0])])
        wrong = each.matcher.wrong(type(each.actual)(text))
        return wrong if wrong is MISSING else str(wrong)

    return with_headers(reply, [each.path[0].lower()], change)


def _in_text(each: Any, reply: Reply, _: Expectation) -> Reply:
    wrong = each.matcher.wrong(type(each.actual)(reply.body.decode(errors="replace")))
    return replace(reply, body=b"" if wrong is MISSING else str(wrong).encode())
