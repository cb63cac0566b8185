"""Comments that direct a request, such as `# @within 10s`, and those that only seem to."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import get_close_matches

from qagpt.errors import InputError
from qagpt.notation.http import Exchange, Request, Response
from qagpt.notation.matchers import Check, values_within
from qagpt.notation.variables import VARIABLE

LONGEST_WAIT_S = 100
_DIRECTIVE = re.compile(r"(?:#+|//)\s*@([\w-]+)[\s:=]*(.*)")
_DURATION = re.compile(
    r"(?i)(\d{1,6}(?:\.\d{1,3})?)\s*(?:(ms|millis\w*)|s|secs?|seconds?|(m|mins?|minutes?))\.?"
)
_KNOWN = {"within": "# @within 10s", "as": "# @as reader"}
# What a comment may seem to order, and how that is really said.
_ORDERS = {
    r"\b(re-?tr(y|ies)|poll(ing)?|wait|sleep|eventually|repeat|timeout|within \d)": (
        "To repeat a GET until its response is as expected, write `# @within 10s` above it."
    ),
    r"^(run |send |(log|sign)\w* in )?as (an? |the )?[\w-]+( user)?$": (
        "To send it as a role, write `# @as reader` above it."
    ),
    r"\b((must|should|does) ?n[o']t (contain|include|have|show|appear|be there)|no \S+ (field|header))": (
        'To rule something out, write {{$absent}} or {{$not "text"}} in the response.'
    ),
    r"\b(any order|unordered|order does ?n[o']t matter)": "Open the array with {{$any_order}}.",
    r"^follow (the )?redirect": "Capture `Location: {{next}}`, and then write `GET {{next}}`.",
    r"^(skip|ignore|disable)d?( this)?\W*$": "To leave a request out, remove it.",
}


@dataclass(frozen=True)
class Remark:
    """Worth a warning, though the example can be run."""

    line: int
    problem: str
    remedy: str


def is_directive(comment: str) -> bool:
    found = _DIRECTIVE.fullmatch(comment.strip())
    return bool(found and found[1].lower() in _KNOWN)


def directed(request: Request, comments: list[tuple[int, str]], file: str) -> Request:
    """The request, with its comments and what they direct."""
    for line, text in comments:
        found = _DIRECTIVE.fullmatch(text.strip())
        if found and found[1].lower() == "within":
            request = replace(request, within=seconds_in(found[2], file, line))
        elif found and found[1].lower() == "as":
            if not (re.fullmatch(r"\w[\w -]*", found[2]) or VARIABLE.fullmatch(found[2])):
                raise InputError("@as names no role.", f"Write `{_KNOWN['as']}`.", file=file, line=line)
            request = replace(request, role=found[2])
    return replace(request, comments=tuple(comments))


def seconds_in(duration: str, file: str, line: int) -> float:
    if not (found := _DURATION.fullmatch(duration.strip())):
        remedy = f"Write a number and its unit, as in `{_KNOWN['within']}`."
        raise InputError(f'"{duration}" is not a length of time.', remedy, file=file, line=line)
    seconds = round(float(found[1]) * (0.001 if found[2] else 60 if found[3] else 1), 3)
    if not 0 < seconds <= LONGEST_WAIT_S:
        problem = f"a request can be repeated for more than 0 and at most {LONGEST_WAIT_S} seconds."
        raise InputError(problem, "Write a time between those.", file=file, line=line)
    return seconds


def _on_exclusions(response: Response) -> Iterator[Remark]:
    """`[{"name": {{$not "Ann"}}}, ...]` reads as "no item is Ann", but any other item satisfies it."""

    def only_excludes(item: object) -> bool:
        leaves = [leaf for leaf in values_within(item) if not isinstance(leaf, dict | list)]
        names = {leaf.matcher.written if isinstance(leaf, Check) else "" for leaf in leaves}
        return bool(names) and names <= {"not", "absent"}

    for part in response.parts:
        among_others = (one for one in values_within(part.json) if isinstance(one, list) and ... in one)
        if any(only_excludes(item) for items in among_others for item in items):
            problem = "Before `...`, this holds as soon as one item fits, whatever the others are."
            yield Remark(part.body_line, problem, "To say it of every item, write [{{$each}}, item].")


def remarks_on(exchange: Exchange) -> Iterator[Remark]:
    request = exchange.request
    yield from _on_exclusions(exchange.response) if exchange.response else ()
    for line, text in request.comments:
        if is_directive(text):
            continue
        if found := _DIRECTIVE.fullmatch(text.strip()):
            close = get_close_matches(found[1].lower(), _KNOWN, n=1)
            remedy = f"Did you mean `{_KNOWN[close[0]]}`?" if close else ""
            known = " and ".join(f"`{each}`" for each in _KNOWN.values())
            yield Remark(line, f"@{found[1]} means nothing here.", remedy or f"There are only {known}.")
            continue
        words = text.strip().lstrip("#/ ").lower().replace("’", "'")
        remedy = next((remedy for order, remedy in _ORDERS.items() if re.search(order, words)), "")
        if remedy and not (request.within and "@within" in remedy) and not (request.role and "@as" in remedy):
            yield Remark(line, "This comment reads like an order, but a comment does nothing.", remedy)
