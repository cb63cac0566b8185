"""A sign-in's `http` exchanges as source. They share the browser's cookies, and keep captures in `values`."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from qagpt.codegen.source import literal
from qagpt.notation.http import Exchange, Request, Response
from qagpt.notation.variables import ANY, Variable, names_in, split

QUOTED = 'quote({}, safe="")'
IN_JSON = "json.dumps({})[1:-1]"


def text_of(text: str, escape: str = "{}") -> str:
    """An expression for the text, with each variable's value put through `escape`."""
    parts = (literal(part) if isinstance(part, str) else escape.format(_value(part)) for part in split(text))
    return " + ".join(parts) or '""'


def implied_headers(request: Request) -> dict[str, str]:
    if request.json is not None:
        return {"content-type": "application/json"}
    return {"content-type": "application/x-www-form-urlencoded"} if request.is_form else {}


def _value(variable: Variable) -> str:
    return f"values[{literal(variable.name)}]"


class ExchangeCode:
    def __init__(self, known: set[str]) -> None:
        self.imports = {"from urllib.parse import urljoin"}
        self._known = known

    def lines(self, exchange: Exchange, profile_headers: Mapping[str, str]) -> list[str]:
        ready = {
            name: text for name, text in profile_headers.items() if self._known.issuperset(names_in(text))
        }
        sending = self._request(exchange.request, ready)
        if any("quote(values[" in line for line in sending):
            self.imports.add("from urllib.parse import quote")
        return [
            *sending,
            *(self._checks(exchange.response) if exchange.response else ["assert reply.status < 400"]),
        ]

    def _request(self, request: Request, shared: dict[str, str]) -> list[str]:
        written = implied_headers(request) | {name.lower(): text for name, text in shared.items()}
        written |= {header.name.lower(): header.value for header in request.headers}
        content_type = written.get("content-type", "")
        escape = IN_JSON if "json" in content_type else QUOTED if "urlencoded" in content_type else "{}"
        own = "".join(f", {literal(name)}: {self._header(name, text)}" for name, text in written.items())
        arguments = [
            f"urljoin(base_url, {text_of(request.target, QUOTED)})",
            f"method={text_of(request.method)}",
            f"headers={{**headers{own}}}" if own else "headers=headers",
            # Playwright would encode a string again as JSON.
            *[f"data=({text_of(request.body, escape)}).encode()"] * bool(request.body),
            "max_redirects=0",
        ]
        return ["reply = context.request.fetch(", *(f"    {argument}," for argument in arguments), ")"]

    def _header(self, name: str, text: str) -> str:
        scheme, _, credentials = text.partition(" ")
        if name != "authorization" or scheme.lower() != "basic" or ":" not in credentials:
            return text_of(text)
        self.imports.add("from base64 import b64encode")
        return f'"Basic " + b64encode(({text_of(credentials)}).encode()).decode()'

    def _checks(self, response: Response) -> Iterator[str]:
        if response.status.isdigit():
            yield f"assert reply.status == {int(response.status)}"
        else:
            yield from self._holds(response.status, "str(reply.status)")
        for header in response.headers:
            yield from self._holds(header.value, f'reply.headers.get({literal(header.name.lower())}, "")')
        if response.json is not None:
            yield from self._fits(response.json, "reply.json()")
        elif response.body:
            yield from self._holds(response.body, "reply.text()")

    def _fits(self, expected: Any, actual: str) -> Iterator[str]:
        if isinstance(expected, dict):
            for key, part in expected.items():
                yield from self._fits(part, f"{actual}[{literal(key)}]")
        elif isinstance(expected, list):
            for index, part in enumerate(expected):
                yield from self._fits(part, f"{actual}[{index}]")
        elif isinstance(expected, Variable):
            yield from self._holds("{{" + expected.name + "}}", f"str({actual})")
        elif isinstance(expected, str) and names_in(expected):
            yield from self._holds(expected, f"str({actual})")
        else:
            value = literal(expected) if isinstance(expected, str) else repr(expected)
            yield f"assert {actual} {'is' if isinstance(expected, bool | None) else '=='} {value}"

    def _holds(self, expected: str, actual: str) -> list[str]:
        parts = split(expected)
        unknown = [part for part in parts if isinstance(part, Variable) and part.name not in self._known]
        self._known |= {variable.name for variable in unknown} - {ANY}
        if len(parts) == len(unknown) == 1:
            return [f"{_value(unknown[0])} = {actual}"]
        pieces = []
        for at, part in enumerate(parts, 1):
            if isinstance(part, str):
                pieces.append(literal(re.escape(part)))
            elif part in unknown:
                pieces.append('"(.+)"' if at == len(parts) else '"(.+?)"')
            else:
                pieces.append(f"re.escape({_value(part)})")
        search = f"re.search({' + '.join(pieces) or literal('')}, {actual}, re.IGNORECASE)"
        if not unknown:
            return [f"assert {search}"]
        captures = (f"{_value(variable)} = found[{at}]" for at, variable in enumerate(unknown, 1))
        return [f"found = {search}", "assert found", *captures]
