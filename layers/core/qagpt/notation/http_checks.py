"""What is refused in an exchange, because it would not send or check what it seems to."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from qagpt.errors import InputError, json_problem
from qagpt.notation.http import OPENS_AS_JSON, Exchange, Message, Request, Response
from qagpt.notation.matchers import (
    Check,
    check_in,
    parse_json,
    read_matcher,
    refuse_deep_nesting,
    sole_matcher,
    values_within,
)
from qagpt.notation.mistakes import Mistakes
from qagpt.notation.variables import MATCHER, refuse_bad_names
from qagpt.runtime.methods import SAFE_METHODS
from qagpt.runtime.support.api.matchers import MATCHERS, Is

STATUS_REMEDY = 'such as "HTTP/1.1 200 OK".'
_PLACEHOLDER = re.compile(r"(?<=/)(\{[\w-]+\}|<[\w-]+>|:[A-Za-z_]+)(?=[/.]|$)")
_IN_TEXT = ", ".join(f"${name}" for name, matcher in MATCHERS.items() if matcher.form)


def check_exchange(exchange: Exchange, file: str, needs_response: bool) -> None:
    request, response = exchange.request, exchange.response
    for message in filter(None, (request, response)):
        refuse_deep_nesting(message.body, file, message.body_line)
    with Mistakes() as mistakes:
        for check in (_check_target, _check_request):
            with mistakes.noted():
                check(request, file)
        if response:
            _check_response(response, request, file)
        elif needs_response or request.within:
            remedy = f"Add one, {STATUS_REMEDY}"
            raise InputError("the response has no status line.", remedy, file=file, line=request.line)


def _check_request(request: Request, file: str) -> None:
    if request.within and request.method not in SAFE_METHODS:
        problem = f"only {', '.join(SAFE_METHODS)} can be repeated, since others change data."
        raise InputError(problem, "Put @within above a request that reads.", file=file, line=request.line)
    for line, text in request.lines(str(request)):
        refuse_non_values(text, file, line)
    # With a Content-Type, a request's broken JSON is taken to be the point of the example.
    if not request.content_type:
        remedy = "Correct it, or add a Content-Type header to send it as it is."
        _refuse_broken_json(request, "the body", remedy, file)


def refuse_non_values(text: str, file: str, first_line: int) -> None:
    """For any text of an example but an expected response."""
    for line, written in enumerate(text.split("\n"), first_line):
        for found in (each for each in MATCHER.finditer(written) if each["matcher"] in MATCHERS):
            remedy = "Write the value itself. For a value that is new in each run, use {{unique}}."
            raise InputError(f"{found[0]} is only for an expected response.", remedy, file=file, line=line)
    refuse_bad_names(text, file, first_line)


def _check_response(response: Response, request: Request, file: str) -> None:
    with Mistakes() as mistakes:
        for line, text in response.lines(""):
            with mistakes.noted():
                _check_matchers(text, file, line)
    if MATCHER.search(response.status):
        remedy = "Write the status itself, or a variable."
        raise InputError("a status can't be a matcher.", remedy, file=file, line=response.line)
    remedy = "Correct it. Fields that don't matter can be left out, and {{any}} matches any value."
    places = [(header.line, header.value) for header in response.headers]
    for part in response.parts:
        _refuse_broken_json(part, "the expected body", remedy, file)
        places.append((part.body_line, part.body if part.json is None else part.json))
    for line, expected in places:
        for problem, remedy in _misplaced(expected):
            raise InputError(problem, remedy, file=file, line=line)
    # Such text is a remark like "(empty)". JSON is an expectation, and is left to fail.
    is_text = response.body and not response.may_be_json and check_in(response.body) != Check(Is.absent)
    if is_text and (response.status in ("204", "304") or request.method == "HEAD"):
        problem = "a 204, a 304 and the answer to HEAD have no body."
        raise InputError(problem, "Remove this text.", file=file, line=response.body_line)


def _check_matchers(text: str, file: str, line: int) -> None:
    for found in MATCHER.finditer(text):
        try:
            read_matcher(found, in_quotes=text[: found.start()].endswith('"'))
        except ValueError as error:
            raise InputError(*error.args, file=file, line=line) from None
    if re.search(r"\{\{ *\$(?!literal )\w", MATCHER.sub("", text)):
        remedy = r"End it with }} on the same line, and write a lone brace in a pattern as \}."
        raise InputError("this matcher is never closed.", remedy, file=file, line=line)
    refuse_bad_names(MATCHER.sub("", text), file, line)


def _misplaced(expected: Any) -> Iterator[tuple[str, str]]:
    """Each problem with where a matcher stands, and its remedy."""
    opens = Check(Is.any_order)
    yield from _misplaced_each(expected)
    for value in values_within(expected):
        if isinstance(value, list):
            if Check(Is.absent) in value:
                yield "an array's item can't be absent.", "List the items that it has, or use {{$length 2}}."
            loose = [*value[1:], *(item for item in value[:1] if item != opens)]
            is_wrong = opens in loose or ... in value[:-1]
        elif isinstance(value, dict):
            is_wrong = opens in value.values() or ... in value.values()
            if any(map(MATCHER.search, value)):
                yield "a field's name can't be a matcher.", "Write the name itself."
        else:
            is_wrong = isinstance(value, str) and check_in(value) == opens
            if isinstance(value, str) and not sole_matcher(value):
                checks = (read_matcher(found) for found in MATCHER.finditer(value))
                for name in (check.matcher.written for check in checks if not check.matcher.form):
                    yield f"${name} can't be part of a longer text.", f"Only {_IN_TEXT} can. Or use $matches."
        if is_wrong:
            remedy = "Write [{{$any_order}}, 1, 2] or [1, 2, ...]. {{any}} matches any value."
            yield "{{$any_order}} only opens an array, and ... only ends one.", remedy


def _misplaced_each(expected: Any) -> Iterator[tuple[str, str]]:
    each = Check(Is.each)
    values = [check_in(one) if isinstance(one, str) else one for one in values_within(expected)]
    sound = [one for one in values if isinstance(one, list) and one[:-1] == [each] and one[-1] is not ...]
    if values.count(each) != len(sound):
        yield "{{$each}} only opens an array of one item.", 'Write [{{$each}}, {"state": "open"}].'


def _check_target(request: Request, file: str) -> None:
    """Each mistake sends another request than was meant, and a 404 or a 400 would then pass."""
    if "#" in request.target:
        remedy = "Write it as %23, or put a comment on a line of its own."
        raise InputError("a # and what follows it are never sent.", remedy, file=file, line=request.line)
    path = request.target.partition("?")[0]
    if ".." in path.split("/"):
        remedy = "Write %2E%2E to send it to the application, or else write the path that is meant."
        raise InputError("the client would resolve .. itself.", remedy, file=file, line=request.line)
    # In a query, <script> or {x} is as likely to be the value under test.
    if found := _PLACEHOLDER.search(path):
        remedy = "Write a value or a {{variable}} in its place. To send it as it is, URL-quote it."
        raise InputError(f"{found[0]} in the path is a placeholder.", remedy, file=file, line=request.line)


def _refuse_broken_json(message: Message, what: str, remedy: str, file: str) -> None:
    if opener := _lost_opener(message):
        problem = f"{what} is not valid JSON (it has no opening {opener})."
        raise InputError(problem, remedy, file=file, line=message.body_line)
    if not (message.may_be_json and OPENS_AS_JSON.match(message.body)):
        return
    try:
        parse_json(message.body, isinstance(message, Response))
    except ValueError as error:
        cause, line = json_problem(error), error.lineno if isinstance(error, json.JSONDecodeError) else 1
        if cause == "Extra data":
            remedy = "Remove what follows the value. For a value on each line, add the Content-Type header."
        problem = f"{what} is not valid JSON ({cause})."
        raise InputError(problem, remedy, file=file, line=message.body_line + line - 1) from None


def _lost_opener(message: Message) -> str:
    """What remains of such JSON would be taken for a text to look for."""
    opener = {"}": "{", "]": "["}.get(message.body[-1:], "")
    if opener and (not message.content_type or "json" in message.content_type):
        with suppress(ValueError):
            parse_json(opener + message.body, is_expected=True)
            return opener
    return ""
