"""The part of a generated conftest.py that sets up the browser."""

from qagpt.browser.chromium import COMMANDS, HEADLESS_SHELL
from qagpt.codegen.source import literal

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


def browser_fixtures(package: str, default_url: str = "") -> tuple[set[str], str]:
    """The import lines, and the fixtures' source."""
    imports = {f"import {module}" for module in ("json", "os", "shutil", "pytest")}
    imports |= {f"from {package}.by_name import {name}" for name in ("prepare", "register")}
    fallback = 'os.environ["QAGPT_BASE_URL"]'
    if default_url:
        fallback = f'os.environ.get("QAGPT_BASE_URL", {literal(default_url)})'
    return imports, FIXTURES.format(
        commands=f"[{', '.join(map(literal, COMMANDS))}]",
        fallback=fallback,
        headless_shell=literal(HEADLESS_SHELL),
    )
