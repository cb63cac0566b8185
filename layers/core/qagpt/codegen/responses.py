"""The assertions on a response, the values and matchers that they expect, and what is captured."""

import re
from decimal import Decimal
from functools import partial
from typing import Any

from qagpt.codegen.requests import call, file_bytes, json_code
from qagpt.codegen.scope import Scope, Value, joined
from qagpt.notation.http import Exchange, Response
from qagpt.notation.matchers import Check, check_in, parse_json
from qagpt.notation.variables import ANY, MATCHER, Variable, names_in, sole_variable, split
from qagpt.runtime.support.api.matchers import Is, Matcher
from qagpt.runtime.support.api.values import fraction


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


def expected_json(value: Any, scope: Scope) -> str:
    if isinstance(value, dict):
        members = (f"{scope.text(key)}: {expected_json(member, scope)}" for key, member in value.items())
        return f"{{{', '.join(members)}}}"
    if isinstance(value, list):
        return f"[{', '.join(expected_json(item, scope) for item in value)}]"
    if isinstance(value, Variable):
        return _variable(value.name, scope)
    if isinstance(value, Check):
        return _check(value, scope)
    if not isinstance(value, str):
        return "..." if value is ... else _plain(value, scope)
    name = sole_variable(value)
    if name and name != ANY and not scope.is_bound(name):
        return _matcher(Is.captured_not_null, scope, repr(name))
    return expected_text(value, scope)


def expected_text(template: str, scope: Scope) -> str:
    name = sole_variable(template)
    if check := check_in(template):
        return _check(check, scope)
    if name and any(map(MATCHER.search, scope.cells(name))):
        return scope.value(name, partial(expected_text, scope=scope)).code
    if all(map(scope.is_bound, names_in(template))) and not MATCHER.search(template):
        return scope.text(template)
    return _gap(name, scope) if name else _matcher(Is.like, scope, *_parts(template, scope))


def expected_body(body: str, scope: Scope) -> str:
    """For a body that is no JSON itself. Where it is a column, any of its cells may be."""
    name = sole_variable(body)
    if name and any(cell.startswith(("{", "[")) for cell in scope.cells(name)):
        return scope.value(name, partial(_cell, scope=scope, scalars_are_text=True)).code
    return expected_text(body, scope)


def _cell(cell: str, scope: Scope, scalars_are_text: bool = False) -> str:
    try:
        value = parse_json(cell, is_expected=cell not in ("...", "…"))
    except ValueError:
        return expected_text(cell, scope)
    is_text = scalars_are_text and not isinstance(value, dict | list)
    return expected_text(cell, scope) if is_text else expected_json(value, scope)


def _variable(name: str, scope: Scope) -> str:
    if not scope.is_bound(name):
        return _gap(name, scope)
    code = scope.value(name, partial(_cell, scope=scope)).code
    return f"{scope.helper('Untyped')}({code})" if scope.is_untyped(name) else code


def _plain(value: Any, scope: Scope) -> str:
    return json_code(fraction(str(value)) if isinstance(value, Decimal) else value, scope)


def _check(check: Check, scope: Scope) -> str:
    code = _pattern if check.matcher.takes == "pattern" else _plain
    return _matcher(check.matcher, scope, *(code(argument, scope) for argument in check.arguments))


def _pattern(pattern: str, scope: Scope) -> str:
    """A variable's value stays text in it."""
    if not names_in(pattern) and pattern.isprintable() and not re.search(r'"|\\$', pattern):
        return f'r"{pattern}"'
    parts = (
        part if isinstance(part, str) else Value(f"{scope.library('re')}.escape({_text_of(part, scope)})")
        for part in split(pattern)
    )
    return joined(list(parts))


def _parts(template: str, scope: Scope) -> list[str]:
    found = MATCHER.search(template)
    if found and (check := check_in(found[0])):
        before, after = template[: found.start()], template[found.end() :]
        return [*_parts(before, scope), _check(check, scope), *_parts(after, scope)]
    return [repr(part) if isinstance(part, str) else _part(part, scope) for part in split(template)]


def _part(variable: Variable, scope: Scope) -> str:
    return _text_of(variable, scope) if scope.is_bound(variable.name) else _gap(variable.name, scope)


def _text_of(variable: Variable, scope: Scope) -> str:
    return scope.text(f"{{{{{variable.name}}}}}")


def _gap(name: str, scope: Scope) -> str:
    return _matcher(Is.anything, scope) if name == ANY else _matcher(Is.captured, scope, repr(name))


def _matcher(matcher: Matcher, scope: Scope, *arguments: str) -> str:
    return f"{scope.helper('Is')}.{matcher.name}" + (f"({', '.join(arguments)})" if arguments else "")
