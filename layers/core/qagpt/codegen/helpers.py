"""The few helpers and fixtures that generated tests may need. A file gets only those that it uses."""

from dataclasses import dataclass

from qagpt.codegen.carried import support_import
from qagpt.runtime.executables import COMMANDS, HEADLESS_SHELL


@dataclass(frozen=True)
class Snippet:
    source: str
    imports: tuple[str, ...] = ()
    helpers: tuple[str, ...] = ()


PYTEST = Snippet("", ("import pytest",))

HELPERS = {
    "new_client": Snippet(
        '''
def new_client(config, api_url="", headers=None):
    """A client for the application. It keeps cookies, and follows no redirect."""
    base_url = (
        os.environ.get("QAGPT_API_URL")
        or api_url
        or config.getoption("base_url", default=None)
        or os.environ["QAGPT_BASE_URL"]
    )
    if headers is None:
        headers = json.loads(os.environ.get("QAGPT_HEADERS", "{}"))
        # A header that still holds a variable waits for the sign-in to capture it.
        headers = {name: value for name, value in headers.items() if "{{" not in value}
    return prepared(httpx.Client(base_url=base_url, headers=headers, timeout=30))
''',
        ("import json", "import os", "import httpx", support_import("prepared")),
    ),
    "common_headers": Snippet(
        '''
def common_headers(*names):
    """Those of the profile's headers that every role sends."""
    headers = json.loads(os.environ.get("QAGPT_HEADERS") or "{}")
    return {name: headers[name] for name in names if name in headers}
''',
        ("import json", "import os"),
    ),
    "echoed": Snippet('''
def echoed(value):
    """Python's prompt shows the value of each expression, even inside a loop."""
    if value is not None:
        print(repr(value))
'''),
    "reads_like": Snippet(
        '''
def reads_like(actual, expected, options=0):
    """Compares as doctest does, with three dots for any text."""
    checker = doctest.OutputChecker()
    return checker.check_output(expected, actual, doctest.ELLIPSIS | options)
''',
        ("import doctest",),
    ),
}

FIXTURES = {
    "api": Snippet(
        """
@pytest.fixture
def api(pytestconfig):
    with new_client(pytestconfig) as client:
        yield client
""",
        helpers=("new_client",),
    ),
    "unique": Snippet(
        '''
@pytest.fixture
def unique():
    """A short string that is new for each run of a test."""
    return uuid4().hex[:10]
''',
        ("from uuid import uuid4",),
    ),
    "captured": Snippet('''
@pytest.fixture
def captured():
    """The values that a test shares with its set-up and clean-up."""
    return {}
'''),
    "shown": Snippet('''
@pytest.fixture
def shown(capsys):
    """What Python's prompt would show for a value: anything printed, then its repr."""

    def show(value=None):
        printed = capsys.readouterr().out
        return printed.removesuffix("\\n") if value is None else printed + repr(value)

    return show
'''),
}

_BROWSER = '''\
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


def browser_fixtures(package: str, default_url: str, timeout_ms: int) -> Snippet:
    imports = [f"import {module}" for module in ("json", "os", "shutil")]
    imports += [f"from {package}.by_name import {name}" for name in ("prepare", "register")]
    fallback = 'os.environ["QAGPT_BASE_URL"]'
    if default_url:
        fallback = f'os.environ.get("QAGPT_BASE_URL", {default_url!r})'
    source = _BROWSER.format(commands=list(COMMANDS), fallback=fallback, headless_shell=repr(HEADLESS_SHELL))
    if timeout_ms:
        imports.append("from playwright.sync_api import expect")
        source = f"expect.set_options(timeout={timeout_ms:_})\n\n\n{source}"
    return Snippet(source, tuple(imports))
