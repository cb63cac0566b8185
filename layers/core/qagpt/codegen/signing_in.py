"""What the `signed_in` fixture does after the profile's own requests or steps."""

from collections.abc import Collection

from qagpt.codegen.function import Function
from qagpt.codegen.scope import Scope, Surroundings
from qagpt.notation.examples import Example
from qagpt.notation.http import Exchange
from qagpt.notation.steps import StepLine

_READ_STATE = 'state = json.loads(Path(os.environ["QAGPT_BROWSER_STATE"]).read_text("utf-8"))'
_CHECK_STATE = 'assert state["cookies"] or state["origins"], "the saved state is empty"'
_TO_API = """for cookie in {}:
    if f".{{api.base_url.host}}".endswith("." + cookie["domain"].lstrip(".")):
        api.cookies.set(cookie["name"], cookie["value"], path=cookie["path"])"""
_TO_PAGE = """url = str(api.base_url.join("/"))
cookies = [{"name": c.name, "value": c.value, "url": url} for c in api.cookies.jar]
page.context.add_cookies(cookies)"""
_HEADERS_TO_PAGE = 'send_headers(page, browser_context_args["base_url"], session_headers)'


def share_session(function: Function, signs_in_by: Collection[type], tests_use: Collection[type]) -> None:
    """Hands the cookies to whichever of the client and the browser did not sign in itself."""
    if not signs_in_by:
        function.imports |= {"import json", "import os", "from pathlib import Path"}
        function.body += [_READ_STATE, _CHECK_STATE]
    if Exchange in signs_in_by and StepLine in tests_use and StepLine not in signs_in_by:
        function.arguments.append("page")
        function.body.append(_TO_PAGE)
    if Exchange in tests_use and Exchange not in signs_in_by:
        function.arguments.append("api")
        function.body.append(_TO_API.format("page.context.cookies()" if signs_in_by else 'state["cookies"]'))


def send_headers(
    function: Function, headers: dict[str, str], captures: Collection[str], browser_package: str
) -> None:
    """Fills in the profile's headers that hold a capture, such as `Bearer {{token}}`.

    `browser_package` holds the browser's helpers, and is empty when no test has a browser.
    """
    scope = Scope(Surroundings(inherited=captures), Example(), ["session_headers"])
    pairs = ", ".join(f"{name.lower()!r}: {scope.text(text)}" for name, text in headers.items())
    function.body += [*scope.prologue, f"session_headers = {{{pairs}}}"]
    function.body.append("api.headers.update(session_headers)")
    function.imports |= scope.function.imports
    function.helpers |= scope.function.helpers
    function.arguments += [name for name in scope.function.arguments if name not in function.arguments]
    if browser_package:
        function.arguments += [
            name for name in ("page", "browser_context_args") if name not in function.arguments
        ]
        function.imports.add(f"from {browser_package}.by_name import send_headers")
        function.body.append(_HEADERS_TO_PAGE)


def signed_out() -> Function:
    """Every browser context starts from the saved state, so a case that opts out must drop it."""
    body = ['page.context.set_storage_state({"cookies": [], "origins": []})']
    return Function("Drops the saved sign-in.", ["@pytest.fixture"], ["page"], body)
