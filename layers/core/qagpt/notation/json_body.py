"""JSON in which a bare `{{variable}}`, or in a response a matcher, may stand for a whole value."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from qagpt.limits import NESTING_LEVELS, too_deep
from qagpt.notation.matchers import Check, read_matcher, sole_matcher
from qagpt.notation.variables import MATCHER, VARIABLE, Variable, name_of, sole_variable

_STRING = r'"(?:[^"\\]|\\.)*+"?'
_TOKEN = re.compile(
    rf'{VARIABLE.pattern}|(?P<quote>"?){MATCHER.pattern}(?P=quote)|{_STRING}|NaN|Infinity|\.\.\.|…|\xa0|[][{{}}]'
)


def parse_json(text: str, is_expected: bool = False) -> Any:
    """The value, with a Variable for each bare one. Raises ValueError unless it is JSON.

    An expected one may also hold a Check for each matcher, and `...` for an array's other items.
    """
    marked: list[Any] = []

    def mark(token: re.Match[str]) -> str:
        if token[0] in ("NaN", "Infinity"):
            raise ValueError(f"{token[0]} is not a JSON value")
        if token[1]:
            marked.append(Variable(name_of(token[1])))
        elif is_expected and token["matcher"]:
            marked.append(read_matcher(token, parse_json, in_quotes=bool(token["quote"])))
        elif is_expected and token[0] in ("...", "…"):
            marked.append(...)
        else:
            return " " if token[0] == "\xa0" else token[0]
        # The parser hands each NaN to parse_constant, in the order of the text.
        return "NaN"

    plain, bare = _TOKEN.sub(mark, text), iter(marked)
    return json.loads(
        plain, parse_constant=lambda _: next(bare), parse_float=_exact, object_pairs_hook=_object
    )


def check_in(text: str) -> Check | None:
    """The matcher, when the text is one and nothing else."""
    found = sole_matcher(text)
    return read_matcher(found, parse_json) if found else None


def json_problem(error: ValueError) -> str:
    """The parser's own words end in "at", for a place that is given apart."""
    if not isinstance(error, json.JSONDecodeError):
        return str(error)
    if re.search("[“”„‘’]", error.doc[error.doc.rfind("\n", 0, error.pos) + 1 :].partition("\n")[0]):
        return 'it has curly quotes, where JSON needs straight ones: "'
    if error.doc[error.pos : error.pos + 1] == "\xa0":
        return "it has a no-break space, where JSON needs a plain one"
    is_open = error.msg.startswith(("Unterminated string", "Invalid control")) and "\t" not in error.doc
    return "a string has no closing quote" if is_open else re.sub(r"( starting)? at$", "", error.msg)


def values_within(value: Any) -> Iterator[Any]:
    """The value itself, and all that it holds at any depth."""
    yield value
    for member in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from values_within(member)


def whole_variables(value: Any) -> Iterator[str]:
    """The variables that stand for a whole value, bare or in quotes."""
    for each in values_within(value):
        if isinstance(each, Variable):
            yield each.name
        elif isinstance(each, str) and (name := sole_variable(each)):
            yield name


def refuse_deep_nesting(text: str, file: str, line: int) -> None:
    depth = 0
    for token in _TOKEN.finditer(text):
        depth = max(0, depth + (token[0] in ("[", "{")) - (token[0] in ("]", "}")))
        if depth > NESTING_LEVELS:
            raise too_deep("the value", file, line, "Use a flatter example.")


def _object(members: list[tuple[str, Any]]) -> dict[str, Any]:
    for name, count in Counter(name for name, _ in members).items():
        if count > 1:
            raise ValueError(f'the field "{name}" is written twice')
    return dict(members)


def _exact(written: str) -> float | Decimal:
    """A Decimal wherever a float would be spelled otherwise."""
    if math.isinf(number := float(written)) or re.search(r"[eE][+-]?\d{10}", written):
        raise ValueError(f"{written} is too large a number")
    return number if repr(number) == written else Decimal(written)
