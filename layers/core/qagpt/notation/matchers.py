"""Matchers as a ticket writes them, `{{$name}}` or `{{$name argument}}`, and the JSON that holds them.

Each is read with the other: a matcher or a bare `{{variable}}` may stand for a whole JSON value, and a
matcher's argument may be JSON.
"""

import json
import math
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from difflib import get_close_matches
from typing import Any

from qagpt.limits import NESTING_LEVELS, too_deep
from qagpt.notation.variables import MATCHER, VARIABLE, Variable, name_of, sole_variable
from qagpt.runtime.support.api.matchers import MATCHERS, Matcher
from qagpt.runtime.support.api.values import NUMBER

_QUOTED = re.compile(r"“(.*)”|‘(.*)’|'(.*)'|\"(.*)\"")
_SAMPLES = {
    "": "",
    "number": " 10",
    "count": " 3",
    "value": ' "draft"',
    "list": ' "open", "closed"',
    "pattern": r" ^v\d+$",
}
# What other tools call them.
_ELSEWHERE = {
    **dict.fromkeys(("gt", "greater_than"), "above"),
    **dict.fromkeys(("lt", "less_than"), "below"),
    **dict.fromkeys(("gte", "min"), "at_least"),
    **dict.fromkeys(("lte", "max"), "at_most"),
    **dict.fromkeys(("regex", "pattern", "starts_with", "ends_with"), "matches"),
    **dict.fromkeys(("in", "any_of", "enum"), "one_of"),
    **dict.fromkeys(("every", "all"), "each"),
    **dict.fromkeys(("not_null", "notnull", "not_contains"), "not"),
    **dict.fromkeys(("missing", "notpresent"), "absent"),
    **dict.fromkeys(("size", "count"), "length"),
    **{"guid": "uuid", "timestamp": "datetime", "int": "integer", "includes": "contains"},
}

_STRING = r'"(?:[^"\\]|\\.)*+"?'
_TOKEN = re.compile(
    rf'{VARIABLE.pattern}|(?P<quote>"?){MATCHER.pattern}(?P=quote)|{_STRING}|NaN|Infinity|\.\.\.|…|\xa0|[][{{}}]'
)


@dataclass(frozen=True)
class Check:
    """A matcher with its argument, which may hold variables."""

    matcher: Matcher
    arguments: tuple[Any, ...] = ()


def sole_matcher(text: str) -> re.Match[str] | None:
    """Its name and its argument, when the text is one matcher and nothing else."""
    return MATCHER.fullmatch(text.strip())


def read_matcher(found: re.Match[str], in_quotes: bool = False) -> Check:
    """Raises ValueError with the problem and its remedy."""
    name, argument = found["matcher"].lower().replace("-", "_"), (found["argument"] or "").strip()
    if name not in MATCHERS:
        close = _ELSEWHERE.get(name) or next(iter(get_close_matches(name, MATCHERS, n=1)), "")
        remedy = f"Did you mean {_sample(close)}?" if close else f"Use one of: ${', $'.join(MATCHERS)}."
        raise ValueError(f"${found['matcher']} is not a matcher.", remedy)
    matcher = MATCHERS[name]
    if bool(argument) != bool(matcher.takes):
        problem = f"${name} needs a {matcher.takes}." if matcher.takes else f"${name} takes nothing after it."
        raise ValueError(problem, f"Write it like {_sample(name)}.")
    # Inside a JSON string, people may or may not double their backslashes.
    if in_quotes and re.fullmatch(r'(?:[^\\"]|\\[\\"])*', argument):
        argument = re.sub(r"\\(.)", r"\1", argument)
    if matcher.takes == "value":
        return Check(matcher, (_value(argument),))
    if matcher.takes == "list":
        return Check(matcher, (_values(argument),))
    read = _pattern if matcher.takes == "pattern" else _number
    return Check(matcher, (read(argument, matcher),) if argument else ())


def in_words(written: str) -> str:
    """Such as "above 0", for a text that is one matcher. Empty for any other."""
    found = sole_matcher(written)
    matcher = MATCHERS.get(found["matcher"].lower()) if found else None
    return matcher.wording.format((found["argument"] or "").strip()) if found and matcher else ""


def from_words(words: str) -> str:
    """The reverse of `in_words`."""
    for name, matcher in MATCHERS.items():
        if found := re.fullmatch(re.escape(matcher.wording).replace(r"\{\}", "(.+)"), words, re.IGNORECASE):
            return "{{$" + " ".join([name, *found.groups()]) + "}}"
    return ""


def _sample(name: str) -> str:
    return "{{$" + name + _SAMPLES[MATCHERS[name].takes] + "}}"


def _number(argument: str, matcher: Matcher) -> Any:
    if name := sole_variable(argument):
        return Variable(name)
    if not re.fullmatch(r"\d{1,9}" if matcher.takes == "count" else NUMBER, argument, re.ASCII):
        remedy = f"Write it like {_sample(matcher.written)}."
        raise ValueError(f"{argument} is not a {matcher.takes}.", remedy)
    return int(argument) if re.fullmatch(r"-?\d{1,50}", argument) else Decimal(argument)


def _pattern(argument: str, _: Matcher) -> str:
    pattern = argument[1:-1] if _QUOTED.fullmatch(argument) and '"' not in argument[1:-1] else argument
    try:
        with warnings.catch_warnings(action="ignore"):
            compiled = re.compile(VARIABLE.sub("x", pattern))
    except (re.error, RecursionError, OverflowError) as error:
        raise ValueError(f"{pattern} is not a regular expression ({error}).", "Correct it.") from None
    # Only a short pattern is tried, since a long one could take any time even on so little text.
    if len(pattern) < 40 and all(map(compiled.search, ("", "\0", "\0\n\0"))):
        remedy = "Put ^ before it and $ after it, or use + for *."
        raise ValueError(f"{pattern} is found in any text.", remedy)
    return pattern


def _values(argument: str) -> list[Any]:
    try:
        values = parse_json(argument if argument.startswith("[") else f"[{argument}]")
    except ValueError:
        values = []
    if MATCHER.search(argument) or not values:
        raise ValueError(f"{argument} is not a list of JSON values.", f"Write it like {_sample('one_of')}.")
    return list(values)


def _value(argument: str) -> Any:
    if MATCHER.search(argument):
        raise ValueError("a matcher can't stand inside another.", 'Give it a value, as in {{$not "draft"}}.')
    try:
        value = parse_json(argument)
    except ValueError:
        quoted = _QUOTED.fullmatch(argument)
        value = "".join(quoted.groups("")) if quoted else argument
    # "Not one of these" would hold for each of them, since none is the whole list.
    if isinstance(value, dict | list) and value:
        remedy = (
            "Give it one text, number, true, false, null, [] or {}. For an array's items, see [item, ...]."
        )
        raise ValueError(f"{argument} is more than one value.", remedy)
    if isinstance(value, str) and re.search(r'"\s*(,|or|and|\|)\s*"', argument):
        raise ValueError(f"{argument} is more than one value.", "Give it one value.")
    return value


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
            marked.append(read_matcher(token, in_quotes=bool(token["quote"])))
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
    return read_matcher(found) if found else None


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
