"""The assertions on a response, and what is captured from it."""

import re
from typing import Any

from qagpt.codegen.requests import call, json_cells, json_code
from qagpt.codegen.scope import Scope, Value, joined
from qagpt.notation.http import Exchange, Header, Response
from qagpt.notation.variables import ANY, Variable, names_in, sole_variable, split


def exchange_lines(exchange: Exchange, scope: Scope, must_succeed: bool) -> list[str]:
    sent = call(exchange.request, scope)
    if exchange.response:
        return [f"response = {sent}", *_Expectations(scope).lines(exchange.response)]
    return [f"response = {sent}", "assert not response.is_error, response.text"] if must_succeed else [sent]


class _Expectations:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        # What the clean-up needs is kept first, so that a failed assertion leaves nothing behind.
        self._kept: list[str] = []
        # Values in a JSON body that are captured, or that depend on such a capture: (subject, template).
        self._deferred: list[tuple[str, str]] = []
        # What the quotes around a capture or a pattern say of the value.
        self._types: list[str] = []

    def lines(self, response: Response) -> list[str]:
        checks = self._status(response.status)
        checks += [line for header in response.headers for line in self._header(header)]
        checks += self._body(response)
        return self._kept + checks

    def _status(self, status: str) -> list[str]:
        if self._is_open(status):
            return self._match("response.status_code", status)
        name = sole_variable(status)
        if name and self._scope.is_column(name):
            status = self._scope.value(name, _status_code).code
        elif name:
            status = f"int({self._scope.value(name).code})"
        return [f"assert response.status_code == {status}, response.text"]

    def _header(self, header: Header) -> list[str]:
        if not self._is_open(header.value):
            expected = self._scope.text(header.value)
            return [f"{self._scope.helper('assert_header')}(response, {header.name!r}, {expected})"]
        if header.name.lower() == "set-cookie" and not sole_variable(header.value):
            # Each cookie has a header of its own, and httpx would join them.
            pattern, names = self._pattern(header.value, is_header=True, anywhere=False)
            matches = self._found(f"{self._scope.helper('cookie_like')}(response.headers, {pattern})", names)
        else:
            matches = self._match(f"response.headers[{header.name!r}]", header.value, is_header=True)
        return [f"assert {header.name!r} in response.headers", *matches]

    def _body(self, response: Response) -> list[str]:
        name, cells = sole_variable(response.body), json_cells(response.body, self._scope)
        value = Variable(name) if name and cells and all(cells) else response.json
        if value is not None:
            expected = self._shape(value, "response.json()")
            lines = [f"{self._scope.helper('assert_matches')}(response.json(), {expected})", *self._types]
            return lines + [line for deferred in self._deferred for line in self._finish(*deferred)]
        if self._is_open(response.body):
            present = ["assert response.text"] if name else []
            return present + self._match("response.text", response.body, anywhere=True)
        if not response.body:
            return []
        return [f"{self._scope.helper('assert_contains')}(response.text, {self._scope.text(response.body)})"]

    def _shape(self, value: Any, subject: str) -> str:
        """The expected value, with ANY for what is captured."""
        if isinstance(value, dict):
            keys = {self._scope.text(key): member for key, member in value.items()}
            members = (f"{key}: {self._shape(member, f'{subject}[{key}]')}" for key, member in keys.items())
            return f"{{{', '.join(members)}}}"
        if isinstance(value, list):
            return f"[{', '.join(self._shape(item, f'{subject}[{at}]') for at, item in enumerate(value))}]"
        template = f"{{{{{value.name}}}}}" if isinstance(value, Variable) else value
        if not isinstance(template, str) or not self._is_open(template):
            code = json_code(value, self._scope)
            is_untyped = isinstance(value, Variable) and self._scope.is_untyped(value.name)
            return f"{self._scope.helper('Untyped')}({code})" if is_untyped else code
        self._deferred.append((subject, template))
        if not (name := sole_variable(template)):
            self._types.append(f"assert type({subject}) is str")
        elif isinstance(value, str) and name != ANY:
            # People quote the capture of a numeric id too.
            self._types.append(f"assert {subject} is not None, {f'{name} is null'!r}")
        self._scope.function.imports.add("from unittest.mock import ANY")
        return "ANY"

    def _finish(self, subject: str, template: str) -> list[str]:
        name = sole_variable(template)
        if name and not self._is_open(template):
            return [f"assert {subject} == {self._scope.value(name).code}"]
        return self._match(subject if name else f"str({subject})", template)

    def _is_open(self, template: str) -> bool:
        return not all(map(self._scope.is_bound, names_in(template)))

    def _match(
        self, subject: str, template: str, is_header: bool = False, anywhere: bool = False
    ) -> list[str]:
        """Checks a text that has wildcards or captures, and takes the captures."""
        if name := sole_variable(template):
            return [] if name == ANY else self._capture(name, subject)
        pattern, names = self._pattern(template, is_header, anywhere)
        flags = ", re.IGNORECASE" if is_header else "" if anywhere else ", re.DOTALL"
        function = "search" if anywhere else "fullmatch"
        return self._found(f"{self._scope.library('re')}.{function}({pattern}, {subject}{flags})", names)

    def _found(self, search: str, names: list[str]) -> list[str]:
        captures = [self._capture(name, f"{search}[{group}]") for group, name in enumerate(names, 1)]
        return [f"assert {search}", *(line for lines in captures for line in lines)]

    def _pattern(self, template: str, is_header: bool, anywhere: bool) -> tuple[str, list[str]]:
        parts: list[str | Value] = []
        names: list[str] = []
        pieces = split(template)
        for index, piece in enumerate(pieces):
            if isinstance(piece, str):
                parts.append(_literal_pattern(piece, is_header))
            elif self._scope.is_bound(piece.name):
                bound = self._scope.text(f"{{{{{piece.name}}}}}")
                parts.append(Value(f"re.escape({bound})"))
            elif piece.name in names:
                parts.append(f"(?:\\{names.index(piece.name) + 1})")
            else:
                # In a search, nothing else says where the first or the last value ends.
                wildcard = r"\S+" if anywhere and index in (0, len(pieces) - 1) else ".+?"
                parts.append(wildcard if piece.name == ANY else f"({wildcard})")
                names += [] if piece.name == ANY else [piece.name]
        if anywhere and template[-1].isdigit():
            parts.append(r"(?!\d|\.\d*[1-9])")
        if anywhere and template[0].isdigit():
            parts.insert(0, r"(?<![\d.])")
        return joined(parts), names

    def _capture(self, name: str, source: str) -> list[str]:
        if name in self._scope.around.wanted:
            self._scope.function.imports.add("from contextlib import suppress")
            self._kept += ["with suppress(LookupError, TypeError, ValueError):"]
            self._kept += [f"    {self._scope.shared(name)} = {source}"]
            source = self._scope.shared(name)
        return [f"{self._scope.capture(name)} = {source}"] if name in self._scope.reused else []


def _status_code(cell: str) -> str:
    found = re.match(r"[1-5][0-9][0-9]\b", cell)
    return found[0] if found else repr(cell)


def _literal_pattern(text: str, ignore_spacing: bool) -> str:
    if not ignore_spacing:
        return re.escape(text).replace("\\ ", " ").replace("\\\n", r"\r?\n")
    return r"\s*".join(map(re.escape, re.split(r"(?<=[;,])\s*|\s+", text)))
