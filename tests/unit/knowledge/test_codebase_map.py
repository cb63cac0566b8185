import pytest

from qagpt.files import write_files
from qagpt.knowledge.code.index import index_repository
from qagpt.knowledge.code.map import codebase_map
from qagpt.knowledge.code.module import read_module
from qagpt.knowledge.code.symbols import symbols_of
from qagpt.knowledge.context import Definition, Import, Module, Repository
from qagpt.knowledge.relevance import tokens

SHOP = {
    "pyproject.toml": '[tool.pytest.ini_options]\npythonpath = ["src", "."]',
    "src/shop/__init__.py": "from .payments import charge\nraise SystemExit('imported')",
    "src/shop/errors.py": "class Declined(Exception): ...",
    "src/shop/payments.py": """
from .errors import Declined
def charge(gateway, cents: int, *, retry=False) -> str:
    if not gateway.take(cents):
        raise Declined
""",
    "src/shop/models.py": "class HomePage(Page): ...",
    "src/shop/broken.py": "def broken(:",
    "tests/ui/conftest.py": "import pytest\n@pytest.fixture(name='client')\ndef make_client(base_url): ...",
    "tests/pages/base.py": "class BasePage:\n def __init__(self, page): ...\n def open(self, path): ...",
    "tests/pages/login.py": "from .base import BasePage\nclass LoginPage(BasePage):\n def go(self): ...",
    "tests/ui/test_login.py": "def test_login(client):\n    assert client",
}


def indexed(folder, files):
    write_files(folder, files)
    return Repository.model_validate_json(index_repository(folder)[0].model_dump_json())


def test_symbols_have_their_kind_module_and_real_signature(tmp_path):
    codebase = indexed(tmp_path, SHOP).codebase
    found = {(s.module, s.name): (s.kind, s.signature) for s in codebase.symbols}
    charge = ("function", "(gateway, cents: int, *, retry=False) -> str")
    assert found["shop.payments", "charge"] == found["shop", "charge"] == charge
    assert found["tests.ui.conftest", "client"] == ("fixture", "(base_url)")
    assert found["tests.pages.login", "LoginPage"] == ("page_object", "(self, page)")
    assert found["tests.pages.login", "LoginPage.open"] == ("method", "(self, path)")
    assert found["shop.models", "HomePage"] == ("class", "")
    assert not {"broken", "test_login"} & {name for _, name in found}
    assert "src/shop/broken.py" in codebase.paths


def test_the_map_tells_layout_imports_and_code(tmp_path):
    shown = codebase_map(indexed(tmp_path, SHOP), "Charging a declined card", 4000)
    assert "`src/` is an import root: import `shop`" in shown
    assert "serves tests under `tests/ui/` only. Its fixtures, never imported: client." in shown
    assert "(import from `tests.pages.login`)" in shown
    assert "from shop.errors import Declined\n\ndef charge(" in shown
    assert "if not gateway.take(cents):" in shown
    assert "def test_login(client):" in shown


@pytest.mark.parametrize(
    ("others", "name"),
    [
        ({}, "tests.pages.login"),
        ({"tests/conftest.py": ""}, "pages.login"),
        ({"tests/conftest.py": "", "tests/__init__.py": ""}, "tests.pages.login"),
        ({"tests/conftest.py": "", "pytest.ini": "[pytest]\npythonpath = ."}, "tests.pages.login"),
        (
            {"tests/conftest.py": "from pages import login", "tox.ini": "[pytest]\npythonpath=."},
            "pages.login",
        ),
    ],
)
def test_a_module_is_named_as_pytest_would_import_it(tmp_path, others, name):
    repository = indexed(tmp_path, {"tests/pages/login.py": "URL = '/'", **others})
    assert [symbol.module for symbol in repository.codebase.symbols] == [name]


@pytest.mark.parametrize("budget", [600, 3000])
def test_what_the_ticket_is_about_is_shown_in_full_within_the_budget(tmp_path, budget):
    filler = "\n".join(f"def report_{number}(rows):\n    return sorted(rows)" for number in range(300))
    shown = codebase_map(indexed(tmp_path, {**SHOP, "src/shop/a.py": filler}), "Retry a charge", budget)
    assert "raise Declined" in shown
    assert budget * 0.5 < tokens(shown) <= budget


def test_methods_that_the_ticket_names_are_shown_in_full_and_deprecated_wrappers_are_not(tmp_path):
    wrappers = "".join(
        f"@deprecated\ndef bump_{part}(version):\n    return Version(version).bump_{part}() or 'wrapped'\n"
        for part in ("major", "minor", "patch", "build")
    )
    work = "".join(f"        self.step_{number} = self.step_{number} + 1\n" for number in range(12))
    names = ["raise_version_number", "version_part", "next_version", "reset_version"]
    names += ["bump_major", "bump_minor", "bump_patch", "bump_build"]
    methods = "".join(f"    def {name}(self):\n{work}        return '{name} done'\n" for name in names)
    repository = indexed(tmp_path, {"old.py": wrappers, "versions.py": f"class Version:\n{methods}"})
    ticket = "`bump_major`, `bump_minor`, `bump_patch` and `bump_build` raise the next version number's part."

    shown = codebase_map(repository, ticket, 2000)

    assert all(f"'{name} done'" in shown for name in names[4:])
    assert "wrapped" not in shown


def test_a_long_ring_of_imports_ends():
    own = [Definition(name="x", kind="constant", stub="x = 1")]
    imports = ([Import(module=f"m{(n + 1) % 1500}", name="x", bound_as="y")] for n in range(1500))
    modules = [
        Module(path=f"m{n}.py", name=f"m{n}", role="source", imports=found, definitions=own)
        for n, found in enumerate(imports)
    ]
    assert len(symbols_of(modules)) == 1500


def test_backticks_in_source_cannot_close_the_block(tmp_path):
    assert "````python\nFENCE = '```'\n````" in codebase_map(
        indexed(tmp_path, {"a.py": "FENCE = '```'"}), "", 900
    )


@pytest.mark.parametrize(
    "line",
    [
        "DB_PASSWORD = 'hunter2'",
        "self.api_key: str = other or 'hunter2'",
        "user, password = 'a', 'hunter2'",
        "key = os.environ.get('SECRET_KEY', 'hunter2')",
        "app.config['SECRET_KEY'] = b'hunter2'",
        "Client(auth=('admin', 'hunter2'))",
        "body = {'password': 'hunter2'}",
        "def connect(user, token=SecretStr('hunter2')): ...",
        "def admin_password(): return 'hunter2'",
        "page.get_by_label('Password').fill('hunter2')",
        "page.fill('#password', 'hunter2')",
        "login_page.login('admin', 'hunter2')",
        "url = 'postgres://app:hunter2@db/app'",
        "url = '/hook?token=hunter2&a=1'",
        "header = 'Bearer hunter2hunter2'",
        "x = 'ghp_hunter2hunter2hunter2'",
        "x = 'hunter2Zq8Lm0Xw4Rt7Yb1Nc5Vd'",
        "x = 1  # the password is hunter2",
    ],
)
def test_secret_values_are_hidden(line):
    module = read_module("a.py", f"def run():\n    {line}")
    assert module.definitions[0].code
    assert "hunter2" not in module.model_dump_json()


@pytest.mark.parametrize(
    "line",
    [
        "self.password = page.get_by_label('Password')",
        "PASSWORD = (By.NAME, 'password')",
        "PASSWORD = '#password'",
        "token = os.environ.get('API_TOKEN')",
        "page.get_by_role('textbox', name='Password').fill(password)",
        "form.fill('Username', 'admin')",
        "version.bump(token='rc')",
        "fields = ['password', 'email']",
        "headers = {'Authorization': f'Bearer {token}'}",
    ],
)
def test_locators_and_names_are_not_secrets(line):
    assert line in read_module("a.py", f"def run():\n    {line}").definitions[0].code


def test_a_fixture_whose_name_is_none_keeps_its_functions_name():
    module = read_module("conftest.py", "@pytest.fixture(name=None)\ndef client(): ...")

    assert [(each.name, each.kind) for each in module.definitions] == [("client", "fixture")]
