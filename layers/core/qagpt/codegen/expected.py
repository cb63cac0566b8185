"""What a response's words expect, as the code of values and matchers."""

import re
from decimal import Decimal
from functools import partial
from typing import Any

from qagpt.codegen.requests import json_code
from qagpt.codegen.scope import Scope, Value, joined
from qagpt.notation.json_body import check_in, parse_json
from qagpt.notation.matchers import Check
from qagpt.notation.variables import ANY, MATCHER, Variable, names_in, sole_variable, split
from qagpt.runtime.support.api.matchers import Is, Matcher
from qagpt.runtime.support.api.values import fraction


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
