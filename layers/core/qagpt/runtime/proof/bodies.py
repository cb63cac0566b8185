"""Wrong versions of a reply's body, or of a file, altered only where the test looks."""

from __future__ import annotations

import json
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from typing import Any

from . import values, wrongs
from .expectation import Expectation
from .peeking import strings_in
from .structures import MISSING, Path, leaves, name_of
from .texts import malformed, renumbered
from .wrongs import Change, Wrong, wrongs_for

MAX_NAMED = 3


def alterations(
    body: bytes, expected: Expectation, claims: set[str], spared: Collection[Path] = ()
) -> Iterator[Change[bytes]]:
    """Those that make a difference to this body, each a different one."""
    document, seen = parsed(body), {body}
    chosen = list(wrongs_for(claims, expected))
    if document is MISSING:
        candidates = [alteration for wrong in chosen for alteration in _in_text(wrong)]
    else:
        candidates = [_in_json(wrong, document, expected, spared) for wrong in chosen]
    for alteration in candidates:
        if (altered := alteration.apply(body, expected)) not in seen:
            seen.add(altered)
            yield alteration


def parsed(body: bytes) -> Any:
    try:
        return json.loads(body)
    except ValueError:
        return MISSING


def with_document(body: bytes, change: Callable[[Any], Any]) -> bytes:
    document = parsed(body)
    altered = document if document is MISSING else change(document)
    # No reply is null as a whole.
    is_unusable = altered is document or altered is None or altered is MISSING
    return (
        body if is_unusable else json.dumps(altered, default=str, ensure_ascii=False).encode(errors="replace")
    )


def needed_paths(body: bytes, is_needed: Callable[[Any], bool]) -> set[Path]:
    return {path for path, value in leaves(parsed(body)) if is_needed(value)}


def listed(paths: list[Path]) -> str:
    names = list(dict.fromkeys(map(name_of, paths)))
    more = f" and {len(names) - MAX_NAMED} more" if len(names) > MAX_NAMED else ""
    return ", ".join(name or "the body" for name in names[:MAX_NAMED]) + more


def _in_json(wrong: Wrong, document: Any, expected: Expectation, spared: Collection[Path]) -> Change[bytes]:
    def apply(body: bytes, now: Expectation) -> bytes:
        return with_document(body, lambda fresh: wrong.apply(fresh, now, spared))

    paths = [path for path in wrong.paths(document, expected) if path not in spared]
    return Change(f"{listed(paths)} {wrong.words}", apply, wrong.is_fallback)


def _in_text(wrong: Wrong) -> Iterator[Change[bytes]]:
    def alteration(words: str, change: Callable[[str, Expectation], str]) -> Change[bytes]:
        def apply(body: bytes, now: Expectation) -> bytes:
            return change(body.decode(errors="surrogateescape"), now).encode(errors="surrogateescape")

        return Change(words, apply, wrong.is_fallback)

    if wrong is wrongs.UNWANTED:
        yield alteration(f"the body {wrong.words}", _with_unwanted)
    elif wrong is wrongs.REORDERED:
        yield alteration("the lines reversed", lambda text, _: values.reversed_lines(text))
    elif wrong in wrongs.WRONGS["pattern"]:
        yield alteration("what the pattern finds changed", _without_patterns)
    elif wrong is wrongs.CHANGED:
        yield alteration("the expected text changed", wrong.change)
        yield alteration(
            "the numbers changed", lambda text, _: renumbered(text, lambda number: number + 1, 1)
        )
    elif wrong.only is None and wrong not in (wrongs.DROPPED, wrongs.NULLED, wrongs.RETYPED):
        yield alteration(
            f"the body {wrong.words}", lambda text, now: wrong.change(text, replace(now, picks=set()))
        )


def _without_patterns(text: str, expected: Expectation) -> str:
    return malformed(text, expected.patterns, is_document=True)


def _with_unwanted(text: str, expected: Expectation) -> str:
    """As a last row, where the text is a table."""
    lines = text.splitlines()
    columns = lines[0].count(",") + 1 if len(lines) > 1 else 1
    added = [",".join([each] * columns) for each in strings_in(expected.unwanted_values)]
    return "\n".join([text.rstrip("\n"), *added]) if added else text
