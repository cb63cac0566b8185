"""The values that `http`, `pycon` and `steps` blocks send and expect."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from qagpt.documents.values import VARIABLE, Value, canonical_number, values_in
from qagpt.errors import InputError
from qagpt.notation.variables import MATCHER

if TYPE_CHECKING:
    from qagpt.notation.http import Message

_QUOTED_MATCHER = re.compile(rf'(?P<quote>"?){MATCHER.pattern}(?P=quote)')
_LITERAL = re.compile(
    r"""(?:"(?P<double>(?:[^"\\\n]|\\.){0,2000})"|'(?P<single>(?:[^'\\\n]|\\.){0,2000})')(?P<key>\s*:)?"""
    rf"|{VARIABLE.pattern}|#[^\n]*|(?<![\w.])(?P<number>\d{{1,30}}(?:\.\d{{1,20}})?)(?![\w.])"
)


@dataclass(frozen=True)
class ExampleValue:
    value: Value
    is_expected: bool


def example_values(language: str, text: str) -> list[ExampleValue]:
    """None for a block that is not valid notation."""
    try:
        return read_example(language, text, "", 1)
    except InputError:
        return []


def read_example(language: str, text: str, file: str, first_line: int) -> list[ExampleValue]:
    """Raises InputError for a block that is not valid notation."""
    read = {"http": _http, "pycon": _pycon, "steps": _steps}[language]
    return list(dict.fromkeys(read(text, file, first_line)))


def literals_in(source: str) -> Iterator[Value]:
    """The strings and numbers in JSON or Python, without the keys."""
    yield from _in_matchers(source)
    for match in _LITERAL.finditer(_QUOTED_MATCHER.sub("{{matcher}}", source)):
        if match["number"]:
            yield Value("number", canonical_number(match["number"]))
        elif (text := match["double"] or match["single"]) and not match["key"]:
            yield Value("text", text)


def _in_matchers(source: str) -> Iterator[Value]:
    for found in MATCHER.finditer(source):
        name, argument = found["matcher"].lower(), (found["argument"] or "").strip()
        yield Value("matcher", f"${name}")
        if name == "matches":
            yield Value("text", argument)
        else:
            yield from literals_in(argument.replace('\\"', '"'))


def _text(text: str) -> Iterator[Value]:
    yield from _in_matchers(text)
    if not MATCHER.fullmatch(text):
        yield Value("text", text)


def _http(text: str, file: str, first_line: int) -> Iterator[ExampleValue]:
    from qagpt.notation.http_blocks import parse_http

    for exchange in parse_http(text, file, first_line, needs_response=False):
        if exchange.request.target.startswith("/"):
            yield ExampleValue(Value("path", exchange.request.target.partition("?")[0]), False)
        yield from (ExampleValue(value, False) for value in _body(exchange.request))
        if seconds := exchange.request.within:
            yield ExampleValue(Value("matcher", "@within"), False)
            yield ExampleValue(Value("number", f"{seconds:g}"), False)
        if exchange.request.role:
            yield ExampleValue(Value("text", exchange.request.role), False)
        if response := exchange.response:
            if response.status.isdecimal():
                yield ExampleValue(Value("status", response.status), True)
            stated = [value for header in response.headers for value in _text(header.value)]
            stated += [value for part in response.parts for value in _body(part)]
            yield from (ExampleValue(value, True) for value in stated)


def _body(message: "Message") -> Iterator[Value]:
    from qagpt.notation.http import FILE_LINE

    if message.may_be_json:
        yield from literals_in(message.body)
    else:
        pieces = re.split(f"(?m)^{FILE_LINE.pattern}$", message.body)
        yield from (value for piece in pieces if piece for value in _text(piece))


def _pycon(text: str, file: str, first_line: int) -> Iterator[ExampleValue]:
    from qagpt.notation.pycon import parse_pycon

    for statement in parse_pycon(text, file, first_line):
        yield from (ExampleValue(value, False) for value in literals_in(statement.source))
        if statement.raises:
            name, _, message = statement.expected.partition(":")
            yield ExampleValue(Value("text", name.rpartition(".")[2]), True)
            yield ExampleValue(Value("text", message.strip()), True)
        else:
            yield from (ExampleValue(value, True) for value in literals_in(statement.expected))


def _steps(text: str, file: str, first_line: int) -> Iterator[ExampleValue]:
    from qagpt.notation.steps import parse_steps

    for step in parse_steps(text, file, first_line):
        if step.action == "open":
            yield from (ExampleValue(value, False) for value in values_in(step.target))
        elif not step.binds and (stated := step.value if step.names_element else step.target):
            yield ExampleValue(Value("text", stated), step.is_assertion)
