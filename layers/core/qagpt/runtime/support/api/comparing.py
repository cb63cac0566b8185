"""An expected value against the actual one, as a flat list of comparisons."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from .matchers import Is, Matcher
from .values import MISSING, Untyped, is_same, spelled

_OBJECT = Matcher("object", "an object", lambda value: isinstance(value, dict))
_ARRAY = Matcher(
    "array", "an array of length {}", lambda value, length: isinstance(value, list) and len(value) == length
)
_FILLED = Matcher("filled", "an array with items", lambda value: isinstance(value, list) and bool(value))


@dataclass(frozen=True)
class Comparison:
    # "json", "text" or "header".
    part: str
    # The keys and indexes that lead to the value, or the header's name.
    path: tuple[Any, ...]
    actual: Any
    matcher: Matcher

    @property
    def holds(self) -> bool:
        return self.matcher.holds(self.actual)

    @property
    def captures(self) -> list[tuple[str, Any]]:
        return self.matcher.captures(self.actual, *self.matcher.arguments)

    @property
    def problem(self) -> str:
        name, wanted = self.matcher.name, str(self.matcher)
        if self.part == "text":
            verb = {"equal_to": "contain", "other_than": "not contain"}.get(name)
            claim = f"{verb} {spelled(self.matcher.arguments[0])}" if verb else f"be {wanted}"
            return f"the body should {claim}, but is {self.actual!r}"
        if self.part == "header" and self.actual is MISSING:
            return f"there is no header {self.path[0]}, which should be {wanted}"
        if self.actual is MISSING:
            return f"{_place(self.path[:-1])} has no field {self.path[-1]!r}, which should be {wanted}"
        place, got = self.path[0] if self.part == "header" else _place(self.path), spelled(self.actual)
        if name == "equal_to" and len(got) < 80:
            return f"{place} is {got}, not {wanted}"
        length = (
            f"of length {len(self.actual)}: " if "length" in wanted and isinstance(self.actual, list) else ""
        )
        return f"{place} should be {wanted}, but is {length}{got}"


def matcher_for(expected: Any) -> Matcher:
    return expected if isinstance(expected, Matcher) else Is.equal_to(expected)


def compare(actual: Any, expected: Any, path: tuple[Any, ...] = ()) -> Iterator[Comparison]:
    """An object may have further fields. An array must have the same length and order."""
    if isinstance(expected, dict):
        yield Comparison("json", path, actual, _OBJECT)
        for key, member in expected.items() if isinstance(actual, dict) else ():
            yield from compare(actual.get(key, MISSING), member, (*path, key))
    elif isinstance(expected, list) and expected and expected[0] is Is.each:
        # Anything at all is true of each item of an empty array.
        yield Comparison("json", path, actual, _FILLED)
        for index, item in enumerate(actual if isinstance(actual, list) else ()):
            yield from compare(item, expected[1], (*path, index))
    elif isinstance(expected, list) and expected and (expected[0] is Is.any_order or expected[-1] is ...):
        yield Comparison("json", path, actual, _unordered(actual, expected))
    elif isinstance(expected, list):
        yield Comparison("json", path, actual, _ARRAY(len(expected)))
        for index, item in enumerate(expected[: len(actual)] if isinstance(actual, list) else ()):
            yield from compare(actual[index], item, (*path, index))
    else:
        yield Comparison("json", path, actual, matcher_for(expected))


def _unordered(first: Any, expected: list[Any]) -> Matcher:
    """Each expected item needs an item of its own."""
    wanted = [item for item in expected if item is not Is.any_order and item is not ...]
    has_others = expected[-1] is ...
    first_pairs = _paired(first, wanted) if isinstance(first, list) else None

    def pairs(actual: Any) -> list[Comparison] | None:
        if not isinstance(actual, list) or not (has_others or len(actual) == len(wanted)):
            return None
        return first_pairs if actual is first else _paired(actual, wanted)

    def near(actual: list[Any], _: Any) -> list[Any]:
        return [[item for item in actual if not wanted or _fitting(item, wanted[0]) is None]]

    wording = "an array that holds " + ("{} among others" if has_others else "just {}, in any order")
    return Matcher(
        "unordered",
        wording,
        test=lambda actual, _: pairs(actual) is not None,
        near=near,
        captures=lambda actual, _: [found for each in pairs(actual) or () for found in each.captures],
    )(wanted)


def _fitting(item: Any, expected: Any) -> list[Comparison] | None:
    comparisons = []
    for each in compare(item, expected):
        if not each.holds:
            return None
        comparisons.append(each)
    return comparisons


def _paired(items: list[Any], wanted: list[Any]) -> list[Comparison] | None:
    """An expected item gives way to a later one that needs its partner, if it can have another."""
    fits = [[_fitting(item, one) for item in items] for one in wanted]
    partner_of: dict[int, int] = {}

    def place(one: int, tried: set[int]) -> bool:
        for item in sorted((at for at, fit in enumerate(fits[one]) if fit), key=partner_of.__contains__):
            if item not in tried:
                tried.add(item)
                if item not in partner_of or place(partner_of[item], tried):
                    partner_of[item] = one
                    return True
        return False

    if not all(place(one, set()) for one in range(len(wanted))):
        return None
    return [each for item, one in partner_of.items() for each in fits[one][item] or ()]


def verify(comparisons: list[Comparison]) -> dict[str, Any]:
    """Fails at the first that doesn't hold. Gives what they capture, by name."""
    __tracebackhide__ = True
    found: dict[str, Any] = {}
    for each in comparisons:
        if not each.holds:
            raise AssertionError(each.problem)
        for name, value in each.captures:
            if not is_same(value, found.setdefault(name, value)):
                raise AssertionError(f"{name} is both {spelled(found[name])} and {spelled(value)}")
    return {name: typed(value) for name, value in found.items()}


def typed(value: Any) -> Any:
    return str(value) if isinstance(value, Untyped) else value


def _place(path: tuple[Any, ...]) -> str:
    return "body" + "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in path)
