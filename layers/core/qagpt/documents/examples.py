"""The values that `http`, `pycon` and `steps` blocks send and expect."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from qagpt.documents.values import VARIABLE, Value, canonical_number, values_in
from qagpt.errors import InputError
from qagpt.markdown.syntax import EXAMPLE_LANGUAGES

if TYPE_CHECKING:
    from qagpt.notation.http import Message

LANGUAGES = EXAMPLE_LANGUAGES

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
    for match in _LITERAL.finditer(source):
        if match["number"]:
            yield Value("number", canonical_number(match["number"]))
        elif (text := match["double"] or match["single"]) and not match["key"]:
            yield Value("text", text)


def _http(text: str, file: str, first_line: int) -> Iterator[ExampleValue]:
    from qagpt.notation.http import parse_http

    for exchange in parse_http(text, file, first_line, needs_response=False):
        if exchange.request.target.startswith("/"):
            yield ExampleValue(Value("path", exchange.request.target.partition("?")[0]), False)
        yield from (ExampleValue(value, False) for value in _body(exchange.request))
        if response := exchange.response:
            if response.status.isdecimal():
                yield ExampleValue(Value("status", response.status), True)
            yield from (ExampleValue(Value("text", header.value), True) for header in response.headers)
            yield from (ExampleValue(value, True) for value in _body(response))


def _body(message: "Message") -> Iterator[Value]:
    if message.may_be_json:
        yield from literals_in(message.body)
    elif message.body:
        yield Value("text", message.body)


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
