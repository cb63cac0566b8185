"""The profile's sign-in as fixtures of a suite's generated conftest.py."""

from textwrap import indent

from qagpt.browser.codegen.exchanges import ExchangeCode, text_of
from qagpt.codegen.pages import PageObjects
from qagpt.codegen.source import literal
from qagpt.notation.binding import flow
from qagpt.notation.http import Exchange
from qagpt.notation.sign_in import sign_in_example
from qagpt.notation.steps import StepLine
from qagpt.notation.variables import UNIQUE, environment_name, names_in
from qagpt.target import Target

FIXTURES = '''\
@pytest.fixture(scope="session")
def signed_in(browser, browser_context_args):
    """Sign in once, as the profile says. Gives the browser's state and headers."""
    base_url = browser_context_args["base_url"]
    headers = json.loads(os.environ.get("QAGPT_HEADERS") or "{{}}")
{values}
    with browser.new_context(**browser_context_args) as context:
{body}
        return context.storage_state(indexed_db=True), {headers}


@pytest.fixture
def start_signed_in(signed_in, page, browser_context_args):
    state, headers = signed_in
    page.context.set_storage_state(state)
    if headers:
        send_headers(page, browser_context_args["base_url"], headers)
'''
NO_PASSWORD_FIELD = [
    'expect(page.locator("input[type=password]").visible).to_have_count(0)',
    "page.wait_for_load_state()",
    "wait_for_replies(page)",
]


class SignInCode:
    def __init__(self, target: Target) -> None:
        self._api_url = target.api_url
        example = sign_in_example(target.sign_in)
        self._steps = [action for action in example.actions if isinstance(action, StepLine)]
        self._exchanges = [action for action in example.actions if isinstance(action, Exchange)]
        self._uses_unique = any(use.name == UNIQUE for use in example.uses)
        found = flow(example)
        # The other headers may hold a secret in the open, so they come from QAGPT_HEADERS.
        self._headers = {
            name: text for name, text in target.headers.items() if found.captures.keys() & names_in(text)
        }
        used = {*found.inputs, *names_in("\n".join(self._headers.values()))}
        self._inputs = sorted(used - {*found.captures, UNIQUE})

    @property
    def variables(self) -> set[str]:
        """The NAME of each QAGPT_VAR_<NAME> that it reads."""
        return {name.upper() for name in self._inputs}

    def fixtures(self, pages: PageObjects) -> tuple[set[str], str]:
        """The import lines, and the fixtures' source."""
        imports, body = self._by_steps(pages) if self._steps else self._over_http()
        values = [f"{literal(name)}: os.environ[{literal(environment_name(name))}]" for name in self._inputs]
        values += [f"{literal(UNIQUE)}: uuid.uuid4().hex[:8]"] * self._uses_unique
        has_values = any("values[" in line for line in body)
        headers = ", ".join(f"{literal(name)}: {text_of(text)}" for name, text in self._headers.items())
        source = FIXTURES.format(
            values=f"    values = {{{', '.join(values)}}}\n" * has_values,
            body=indent("\n".join(body), " " * 8),
            headers=f"{{{headers}}}",
        )
        return imports | {f"from {pages.package}.by_name import send_headers"}, source

    def _by_steps(self, pages: PageObjects) -> tuple[set[str], list[str]]:
        code = pages.case(text_of)
        opening = [] if self._steps[0].action == "open" else [StepLine("open", "")]
        body = ["page = context.new_page()", "prepare(page, base_url, headers)"]
        body += [line for step in [*opening, *self._steps] for line in code.lines(step)]
        if self._steps[-1].is_assertion:
            return code.imports, body
        return code.imports | {
            f"from {pages.package}.by_name import wait_for_replies"
        }, body + NO_PASSWORD_FIELD

    def _over_http(self) -> tuple[set[str], list[str]]:
        code = ExchangeCode({*self._inputs, UNIQUE})
        body = [line for exchange in self._exchanges for line in code.lines(exchange, self._headers)]
        if self._api_url:
            body.insert(0, 'base_url = os.environ.get("QAGPT_API_URL", ' + f"{literal(self._api_url)})")
        return code.imports, body
