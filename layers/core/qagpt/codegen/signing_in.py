"""The profile's sign-in as fixtures: `signed_in` runs once, and `start_signed_in` hands it to each test."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from textwrap import indent

from qagpt.codegen.bodies import Body, Library
from qagpt.codegen.cases import Scenarios
from qagpt.codegen.function import Function
from qagpt.codegen.scope import Scope, Surroundings
from qagpt.notation.binding import flow
from qagpt.notation.examples import Example
from qagpt.notation.http import Exchange
from qagpt.notation.steps import StepLine
from qagpt.notation.variables import names_in

_SAVED_STATE = """state = json.loads(Path(os.environ["{}"]).read_text("utf-8"))
assert state["cookies"] or state["origins"], "the saved state is empty\""""
_STATE = '"state": state'
TO_API = """for cookie in {session}["state"]["cookies"]:
    if f".{{api.base_url.host}}".endswith("." + cookie["domain"].lstrip(".")):
        api.cookies.set(cookie["name"], cookie["value"], path=cookie["path"])"""
TO_PAGE = """url, jar = {session}["url"], {session}["cookies"].jar
page.context.add_cookies([{{"name": c.name, "value": c.value, "url": url}} for c in jar])"""
# The arguments of every context hold the saved session of the profile's top level, if it has one.
NEW_CONTEXT = 'browser.new_context(**browser_context_args | {{"storage_state": {state}}})'
_PROFILE_HEADERS = 'headers = json.loads(os.environ.get("QAGPT_HEADERS") or "{}")'
_PREPARE = 'prepare(page, browser_context_args["base_url"], headers)'
_CLIENTS = {Exchange: "api", StepLine: "page"}
_HEADERS_TO_PAGE = 'send_headers(page, browser_context_args["base_url"], session_headers)'


@dataclass(frozen=True)
class OwnHeaders:
    """The statements that give a role its `headers`, before its sign-in and after it."""

    before: list[str]
    after: list[str]
    # Holds their imports and helpers.
    needs: Function


class SignInCode:
    """An empty example stands for a saved browser state."""

    def __init__(self, example: Example, later: list[Example], headers: dict[str, str], library: Library):
        self._example, self._library = example, library
        self._by, self._tests_use = _kinds([example]), _kinds(later)
        self._captures = {*flow(example).captures}
        # The others may hold a secret in the open, so they come from QAGPT_HEADERS.
        self._headers = {name: text for name, text in headers.items() if self._captures & {*names_in(text)}}
        mentioned = {use.name for each in later for use in each.uses}
        self._wanted = self._captures & {*mentioned, *names_in("\n".join(self._headers.values()))}
        self.start = "start_signed_in"
        if library.pages.suite:
            # In a suite, one name stands for one text, whichever ticket asks for it.
            self._wanted = self._captures
            kinds = [name for kind, name in _CLIENTS.items() if kind in self._tests_use]
            self.start = f"start_{'_and_'.join(kinds) or 'test'}_signed_in"

    def fixtures(self, scenarios: Scenarios) -> dict[str, Function]:
        if self._example:
            once = signing_in_once(self._example, self._wanted, self._library, scenarios.api_url)
        else:
            once = from_saved_state("QAGPT_BROWSER_STATE")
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
            lines.append(TO_API.format(session="signed_in"))
        if has_page and StepLine in self._by:
            function.imports.add(f"from {self._library.pages.package}.sessions import restore_session")
            lines.append(f'restore_session({scope.fixture("page")}, signed_in["state"])')
        elif has_page and self._by:
            scope.fixture("page")
            lines.append(TO_PAGE.format(session="signed_in"))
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
            scope.function.imports.add(f"from {self._library.pages.package}.by_name import send_headers")
            lines.append(_HEADERS_TO_PAGE)


def signing_in_once(
    example: Example, wanted: Collection[str], library: Library, api_url: str, own: OwnHeaders | None = None
) -> Function:
    """A fixture of the session can't ask for a test's page or client, so it makes its own."""
    body = Body(example, Surroundings(wanted=wanted), library)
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
        context = NEW_CONTEXT.format(state=None) if own else "browser.new_context(**browser_context_args)"
        opened.append(f"{context} as context")
        before += ["page = context.new_page()", *([] if own else [_PROFILE_HEADERS]), _PREPARE]
        function.imports.add(f"from {library.pages.package}.by_name import prepare")
        function.imports |= set() if own else {"import json", "import os"}
        names, last = ["save_session"], example.actions[-1]
        if isinstance(last, StepLine) and not last.is_assertion:
            names.append("wait_until_signed_in")
            function.body.append("wait_until_signed_in(page)")
        function.imports |= {f"from {library.pages.package}.sessions import {name}" for name in names}
        kept.append('"state": save_session(page)')
    lines = [*before, *function.body, *(own.after if own else []), f"return {{{', '.join(kept)}}}"]
    opening = [*(own.before if own else []), f"with {', '.join(opened)}:"]
    return replace(function, body=[*opening, indent("\n".join(lines), "    ")])


def from_saved_state(variable: str, *kept: str) -> Function:
    body = [_SAVED_STATE.format(variable), f"return {{{', '.join([_STATE, *kept])}}}"]
    imports = {"import json", "import os", "from pathlib import Path"}
    return Function("The session that the team's profile has saved.", body=body, imports=imports)


def _kinds(examples: Collection[Example]) -> set[type]:
    return {type(action) for example in examples for action in example.actions}
