"""The assertions on a response, and what is captured from it."""

import re
from typing import Any

from qagpt.codegen.expected import expected_body, expected_json, expected_text
from qagpt.codegen.requests import call, file_bytes
from qagpt.codegen.scope import Scope
from qagpt.notation.http import Exchange, Response
from qagpt.notation.variables import ANY, Variable, names_in, sole_variable


def exchange_lines(exchange: Exchange, scope: Scope, must_succeed: bool) -> list[str]:
    sent, seconds = call(exchange.request, scope), exchange.request.within
    if not exchange.response:
        return (
            [f"response = {sent}", "assert not response.is_error, response.text"] if must_succeed else [sent]
        )
    lines = [f"response = {sent}", *_Expectations(scope).lines(exchange.response)]
    if not seconds:
        return lines
    loop = [f"for attempt in {scope.helper('within')}({seconds:g}):", "    with attempt:"]
    return loop + [f"        {line}" for line in lines]


class _Expectations:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        # What the clean-up needs is kept first, so that a failed assertion leaves nothing behind.
        self._kept: list[str] = []

    def lines(self, response: Response) -> list[str]:
        checks = self._status(response.status)
        for header in response.headers:
            checks += self._check(header.value, header.value, header.name)
        for part in response.parts:
            if part.files:
                file, is_whole = file_bytes(part.files[0][1], self._scope), len(response.parts) == 1
                claim = f"response.content == {file}" if is_whole else f"{file} in response.content"
                checks.append(f"assert {claim}")
            else:
                checks += self._check(part.body if part.json is None else part.json, part.body)
        return self._kept + checks

    def _status(self, status: str) -> list[str]:
        scope, name = self._scope, sole_variable(status)
        if name and not scope.is_bound(name):
            return [] if name == ANY else self._captured_status(name)
        if name and scope.is_column(name):
            status = scope.value(name, _status_code).code
        elif name:
            status = f"int({scope.value(name).code})"
        return [f"assert response.status_code == {status}, response.text"]

    def _captured_status(self, name: str) -> list[str]:
        if name in self._scope.around.wanted:
            self._kept.append(f"{self._scope.shared(name)} = response.status_code")
        is_reused = self._scope.mentions[name] > 1
        return [f"{self._scope.capture(name)} = response.status_code"] if is_reused else []

    def _check(self, expected: Any, written: str, header: str = "") -> list[str]:
        scope, names = self._scope, names_in(written)
        code = expected_text if header else expected_body if isinstance(expected, str) else expected_json
        captures = [name for name in dict.fromkeys(names) if name != ANY and not scope.is_bound(name)]
        if wanted := {name for name in captures if name in scope.around.wanted}:
            arguments = [scope.fixture("captured"), "response", code(_capturing(expected, wanted), scope)]
            arguments += [f"header={header!r}"] if header else []
            self._kept.append(f"{scope.helper('keep')}({', '.join(arguments)})")
        function = scope.helper("assert_header" if header else "assert_body")
        subject = f"response, {header!r}" if header else "response"
        check = f"{function}({subject}, {code(expected, scope)})"
        later = [name for name in captures if scope.mentions[name] > names.count(name)]
        taken = [f"{scope.capture(name)} = found[{name!r}]" for name in later]
        return [f"found = {check}", *taken] if taken else [check]


def _capturing(expected: Any, names: set[str]) -> Any:
    """Without the fields that capture none of these."""
    if not isinstance(expected, dict):
        return expected
    return {key: _capturing(each, names) for key, each in expected.items() if _mentions(each, names)}


def _mentions(value: Any, names: set[str]) -> bool:
    if isinstance(value, dict | list):
        return any(_mentions(each, names) for each in (value.values() if isinstance(value, dict) else value))
    if isinstance(value, Variable):
        return value.name in names
    return isinstance(value, str) and not names.isdisjoint(names_in(value))


def _status_code(cell: str) -> str:
    found = re.match(r"[1-5][0-9][0-9]\b", cell)
    return found[0] if found else repr(cell)
