"""The part of a generated conftest.py that sets up the browser."""

from qagpt.codegen.cases import Scenarios
from qagpt.codegen.helpers import Snippet
from qagpt.runtime.executables import COMMANDS, HEADLESS_SHELL

FIXTURES = '''\
@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args):
    """Use the Chromium in QAGPT_CHROMIUM, else one on PATH, else Playwright's own."""
    commands = {commands}
    if browser_type_launch_args.get("headless", True):
        commands.insert(0, {headless_shell})
    on_path = next(filter(None, map(shutil.which, commands)), None)
    return {{
        "executable_path": os.environ.get("QAGPT_CHROMIUM") or on_path,
        "args": ["--disable-background-networking", "--disable-gpu"],
        **browser_type_launch_args,
    }}


@pytest.fixture(scope="session")
def browser_context_args(browser_context_args, playwright, pytestconfig):
    """Start each test at the application's address, signed in if a state was saved."""
    register(playwright)
    address = pytestconfig.getoption("base_url", default=None)
    return {{
        "storage_state": os.environ.get("QAGPT_BROWSER_STATE"),
        **browser_context_args,
        "base_url": address or {fallback},
    }}


@pytest.fixture
def page(page, browser_context_args):
    headers = json.loads(os.environ.get("QAGPT_HEADERS") or "{{}}")
    prepare(page, browser_context_args["base_url"], headers)
    return page
'''


def browser_fixtures(package: str, scenarios: Scenarios) -> Snippet:
    imports = [f"import {module}" for module in ("json", "os", "shutil")]
    imports += [f"from {package}.by_name import {name}" for name in ("prepare", "register")]
    fallback = 'os.environ["QAGPT_BASE_URL"]'
    if scenarios.default_url:
        fallback = f'os.environ.get("QAGPT_BASE_URL", {scenarios.default_url!r})'
    source = FIXTURES.format(commands=list(COMMANDS), fallback=fallback, headless_shell=repr(HEADLESS_SHELL))
    if scenarios.timeout_ms:
        imports.append("from playwright.sync_api import expect")
        source = f"expect.set_options(timeout={scenarios.timeout_ms:_})\n\n\n{source}"
    return Snippet(source, tuple(imports))
