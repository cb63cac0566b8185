import pytest

from qagpt.documents.guard.weakenings import weakenings

FILES = {
    "tests/pages.py": """
from playwright.sync_api import expect

SAVE = "#save"

class Shop:
    GREETING = "Hello"

    def __init__(self, page):
        self.page = page
        self.save = page.locator(SAVE)
        self.banner = page.get_by_text("Thank you")
        self.problem = page.locator("#problem")
        self.total = page.locator("#total")

    @property
    def email(self):
        return element(self.page, "Email", "field")

    def expect_total(self, amount):
        expect(self.total).to_have_text(amount)

    def sign_in(self, user):
        self.page.fill("#user", user)
        expect(self.page.locator("#menu")).to_be_visible()

def matches(actual, wanted):
    return actual == wanted
""",
    "tests/test_shop.py": """
import pytest
from playwright.sync_api import expect
from pages import Shop, matches

CREATED = 201

@pytest.fixture
def limit():
    return 10

def test_order(page):
    shop = Shop(page)
    shop.sign_in("ann")
    page.get_by_role("button", name="Order").click()
    shop.save.click()
    expect(shop.banner).to_be_visible()
    expect(shop.problem).not_to_be_visible()
    expect(page.locator("#greeting")).to_have_text(Shop.GREETING)
    expect(page.locator("li.completed")).to_have_count(2)
    expect(page.locator("text=Paid")).to_be_visible()
    expect(text_on(page, "Receipt")).to_be_visible()
    expect(page.get_by_label("City")).to_have_value("Oslo")
    assert page.get_by_label("Land").input_value() == "Norway"
    expect_value(shop.email, "a@example.test")
    assert page.locator("#count").inner_text() == "3"
    shop.expect_total("9.50")

@pytest.mark.parametrize(("name", "size"), [("a", 1), ("bb", 2)])
def test_create(client, name, size, limit):
    response = client.post("/item", json={"name": name})
    wanted = {"size": size, "kind": "item"}
    price = Money(5)
    assert response.status_code == CREATED
    assert matches(response.json(), wanted)
    assert response.json()["limit"] == limit
    assert response.price == price
    with pytest.raises(KeyError):
        response.json()["secret"]

class TestGroup:
    def test_member(self):
        assert group("x").size == 1
""",
}
STATUS = "    assert response.status_code == CREATED\n"
CLICK = "    shop.save.click()\n"
ORDER = "def test_order(page):\n"


def patched(old, new):
    assert sum(text.count(old) for text in FILES.values()) == 1
    return {file: text.replace(old, new) for file, text in FILES.items()}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"#save"', '"#store"'),
        ("page.locator(SAVE)", 'page.get_by_role("button", name="Save", exact=True)'),
        ('name="Order"', 'name="Place order"'),
        ('page.locator("#greeting")', 'page.get_by_role("status")'),
        ('page.locator("#total")', 'page.get_by_test_id("total")'),
        ('page.locator("#count")', 'page.locator(".count").first'),
        ('get_by_label("City")', 'get_by_label("Town")'),
        ('element(self.page, "Email", "field")', 'self.page.get_by_label("E-mail")'),
        ('get_by_label("Land")', 'get_by_label("Country")'),
        ('"/item"', '"/items"'),
        ('sign_in("ann")', 'sign_in("anne")'),
        ("from pages import", "import re\nfrom tests.pages import"),
        (STATUS, STATUS + "    assert response.headers\n"),
        (STATUS, "    assert (response.status_code\n        == CREATED), response.text  # why\n"),
        (CLICK, '    page.get_by_role("tab", name="More").click()\n' + CLICK),
        ('("bb", 2)', '("bb", 2), ("ccc", 3)'),
        ('to_have_value("Oslo")', 'to_have_value("Oslo", timeout=9000)'),
    ],
)
def test_repairs_and_further_checks_are_allowed(old, new):
    assert weakenings(FILES, patched(old, new)) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("== CREATED", "== 200"),
        ("CREATED = 201", "CREATED = 200"),
        ('GREETING = "Hello"', 'GREETING = "Error"'),
        ("return 10", "return 11"),
        ('"kind": "item"', '"kind": "other"'),
        ("Money(5)", "Money(6)"),
        ('("bb", 2)', '("bb", 3)'),
        (', ("bb", 2)', ""),
        ('"9.50"', '"9.99"'),
        ('"a@example.test"', '""'),
        ('"Thank you"', '"Sorry"'),
        ("text=Paid", "text=Unpaid"),
        ('"Receipt"', '"R"'),
        ("li.completed", "li"),
        ("KeyError", "Exception"),
        (STATUS, "    CREATED = response.status_code\n" + STATUS),
        (STATUS, "    response.status_code = 201\n" + STATUS),
        (STATUS, '    wanted.pop("kind")\n' + STATUS),
        (STATUS, '    wanted["kind"] = "other"\n' + STATUS),
    ],
)
def test_an_expected_value_cannot_be_changed_wherever_it_is_kept(old, new):
    assert weakenings(FILES, patched(old, new))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (STATUS, ""),
        ("== CREATED", "== CREATED or True"),
        ("== CREATED", "in (CREATED, 500)"),
        ("to_have_text(amount)", "to_contain_text(amount)"),
        ('    shop.expect_total("9.50")\n', ""),
        ('    shop.sign_in("ann")\n', ""),
        ("return actual == wanted", "return True"),
        ('"#problem"', '"#nothing"'),
        ('"#menu"', '"body"'),
        ("expect(shop.banner)", "expect(shop.banner.or_(shop.problem))"),
        (STATUS, "    if response.ok:\n    " + STATUS),
        (STATUS, "    for _ in []:\n    " + STATUS),
        (STATUS, "    def later():\n    " + STATUS),
        (STATUS, "    with pytest.raises(AssertionError):\n    " + STATUS),
        (STATUS, "    try:\n    " + STATUS + "    except AssertionError:\n        pass\n"),
        (CLICK, "    try:\n    " + CLICK + "    except Exception:\n        print()\n"),
        (CLICK, "    with suppress(Error):\n    " + CLICK),
        (CLICK, "    return\n" + CLICK),
        ("        expect(self.total)", "        return\n        expect(self.total)"),
        (CLICK, '    page.route("**/order", lambda route: route.fulfill(body="ok"))\n' + CLICK),
        ("CREATED = 201", "CREATED = 201\nexpect = MagicMock()"),
        ("from pages import", "from fakes import expect\nfrom pages import"),
    ],
)
def test_an_assertion_cannot_be_removed_weakened_or_got_around(old, new):
    assert weakenings(FILES, patched(old, new))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (ORDER, "@pytest.mark.skip\n" + ORDER),
        (ORDER, '@pytest.mark.xfail(reason="known")\n' + ORDER),
        (ORDER, "@forgiving\n" + ORDER),
        (ORDER, '@pytest.mark.parametrize("page", [])\n' + ORDER),
        (ORDER, "def order(page):\n"),
        (ORDER, "async " + ORDER),
        (CLICK, '    pytest.skip("later")\n' + CLICK),
        ('("bb", 2)', 'pytest.param("bb", 2, marks=pytest.mark.xfail)'),
        ("import pytest\n", "import pytest\nfrom pytest import skip as rest\n"),
        ("CREATED = 201", 'CREATED = 201\npytestmark = getattr(pytest.mark, "sk" + "ip")'),
        ("class TestGroup:", "def test_order():\n    pass\nclass TestGroup:"),
        ("class TestGroup:", "del test_order\nclass TestGroup:"),
        ("class TestGroup:", "class TestGroup:\n    def __init__(self): ..."),
    ],
)
def test_a_test_cannot_be_skipped_or_dropped(old, new):
    assert weakenings(FILES, patched(old, new))


@pytest.mark.parametrize(
    "added",
    [
        {"pytest.ini": "[pytest]\naddopts = -k 'not order'\n"},
        {"tests/conftest.py": "def pytest_collection_modifyitems(items):\n    items.clear()\n"},
        {"tests/conftest.py": "collect_ignore = ['test_shop.py']\n"},
        {"tests/pages.py": "def broken(:\n"},
    ],
)
def test_other_files_cannot_do_it_either(added):
    assert [finding.file for finding in weakenings(FILES, FILES | added)] == list(added)


def test_deleting_a_file_drops_its_tests():
    findings = weakenings(FILES, {"tests/pages.py": FILES["tests/pages.py"]})
    assert "The patch removes test_order." in [finding.message for finding in findings]


def test_a_finding_blocks_and_names_the_assertion_and_its_line():
    [finding] = weakenings(FILES, patched("CREATED = 201", "CREATED = 200"))
    assert finding.blocks
    assert FILES[finding.file].splitlines(keepends=True)[finding.line - 1] == STATUS
    assert STATUS.strip() in finding.message


def test_a_skip_that_was_approved_may_stay():
    before = patched(ORDER, "@pytest.mark.skip\n" + ORDER)
    after = {file: text.replace('"#save"', '"#store"') for file, text in before.items()}
    assert weakenings(before, after) == []
