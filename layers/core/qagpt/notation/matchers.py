"""Matchers as a ticket writes them: `{{$name}}` or `{{$name argument}}`."""

import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from difflib import get_close_matches
from typing import Any

from qagpt.notation.variables import MATCHER, VARIABLE, Variable, sole_variable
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


@dataclass(frozen=True)
class Check:
    """A matcher with its argument, which may hold variables."""

    matcher: Matcher
    arguments: tuple[Any, ...] = ()


def sole_matcher(text: str) -> re.Match[str] | None:
    """Its name and its argument, when the text is one matcher and nothing else."""
    return MATCHER.fullmatch(text.strip())


def read_matcher(found: re.Match[str], parse_json: Callable[[str], Any], in_quotes: bool = False) -> Check:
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
        return Check(matcher, (_value(argument, parse_json),))
    if matcher.takes == "list":
        return Check(matcher, (_values(argument, parse_json),))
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


def _values(argument: str, parse_json: Callable[[str], Any]) -> list[Any]:
    try:
        values = parse_json(argument if argument.startswith("[") else f"[{argument}]")
    except ValueError:
        values = []
    if MATCHER.search(argument) or not values:
        raise ValueError(f"{argument} is not a list of JSON values.", f"Write it like {_sample('one_of')}.")
    return list(values)


def _value(argument: str, parse_json: Callable[[str], Any]) -> Any:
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
