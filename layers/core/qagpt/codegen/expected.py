"""What a response's words expect, as the code of values and matchers."""

from typing import Any

from qagpt.codegen.requests import json_code
from qagpt.codegen.scope import Scope
from qagpt.notation.variables import ANY, Variable, names_in, sole_variable, split
from qagpt.runtime.support.api.matchers import Is, Matcher


def expected_json(value: Any, scope: Scope) -> str:
    if isinstance(value, dict):
        members = (f"{scope.text(key)}: {expected_json(member, scope)}" for key, member in value.items())
        return f"{{{', '.join(members)}}}"
    if isinstance(value, list):
        return f"[{', '.join(expected_json(item, scope) for item in value)}]"
    if isinstance(value, Variable):
        return _variable(value, scope) if scope.is_bound(value.name) else _gap(value.name, scope)
    if not isinstance(value, str):
        return json_code(value, scope)
    name = sole_variable(value)
    if name and name != ANY and not scope.is_bound(name):
        return _matcher(Is.captured_not_null, scope, repr(name))
    return expected_text(value, scope)


def expected_text(template: str, scope: Scope) -> str:
    if all(map(scope.is_bound, names_in(template))):
        return scope.text(template)
    if name := sole_variable(template):
        return _gap(name, scope)
    return _matcher(Is.like, scope, *(_part(part, scope) for part in split(template)))


def _variable(variable: Variable, scope: Scope) -> str:
    code = json_code(variable, scope)
    return f"{scope.helper('Untyped')}({code})" if scope.is_untyped(variable.name) else code


def _part(part: str | Variable, scope: Scope) -> str:
    if isinstance(part, str):
        return repr(part)
    return scope.text(f"{{{{{part.name}}}}}") if scope.is_bound(part.name) else _gap(part.name, scope)


def _gap(name: str, scope: Scope) -> str:
    return _matcher(Is.anything, scope) if name == ANY else _matcher(Is.captured, scope, repr(name))


def _matcher(matcher: Matcher, scope: Scope, *arguments: str) -> str:
    return f"{scope.helper('Is')}.{matcher.name}" + (f"({', '.join(arguments)})" if arguments else "")
