"""The table of matchers. Parsing, generated code, the sign-in, Gherkin and proof all read it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from .texts import find_parts
from .values import MISSING, BodyText, Untyped, as_text, is_same

ALTERED = "altered"


@dataclass(frozen=True)
class Matcher:
    """Says something of a value. Calling it gives it its arguments."""

    name: str
    # Completes "the value is".
    wording: str
    # Each of these takes the actual value, then the arguments.
    test: Callable[..., Any]
    captures: Callable[..., list[tuple[str, Any]]] = lambda *_: []
    arguments: tuple[Any, ...] = ()

    def __call__(self, *arguments: Any) -> Matcher:
        return replace(self, arguments=arguments)

    def __repr__(self) -> str:
        return f"<{self}>"

    def __str__(self) -> str:
        return self.wording.format(" + ".join(map(repr, self.arguments)))

    def holds(self, actual: Any) -> bool:
        return actual is not MISSING and bool(self.test(actual, *self.arguments))

    def wrong(self, actual: Any) -> Any:
        """A value that this matcher refuses, for showing that a test can fail."""
        others = [type(actual)(ALTERED)] if isinstance(actual, Untyped) else [ALTERED]
        return next((other for other in others if not self.holds(other)), MISSING)


def _equals(actual: Any, expected: Any) -> bool:
    if isinstance(actual, BodyText):
        return find_parts(actual, [as_text(expected)]) is not None
    return is_same(actual, expected)


def _fits(actual: Any, *parts: Any) -> bool:
    return isinstance(actual, str) and find_parts(actual, parts) is not None


def _taken(actual: Any, name: str) -> list[tuple[str, Any]]:
    return [(name, actual)]


def _taken_from_gaps(actual: str, *parts: Any) -> list[tuple[str, Any]]:
    texts = iter(find_parts(actual, parts) or ())
    gaps = [(part, Untyped(next(texts))) for part in parts if isinstance(part, Matcher)]
    return [each for gap, text in gaps for each in gap.captures(text, *gap.arguments)]


class Is:
    equal_to = Matcher("equal_to", "{}", _equals)
    anything = Matcher("anything", "there", lambda value: not isinstance(value, BodyText) or value)
    captured = Matcher("captured", "there", lambda value, _: Is.anything.holds(value), _taken)
    # For a capture in quotes. People quote that of a numeric id too.
    captured_not_null = Matcher("captured_not_null", "not null", lambda value, _: value is not None, _taken)
    like = Matcher("like", "like {}", _fits, _taken_from_gaps)
