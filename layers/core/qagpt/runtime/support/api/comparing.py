"""An expected value against the actual one, as a flat list of comparisons."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from .matchers import Is, Matcher
from .values import MISSING, Untyped, is_same

_OBJECT = Matcher("object", "an object", lambda value: isinstance(value, dict))
_ARRAY = Matcher(
    "array", "an array of length {}", lambda value, length: isinstance(value, list) and len(value) == length
)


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
        if self.part == "text":
            verb = "contain" if self.matcher.name == "equal_to" else "be"
            return f"the body should {verb} {self.matcher}, but is {self.actual!r}"
        if self.part == "header" and self.actual is MISSING:
            return f"there is no header {self.path[0]}, which should be {self.matcher}"
        if self.actual is MISSING:
            return f"{_place(self.path[:-1])} has no field {self.path[-1]!r}, which should be {self.matcher}"
        place = self.path[0] if self.part == "header" else _place(self.path)
        if self.matcher.name == "equal_to" and len(repr(self.actual)) < 80:
            return f"{place} is {self.actual!r}, not {self.matcher}"
        return f"{place} should be {self.matcher}, but is {self.actual!r}"


def matcher_for(expected: Any) -> Matcher:
    return expected if isinstance(expected, Matcher) else Is.equal_to(expected)


def compare(actual: Any, expected: Any, path: tuple[Any, ...] = ()) -> Iterator[Comparison]:
    """An object may have further fields. An array must have the same length and order."""
    if isinstance(expected, dict):
        yield Comparison("json", path, actual, _OBJECT)
        for key, member in expected.items() if isinstance(actual, dict) else ():
            yield from compare(actual.get(key, MISSING), member, (*path, key))
    elif isinstance(expected, list):
        yield Comparison("json", path, actual, _ARRAY(len(expected)))
        for index, item in enumerate(expected[: len(actual)] if isinstance(actual, list) else ()):
            yield from compare(actual[index], item, (*path, index))
    else:
        yield Comparison("json", path, actual, matcher_for(expected))


def verify(comparisons: list[Comparison]) -> dict[str, Any]:
    """Fails at the first that doesn't hold. Gives what they capture, by name."""
    __tracebackhide__ = True
    found: dict[str, Any] = {}
    for each in comparisons:
        if not each.holds:
            raise AssertionError(each.problem)
        for name, value in each.captures:
            if not is_same(value, found.setdefault(name, value)):
                raise AssertionError(f"{name} is both {found[name]!r} and {value!r}")
    return {name: typed(value) for name, value in found.items()}


def typed(value: Any) -> Any:
    return str(value) if isinstance(value, Untyped) else value


def _place(path: tuple[Any, ...]) -> str:
    return "body" + "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in path)
