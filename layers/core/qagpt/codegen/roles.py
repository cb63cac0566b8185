"""Each role as fixtures: `signed_in_as_NAME` runs once, and a test gets `api_as_NAME` and `page_as_NAME`."""

import re
from textwrap import indent

from qagpt.codegen.bodies import Library
from qagpt.codegen.function import Function
from qagpt.codegen.scope import Scope, Surroundings
from qagpt.codegen.signing_in import (
    NEW_CONTEXT,
    TO_API,
    TO_PAGE,
    OwnHeaders,
    from_saved_state,
    signing_in_once,
)
from qagpt.notation.binding import flow, text_captures
from qagpt.notation.examples import Example
from qagpt.notation.http import Exchange
from qagpt.notation.role_headers import headers_of, headers_variable, state_variable
from qagpt.notation.roles import DEFAULT
from qagpt.notation.sign_in import sign_in_example
from qagpt.notation.variables import names_in
from qagpt.target import Role, Target

_OF_A_ROLE = re.compile(r"(signed_in|api|page)_as_(\w+)")


def role_fixtures(names: set[str], target: Target, library: Library, api_url: str) -> dict[str, Function]:
    """Those of a role among these names. Their text follows from the profile alone."""
    asked = sorted({(found[2], found[1]) for found in map(_OF_A_ROLE.fullmatch, names) if found})
    functions = {}
    for name, kind in asked:
        if name == DEFAULT:
            note = "The test's first page, to which its steps come back."
            functions["page_as_default"] = Function(note, ["@pytest.fixture"], ["page"], ["return page"])
            continue
        code = _RoleCode(name, target, library, api_url)
        if code.session not in functions:
            functions[code.session] = code.signing_in()
        if kind != "signed_in":
            functions[f"{kind}_as_{name}"] = code.api() if kind == "api" else code.page()
    return functions


class _RoleCode:
    def __init__(self, name: str, target: Target, library: Library, api_url: str) -> None:
        role = target.roles.get(name, Role())
        self.session = f"signed_in_as_{name}"
        self._name, self._library, self._api_url = name, library, api_url
        self._example, self._headers = sign_in_example(role.sign_in), headers_of(role, target)
        self._is_saved = bool(role.sign_in and role.sign_in.browser_state)
        self._is_by_http = any(isinstance(action, Exchange) for action in self._example.actions)

    def signing_in(self) -> Function:
        own = self._own_headers()
        if self._example:
            captures = flow(self._example).captures
            function = signing_in_once(self._example, captures, self._library, self._api_url, own)
            function.docstring = f"Signs in once as {self._name}, as the team's profile says."
        elif self._is_saved:
            function = from_saved_state(state_variable(self._name), '"headers": headers')
            function.body[:0] = own.before
        else:
            body = [*own.before, 'return {"headers": headers}']
            function = Function(f"The role {self._name} has no sign-in.", body=body)
        function.imports |= own.needs.imports
        function.helpers |= own.needs.helpers
        function.decorators.append('@pytest.fixture(scope="session")')
        return function

    def api(self) -> Function:
        address = f"{self._api_url!r}, " if self._api_url else ""
        lines = ["yield api"]
        if self._is_by_http:
            lines.insert(0, f'api.cookies.update({self.session}["cookies"])')
        elif self._example or self._is_saved:
            lines.insert(0, TO_API.format(session=self.session))
        opening = f'with new_client(pytestconfig, {address}headers={self.session}["headers"]) as api:'
        function = self._for_each_test("A client", ["pytestconfig"], opening, lines)
        function.helpers.add("new_client")
        return function

    def page(self) -> Function:
        package, state = self._library.pages.package, f'{self.session}["state"]'
        imports = {f"from {package}.by_name import prepare"}
        lines = ["page = context.new_page()"]
        lines.append(f'prepare(page, browser_context_args["base_url"], {self.session}["headers"])')
        if self._is_by_http:
            lines.append(TO_PAGE.format(session=self.session))
        elif self._example:
            imports.add(f"from {package}.sessions import restore_session")
            lines.append(f"restore_session(page, {state})")
        opening = f"with {NEW_CONTEXT.format(state=state if self._is_saved else None)} as context:"
        arguments = ["browser", "browser_context_args"]
        function = self._for_each_test("A page", arguments, opening, [*lines, "yield page"])
        function.imports |= imports
        return function

    def _for_each_test(self, what: str, arguments: list[str], opening: str, lines: list[str]) -> Function:
        note = f"{what} that acts as {self._name}, with cookies of its own."
        body = [opening, indent("\n".join(lines), "    ")]
        return Function(note, ["@pytest.fixture"], [*arguments, self.session], body)

    def _own_headers(self) -> OwnHeaders:
        captures, headers = flow(self._example).captures, self._headers
        around = Surroundings(inherited=captures, untyped=text_captures(self._example))
        scope = Scope(around, Example(), ())
        waiting = {name: text for name, text in headers.written.items() if captures.keys() & names_in(text)}
        parts = []
        if headers.common:
            parts.append(f"**{scope.helper('common_headers')}({', '.join(map(repr, headers.common))})")
        if headers.hidden:
            given = f"{scope.library('os')}.environ[{headers_variable(self._name)!r}]"
            parts.append(f"**{scope.library('json')}.loads({given})")
        ready = {name: text for name, text in headers.written.items() if name not in waiting}
        parts += [f"{name!r}: {_value(text, scope)}" for name, text in ready.items()]
        before = [*scope.prologue, f"headers = {{{', '.join(parts)}}}"]
        scope.prologue.clear()
        after = [f"headers[{name!r}] = {_value(text, scope)}" for name, text in waiting.items()]
        return OwnHeaders(before, [*scope.prologue, *after], scope.function)


def _value(template: str, scope: Scope) -> str:
    if credentials := re.fullmatch(r"(?i)basic\s+(.+)", template):
        return f"{scope.helper('basic')}({scope.text(credentials[1])})"
    return scope.text(template)
