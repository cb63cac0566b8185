"""The profile's sign-ins as fixtures.

For its top level, `signed_in` runs once, and `start_signed_in` hands it to each test.
For a role, `signed_in_as_NAME` runs once, and a test gets `api_as_NAME` and `page_as_NAME`.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from textwrap import indent

from qagpt.codegen.bodies import Body
from qagpt.codegen.cases import Scenarios
from qagpt.codegen.function import Function
from qagpt.codegen.pages import PageObjects
from qagpt.codegen.scope import Scope, Surroundings
from qagpt.notation.binding import flow, text_captures
from qagpt.notation.examples import Example
from qagpt.notation.http import Exchange
from qagpt.notation.role_headers import headers_of, headers_variable, state_variable
from qagpt.notation.roles import DEFAULT
from qagpt.notation.sign_in import sign_in_example
from qagpt.notation.steps import StepLine
from qagpt.notation.variables import names_in
from qagpt.target import Role, Target

_SAVED_STATE = """state = json.loads(Path(os.environ["{}"]).read_text("utf-8"))
assert state["cookies"] or state["origins"], "the saved state is empty\""""
_STATE = '"state": state'
_TO_API = """for cookie in {session}["state"]["cookies"]:
    if f".{{api.base_url.host}}".endswith("." + cookie["domain"].lstrip(".")):
        api.cookies.set(cookie["name"], cookie["value"], path=cookie["path"])"""
_TO_PAGE = """url, jar = {session}["url"], {session}["cookies"].jar
page.context.add_cookies([{{"name": c.name, "value": c.value, "url": url}} for c in jar])"""
# The arguments of every context hold the saved session of the profile's top level, if it has one.
_NEW_CONTEXT = 'browser.new_context(**browser_context_args | {{"storage_state": {state}}})'
_PROFILE_HEADERS = 'headers = json.loads(os.environ.get("QAGPT_HEADERS") or "{}")'
_PREPARE = 'prepare(page, browser_context_args["base_url"], headers)'
_CLIENTS = {Exchange: "api", StepLine: "page"}
_HEADERS_TO_PAGE = 'send_headers(page, browser_context_args["base_url"], session_headers)'
_OF_A_ROLE = re.compile(r"(signed_in|api|page)_as_(\w+)")


@dataclass(frozen=True)
class _OwnHeaders:
    """The statements that give a role its `headers`, before its sign-in and after it."""

    before: list[str]
    after: list[str]
    # Holds their imports and helpers.
    needs: Function


class SignInCode:
    """An empty example stands for a saved browser state."""

    def __init__(self, example: Example, later: list[Example], headers: dict[str, str], pages: PageObjects):
        self._example, self._pages = example, pages
        self._by, self._tests_use = _kinds([example]), _kinds(later)
        self._captures = {*flow(example).captures}
        # The others may hold a secret in the open, so they come from QAGPT_HEADERS.
        self._headers = {name: text for name, text in headers.items() if self._captures & {*names_in(text)}}
        mentioned = {use.name for each in later for use in each.uses}
        self._wanted = self._captures & {*mentioned, *names_in("\n".join(self._headers.values()))}
        self.start = "start_signed_in"
        if pages.suite:
            # In a suite, one name stands for one text, whichever ticket asks for it.
            self._wanted = self._captures
            kinds = [name for kind, name in _CLIENTS.items() if kind in self._tests_use]
            self.start = f"start_{'_and_'.join(kinds) or 'test'}_signed_in"

    def fixtures(self, scenarios: Scenarios) -> dict[str, Function]:
        if self._example:
            once = _signing_in_once(self._example, self._wanted, self._pages, scenarios.api_url)
        else:
            once = _from_saved_state("QAGPT_BROWSER_STATE")
        once.decorators.append('@pytest.fixture(scope="session")')
        functions = {"signed_in": once, self.start: self._for_each_test()}
        any_opts_out = any(case.signed_out for case in scenarios.cases)
        if any_opts_out and not self._example and StepLine in self._tests_use:
            # Every browser context starts from the saved state.
            body = ['page.context.set_storage_state({"cookies": [], "origins": []})']
            note = "Drops the saved sign-in."
            functions["signed_out"] = Function(note, ["@pytest.fixture"], ["page"], body)
        return functions

    def _for_each_test(self) -> Function:
        """Hands the cookies also to whichever of the client and the browser did not sign in itself."""
        scope = Scope(Surroundings(inherited=self._captures), Example(), ["session_headers"])
        function, has_page = scope.function, StepLine in self._tests_use
        function.docstring, function.decorators = "Starts a test signed in.", ["@pytest.fixture"]
        lines = function.body
        scope.fixture("signed_in")
        if self._wanted:
            lines.append(f'{scope.fixture("captured")}.update(signed_in["captured"])')
        if Exchange in self._by & self._tests_use:
            lines.append(f'{scope.fixture("api")}.cookies.update(signed_in["cookies"])')
        elif Exchange in self._tests_use:
            scope.fixture("api")
            lines.append(_TO_API.format(session="signed_in"))
        if has_page and StepLine in self._by:
            function.imports.add(f"from {self._pages.package}.sessions import restore_session")
            lines.append(f'restore_session({scope.fixture("page")}, signed_in["state"])')
        elif has_page and self._by:
            scope.fixture("page")
            lines.append(_TO_PAGE.format(session="signed_in"))
        if self._headers:
            self._send_headers(scope, has_page)
        return function

    def _send_headers(self, scope: Scope, has_page: bool) -> None:
        """The profile's headers that hold a capture, such as `Bearer {{token}}`."""
        pairs = ", ".join(f"{name.lower()!r}: {scope.text(text)}" for name, text in self._headers.items())
        lines = scope.function.body
        lines += [*scope.prologue, f"session_headers = {{{pairs}}}"]
        if Exchange in self._tests_use:
            lines.append(f"{scope.fixture('api')}.headers.update(session_headers)")
        if has_page:
            scope.fixture("page")
            scope.fixture("browser_context_args")
            scope.function.imports.add(f"from {self._pages.package}.by_name import send_headers")
            lines.append(_HEADERS_TO_PAGE)


def _signing_in_once(
    example: Example,
    wanted: Collection[str],
    pages: PageObjects,
    api_url: str,
    own: _OwnHeaders | None = None,
) -> Function:
    """A fixture of the session can't ask for a test's page or client, so it makes its own."""
    body = Body(example, Surroundings(wanted=wanted), pages)
    function = body.function("Signs in once, as the team's profile says.")
    asked, function.arguments = function.arguments, []
    opened, before, kept = [], [], ['"headers": headers'] if own else []
    if "unique" in asked:
        before.append(f"unique = {body.scope.library('uuid')}.uuid4().hex[:10]")
    if "captured" in asked:
        before.append("captured = {}")
        kept.append('"captured": captured')
    if "api" in asked:
        function.arguments.append("pytestconfig")
        arguments = ["pytestconfig", *[repr(api_url)] * bool(api_url), *["headers=headers"] * bool(own)]
        opened.append(f"{body.scope.helper('new_client')}({', '.join(arguments)}) as api")
        kept += ['"url": str(api.base_url.join("/"))', '"cookies": api.cookies']
    if "page" in asked:
        function.arguments += ["browser", "browser_context_args"]
        context = _NEW_CONTEXT.format(state=None) if own else "browser.new_context(**browser_context_args)"
        opened.append(f"{context} as context")
        before += ["page = context.new_page()", *([] if own else [_PROFILE_HEADERS]), _PREPARE]
        function.imports.add(f"from {pages.package}.by_name import prepare")
        function.imports |= set() if own else {"import json", "import os"}
        names, last = ["save_session"], example.actions[-1]
        if isinstance(last, StepLine) and not last.is_assertion:
            names.append("wait_until_signed_in")
            function.body.append("wait_until_signed_in(page)")
        function.imports |= {f"from {pages.package}.sessions import {name}" for name in names}
        kept.append('"state": save_session(page)')
    lines = [*before, *function.body, *(own.after if own else []), f"return {{{', '.join(kept)}}}"]
    opening = [*(own.before if own else []), f"with {', '.join(opened)}:"]
    return replace(function, body=[*opening, indent("\n".join(lines), "    ")])


def _from_saved_state(variable: str, *kept: str) -> Function:
    body = [_SAVED_STATE.format(variable), f"return {{{', '.join([_STATE, *kept])}}}"]
    imports = {"import json", "import os", "from pathlib import Path"}
    return Function("The session that the team's profile has saved.", body=body, imports=imports)


def _kinds(examples: Collection[Example]) -> set[type]:
    return {type(action) for example in examples for action in example.actions}


def role_fixtures(names: set[str], target: Target, pages: PageObjects, api_url: str) -> dict[str, Function]:
    """Those of a role among these names. Their text follows from the profile alone."""
    asked = sorted({(found[2], found[1]) for found in map(_OF_A_ROLE.fullmatch, names) if found})
    functions = {}
    for name, kind in asked:
        if name == DEFAULT:
            note = "The test's first page, to which its steps come back."
            functions["page_as_default"] = Function(note, ["@pytest.fixture"], ["page"], ["return page"])
            continue
        code = _RoleCode(name, target, pages, api_url)
        if code.session not in functions:
            functions[code.session] = code.signing_in()
        if kind != "signed_in":
            functions[f"{kind}_as_{name}"] = code.api() if kind == "api" else code.page()
    return functions


class _RoleCode:
    def __init__(self, name: str, target: Target, pages: PageObjects, api_url: str) -> None:
        role = target.roles.get(name, Role())
        self.session = f"signed_in_as_{name}"
        self._name, self._pages, self._api_url = name, pages, api_url
        self._example, self._headers = sign_in_example(role.sign_in), headers_of(role, target)
        self._is_saved = bool(role.sign_in and role.sign_in.browser_state)
        self._is_by_http = any(isinstance(action, Exchange) for action in self._example.actions)

    def signing_in(self) -> Function:
        own = self._own_headers()
        if self._example:
            captures = flow(self._example).captures
            function = _signing_in_once(self._example, captures, self._pages, self._api_url, own)
            function.docstring = f"Signs in once as {self._name}, as the team's profile says."
        elif self._is_saved:
            function = _from_saved_state(state_variable(self._name), '"headers": headers')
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
            lines.insert(0, _TO_API.format(session=self.session))
        opening = f'with new_client(pytestconfig, {address}headers={self.session}["headers"]) as api:'
        function = self._for_each_test("A client", ["pytestconfig"], opening, lines)
        function.helpers.add("new_client")
        return function

    def page(self) -> Function:
        package, state = self._pages.package, f'{self.session}["state"]'
        imports = {f"from {package}.by_name import prepare"}
        lines = ["page = context.new_page()"]
        lines.append(f'prepare(page, browser_context_args["base_url"], {self.session}["headers"])')
        if self._is_by_http:
            lines.append(_TO_PAGE.format(session=self.session))
        elif self._example:
            imports.add(f"from {package}.sessions import restore_session")
            lines.append(f"restore_session(page, {state})")
        opening = f"with {_NEW_CONTEXT.format(state=state if self._is_saved else None)} as context:"
        arguments = ["browser", "browser_context_args"]
        function = self._for_each_test("A page", arguments, opening, [*lines, "yield page"])
        function.imports |= imports
        return function

    def _for_each_test(self, what: str, arguments: list[str], opening: str, lines: list[str]) -> Function:
        note = f"{what} that acts as {self._name}, with cookies of its own."
        body = [opening, indent("\n".join(lines), "    ")]
        return Function(note, ["@pytest.fixture"], [*arguments, self.session], body)

    def _own_headers(self) -> _OwnHeaders:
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
        return _OwnHeaders(before, [*scope.prologue, *after], scope.function)


def _value(template: str, scope: Scope) -> str:
    if credentials := re.fullmatch(r"(?i)basic\s+(.+)", template):
        return f"{scope.helper('basic')}({scope.text(credentials[1])})"
    return scope.text(template)
