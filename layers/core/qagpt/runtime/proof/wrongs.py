"""The wrong answers that would break each claim, for a reply, a result, a page's text and a file alike."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from . import values
from .claims import SHAPES
from .expectation import Expectation
from .structures import MISSING, SEQUENCES, Path, each_member, members, name_of, named_paths

ORDERING_CALLS = {"sorted", "sort", "zip", "pairwise", "index"}

T = TypeVar("T")


@dataclass(frozen=True)
class Change(Generic[T]):
    """A wrong that has been fitted to one reply, or to one body."""

    description: str
    apply: Callable[[T, Expectation], T]
    is_fallback: bool = False


@dataclass(frozen=True)
class Wrong:
    # Follows the name of what is altered.
    words: str
    change: Callable[[Any, Expectation], Any]
    # Whether it also strikes the lists that hold the named fields, or the whole that they are part of.
    on_lists: bool = False
    on_whole: bool = False
    # Whether it leaves what is there in its place.
    only_adds: bool = False
    # Of several named fields, the one to alter alone: the test may compare them with each other.
    only: int | None = None
    is_fallback: bool = False

    def paths(self, value: Any, expected: Expectation) -> list[Path]:
        keys = expected.members | expected.needles if self is DROPPED else ()
        is_of_the_field = self in (DROPPED, NULLED, RETYPED, EMPTIED)
        quoted = () if is_of_the_field else expected.words | expected.needles
        paths = list(named_paths(value, keys, ())) or list(named_paths(value, expected.words, quoted))
        if self.only is None:
            return paths or ([] if self is DROPPED else [()])
        names = list(dict.fromkeys(map(name_of, paths)))
        return [path for path in paths if len(names) > 1 and name_of(path) == names[self.only]]

    def apply(self, value: Any, expected: Expectation, spared: Collection[Path] = ()) -> Any:
        """The value itself, where this doesn't apply to it."""
        aimed = set(self.paths(value, expected))
        on_the_way = {path[:end] for path in aimed for end in range(len(path))}
        holds_spared = {path[:end] for path in spared for end in range(len(path))}

        def visit(node: Any, path: Path, is_inside: bool) -> Any:
            is_aimed = is_inside or path in aimed
            if path in spared or not (is_aimed or path in on_the_way):
                return node
            may_change = self.only_adds or path not in holds_spared
            if is_aimed and may_change and not (self.on_lists and _holds_lists(node, path)):
                return self.change(node, expected)
            node = each_member(node, lambda key, item: visit(item, (*path, key), is_aimed), expected.words)
            also = (self.on_lists and isinstance(node, SEQUENCES)) or (self.on_whole and not path)
            return self.change(node, expected) if also and may_change else node

        return visit(value, (), False)


def _holds_lists(node: Any, path: Path) -> bool:
    """A whole of which the test names nothing, as when a helper picks the list from it."""
    is_holder = not path and not isinstance(node, (Mapping, *SEQUENCES))
    return is_holder and any(isinstance(item, SEQUENCES) for item in members(node).values())


def _filled(value: Any, expected: Expectation) -> Any:
    """With what the test searches it for, or with the key that it finds missing."""
    sought = replace(expected, unwanted=expected.wanted)
    if expected.picks and (found := values.with_unwanted(value, sought)) is not value:
        return found
    if isinstance(value, Mapping) and expected.keys - value.keys():
        return values.longer(value, expected)
    return CHANGED.change(value, expected)


def _one_at_a_time(wrong: Wrong) -> list[Wrong]:
    return [replace(wrong, words=f"{wrong.words} alone", only=at) for at in (0, -1)]


CHANGED = Wrong("changed", values.throughout(values.other))
DROPPED = Wrong("dropped", lambda *_: MISSING)
EMPTIED = Wrong("emptied", values.emptied)
NULLED = Wrong("set to null", lambda *_: None)
RETYPED = Wrong("given another type", values.retyped)
UNWANTED = Wrong("given what should be absent", values.with_unwanted, on_whole=True, only_adds=True)
REORDERED = Wrong("reversed", values.reordered, on_lists=True)
LONGER = Wrong("made longer", values.longer, on_lists=True, only_adds=True)
RAISED = Wrong("raised", values.moved(lambda number: number * 2 + 1, 1))
LOWERED = Wrong("lowered", values.moved(lambda _: 0, -1))
HALVED = Wrong("halved", values.moved(lambda number: number / 2, -1))
ONE_LESS = Wrong("lowered by one", values.moved(lambda number: max(0, number - 1), -1))
# In the order in which they are tried. A claim that is not here, such as "idle", nothing plausible breaks.
WRONGS: dict[str, list[Wrong]] = {
    "order": [REORDERED],
    "keys": [DROPPED],
    "equal": [CHANGED, *_one_at_a_time(CHANGED)],
    "empty": [Wrong("changed", _filled)],
    "absent": [UNWANTED],
    "longer": [LONGER],
    "shorter": [EMPTIED],
    "pattern": [Wrong("given another form", values.throughout(values.misshapen))],
    "lower": [LOWERED, *_one_at_a_time(LOWERED)],
    "halved": [HALVED],
    "higher": [RAISED, *_one_at_a_time(RAISED)],
    "less": [ONE_LESS, Wrong("made shorter", values.shorter, on_lists=True)],
    "member": [DROPPED],
    "type": [RETYPED],
    "filled": [EMPTIED],
    "not_none": [NULLED],
}


def wrongs_for(claims: set[str], expected: Expectation) -> Iterator[Wrong]:
    """The first for each claim, then the others. Types and presence count only where they are all it has."""
    chosen = claims - SHAPES or claims or {"equal"}
    if chosen & {"lower", "higher"} and expected.calls & ORDERING_CALLS:
        chosen = {"order", *chosen}
    lists = [wrongs for claim, wrongs in WRONGS.items() if claim in chosen]
    yield from dict.fromkeys(wrongs[0] for wrongs in lists)
    if "equal" in chosen:
        yield from [REORDERED] if expected.calls & ORDERING_CALLS else []
        # `"id" in x` may have been about a key, and `count` about the number of items.
        is_of_keys = "member" in claims and expected.members <= expected.needles
        yield from [DROPPED] if is_of_keys or expected.calls & {"set", "sorted", "list"} else []
        yield from [LONGER] if expected.calls & {"count", "len", "Counter"} else []
    # One field alone is altered only where the test may be comparing it with another.
    relates = len(expected.keys or expected.words - expected.calls) > 1
    yield from (wrong for wrongs in lists for wrong in wrongs[1:] if relates or wrong.only is None)
    if "equal" in chosen:
        yield replace(HALVED, is_fallback=True)
