"""Wrong versions of a reply's body, altered only where the test looks."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any, Union

from .expectation import Expectation
from .values import WRONG, changed, emptied, retyped, with_unwanted

Path = tuple[Union[str, int], ...]
# From the body and the values that must be absent, to the wrong body.
Alteration = Callable[[bytes, list[Any]], bytes]

DROPPED = object()
SHORTEST_WORD = 3
MAX_NAMED = 3


def body_faults(
    body: bytes, expectation: Expectation, is_needed: Callable[[Any], bool]
) -> Iterator[tuple[str, Alteration]]:
    """`is_needed` tells the values that a later request depends on. Those are left alone."""
    try:
        document = json.loads(body)
    except ValueError:
        yield from _text_faults(body, expectation)
        return
    aimed = list(_aimed(document, expectation.words, ())) or [()]
    paths = [spare for path in aimed for spare in _spare(_at(document, path), path, is_needed)]
    names = _names(paths)
    if any(value is not None for _, value in expectation.unwanted) or (expectation.unwanted and all(paths)):
        absent_keys = {key for key in expectation.keys if json.dumps(key).encode() not in body}
        yield "the body holds what should be absent", partial(_add, document, paths, absent_keys)
    if paths:
        yield f"{names} changed", partial(_alter, document, paths, partial(_changed, expectation.keys))
        yield f"{names} dropped", partial(_alter, document, paths, _dropped)
        yield f"{names} given another type", partial(_alter, document, paths, retyped)


def _text_faults(body: bytes, expectation: Expectation) -> Iterator[tuple[str, Alteration]]:
    def add(body: bytes, unwanted: list[Any]) -> bytes:
        return body + b" ".join(item if isinstance(item, bytes) else str(item).encode() for item in unwanted)

    if expectation.unwanted:
        yield "the body holds what should be absent", add
    words = sorted((word.encode() for word in expectation.words if len(word) >= SHORTEST_WORD), key=len)
    pattern = re.compile(b"|".join(map(re.escape, reversed(words))), re.IGNORECASE)
    if words and pattern.search(body):
        yield "the expected text changed", lambda body, _: pattern.sub(WRONG.encode(), body)
    yield "the body replaced", lambda *_: WRONG.encode()
    if body:
        yield "the body emptied", lambda *_: b""


def _members(value: Any) -> list[tuple[Any, Any]]:
    return list(
        value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    )


def _at(document: Any, path: Path) -> Any:
    for key in path:
        document = document[key]
    return document


def _aimed(value: Any, words: set[str], path: Path) -> Iterator[Path]:
    """The innermost fields that the assertions name, by key or by value."""
    for key, member in _members(value):
        inner = list(_aimed(member, words, (*path, key)))
        is_quoted = isinstance(member, str) and member in words
        yield from inner or ([(*path, key)] if key in words or is_quoted else [])


def _spare(value: Any, path: Path, is_needed: Callable[[Any], bool]) -> list[Path]:
    members = _members(value)
    if not members:
        return [] if is_needed(value) else [path]
    inner = [_spare(member, (*path, key), is_needed) for key, member in members]
    is_whole = all(paths == [(*path, key)] for paths, (key, _) in zip(inner, members))
    return [path] if is_whole else [spare for paths in inner for spare in paths]


def _names(paths: list[Path]) -> str:
    names = list(dict.fromkeys(".".join(key for key in path if isinstance(key, str)) for path in paths))
    more = f" and {len(names) - MAX_NAMED} more" if len(names) > MAX_NAMED else ""
    return ", ".join(name or "the body" for name in names[:MAX_NAMED]) + more


def _changed(keys: set[str], value: Any) -> Any:
    if not isinstance(value, list):
        return changed(value)
    items = [changed(item) for item in value]
    return [*items, items[-1] if items else dict.fromkeys(keys, WRONG) or WRONG]


def _dropped(value: Any) -> Any:
    return emptied(value) if isinstance(value, (list, dict)) and value else DROPPED


def _add(clean: Any, paths: list[Path], absent_keys: set[str], body: bytes, unwanted: list[Any]) -> bytes:
    def add(value: Any) -> Any:
        if isinstance(value, list) and absent_keys:
            return [*value, *(dict.fromkeys(absent_keys, item) for item in unwanted)]
        return with_unwanted(value, unwanted)

    return _alter(clean, [*filter(None, paths), ()], add, body, unwanted)


def _alter(clean: Any, paths: list[Path], wrong: Callable[[Any], Any], body: bytes, _: list[Any]) -> bytes:
    holder = {"body": json.loads(body)}
    before = json.dumps(holder["body"])
    paths = [tuple(_followed(path, clean, holder["body"])) for path in paths]
    # Backwards, so that dropping an item doesn't move those still to come.
    for *parents, key in (("body", *path) for path in reversed(paths)):
        with suppress(LookupError, TypeError):
            parent = _at(holder, tuple(parents))
            parent[key] = wrong(parent[key])
            if parent[key] is DROPPED:
                del parent[key]
    after = json.dumps(holder.get("body"), default=str)
    return body if after == before else after.encode()


def _followed(path: Path, clean: Any, fresh: Any) -> Iterator[str | int]:
    """The clean run's path in this run's body, where a key such as an id may be new."""
    for key in path:
        earlier, members = dict(_members(clean)), dict(_members(fresh))
        gone = [name for name in earlier if name not in members]
        new = [name for name in members if name not in earlier]
        now = dict(zip(gone, new)).get(key, key)
        yield now
        clean, fresh = earlier.get(key), members.get(now)
