"""A team's own pytest-playwright folder, run green, then again after the application has changed."""

import json
import subprocess

import pytest

from qagpt.documents.guard.weakenings import weakenings
from qagpt.execution.job import Job
from qagpt.execution.patches import heal_patch
from qagpt.execution.runner import run_job
from qagpt.files import write_files
from qagpt.target import AllowList, Target
from tests.support.site import serve_site

PASSWORD = "correct-horse-9"
REPEATS = "tests/test_repeats.py"
FILES = {
    "tests/conftest.py": """import pytest
from playwright.sync_api import expect

expect.set_options(timeout=1500)

@pytest.fixture(autouse=True)
def _open(page):
    page.goto("/")
    page.set_default_timeout(4000)
""",
    "tests/shop_selectors.py": 'COUPON = "#coupon"  # één\n',
    "tests/shop_page.py": """class ShopPage:
    def __init__(self, page):
        self.page = page
        self.form = page.locator("form")
        self.password = self.form.locator("#password")

    def enter(self, selector, text):
        self.page.fill(selector, text)

    def button(self, name):
        return self.page.get_by_role("button", name=name)
""",
    "tests/test_drift.py": """import os

from playwright.sync_api import expect
from shop_page import ShopPage
from shop_selectors import COUPON

def test_order(page):
    shop = ShopPage(page)
    page.fill("#user", "ann")
    shop.password.fill(os.environ["QAGPT_VAR_PASSWORD"])
    shop.enter(COUPON, "TEN")
    page.frame_locator("#card").locator("#number").fill("4242")
    (
        page.locator("table")
        .locator("tr")
        .nth(1)
        .get_by_role("checkbox")
        .check()
    )
    page.locator("#note").fill("hello")
    shop.button("Log in").click()
    expect(page.locator("#result")).to_have_text("ann TEN Rice hello")
""",
    REPEATS: """from pathlib import Path

from playwright.sync_api import expect

def test_written_twice(page):
    page.locator("#user").fill("ann")
    expect(page.locator("#user")).to_have_value("ann")

def test_once(page):
    page.locator("#user").fill("ann")
    Path("made").touch(exist_ok=False)
""",
    "tests/test_bugs.py": """from playwright.sync_api import expect

def test_heal_changes_an_assertion(page):
    log_in = page.get_by_role("button", name="Log in")
    log_in.focus()
    assert log_in.count() < 2

def test_fails_when_patched(page):
    field = page.locator("#user")
    field.fill("ann")
    assert "#user" in repr(field)

def test_typed_password(page):
    field = page.locator("form input").nth(1)
    field.fill("typed-secret-1")
    assert field.input_value() == "typed-secret-1" * (page.locator("#p").count() + 1)

def test_gone(page):
    page.get_by_role("button", name="Save").first.click()
    expect(page).to_have_title("Saved")

def test_neighbouring_field(page):
    page.locator("aside input").first.fill("a@example.test")
    expect(page.locator("aside input").first).to_have_value("a@example.test")

def test_expected_text(page):
    expect(page.get_by_text("Free delivery")).to_be_visible()

def test_expected_value(page):
    expect(page.locator("#total")).to_have_text("9.50")

def test_expected_state(page):
    expect(page.locator("li.done")).to_have_text("Pack")

def test_absence(page):
    page.locator("#dismiss").click()
    expect(page.locator("#dismiss")).to_be_hidden()
""",
}
SCRIPT = """<script>function order(form) {
    const [user, , coupon] = form.querySelectorAll("input");
    const item = document.querySelector("td :checked").closest("tr").innerText.trim();
    const note = document.querySelector("textarea").value;
    document.querySelector("output").innerText = `${user.value} ${coupon.value} ${item} ${note}`;
}</script>"""
BEFORE = f"""{SCRIPT}<h1>Shop</h1><form onsubmit="order(this); return false">
    <label>User <input id=user></label> <label>Password <input id=password type=password></label>
    <label>Coupon <input id=coupon></label> <button>Log in</button></form> <output id=result></output>
    <iframe id=card srcdoc="<label>Number <input id=number></label>"></iframe>
    <table><tr><td><input type=checkbox><td>Tea<tr><td><input type=checkbox><td>Rice</table>
    <label>Note <textarea id=note></textarea></label>
    <p><button onclick="document.title='Saved'">Save</button>
    <button onclick="document.title='Saved'">Save and publish</button>
    <aside><label>Email <input></label> <label>Backup email <input></label></aside>
    <p id=offer>Free delivery</p> <p id=total>9.50</p> <ul><li class="task done">Pack</li></ul>
    <button id=dismiss onclick="this.remove()">Dismiss</button>"""
AFTER = f"""{SCRIPT}<h1>Shop</h1><form onsubmit="order(this); return false">
    <label>User <input id=u></label> <label>Password <input id=p type=password></label>
    <label>Coupon <input id=c></label> <button>Sign in</button></form> <output id=outcome></output>
    <iframe title=Payment srcdoc="<label>Number <input></label>"></iframe>
    <table><tr><td><input type=checkbox><td>Rice<tr><td><input type=checkbox><td>Tea</table>
    <details><summary>Extras</summary><label>Note <textarea id=note></textarea></label></details>
    <p><button onclick="document.title='Saved'">Save and publish</button>
    <aside><label>Backup email <input></label></aside>
    <p id=offer>Free fast delivery</p> <p id=sum>9.99</p> <ul><li class=task>Pack</li></ul>
    <button id=close>Dismiss</button><script>console.error("cart is undefined"); fetch("/stock")</script>"""


@pytest.fixture(scope="module")
def runs():
    with serve_site() as site:
        target = Target(base_url=site.url, allowed=AllowList(loopback=True))
        job = Job(files=FILES, target=target, variables={"PASSWORD": PASSWORD}, prove=False)
        site.pages = {"/": BEFORE, "/stock": "3"}
        green = run_job(job)
        site.pages["/"] = AFTER
        return green, run_job(job.model_copy(update={"memory": green.memory}))


def by_name(result):
    return {test.node_id.split("::")[1].partition("[")[0]: test for test in result.tests}


def test_a_green_run_is_remembered_without_its_secrets_and_a_red_or_healed_one_is_not(runs):
    green, later = runs
    assert {test.verdict for test in green.tests} == {"pass"}
    assert len(green.memory) == len(green.tests)
    assert PASSWORD not in json.dumps(green.memory) + later.model_dump_json()
    assert later.memory == {}


def test_broken_locators_are_healed_where_they_are_written(runs, tmp_path):
    _, later = runs
    assert by_name(later)["test_order"].verdict == "healed"
    patch = heal_patch(FILES, later.healed_files | {REPEATS: FILES[REPEATS]})
    assert [line[1:].strip() for line in patch.splitlines() if line[:1] == "+" and line[:3] != "+++"] == [
        'self.password = page.get_by_label("Password", exact=True)',
        """COUPON = 'role=textbox[name="Coupon"]'  # één""",
        'page.get_by_label("User", exact=True).fill("ann")',
        """page.frame_locator('iframe[title="Payment"]').get_by_label("Number", exact=True).fill("4242")""",
        'page.locator("tr", has_text="Rice").get_by_role("checkbox")',
        'page.get_by_text("Extras", exact=True).click()',
        'page.get_by_label("Note", exact=True).fill("hello")',
        'page.get_by_role("button", name="Sign in", exact=True).click()',
        """expect(page.locator("#outcome")).to_have_text("ann TEN Rice hello")""",
    ]
    assert weakenings(FILES, FILES | later.healed_files) == []
    write_files(tmp_path, {**FILES, "heal.patch": heal_patch(FILES, later.healed_files)})
    subprocess.run(["git", "apply", "heal.patch"], cwd=tmp_path, check=True)
    assert {file: (tmp_path / file).read_text("utf-8") for file in later.healed_files} == later.healed_files


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("test_gone", "selector_drift"),
        ("test_neighbouring_field", "selector_drift"),
        ("test_heal_changes_an_assertion", "selector_drift"),
        ("test_fails_when_patched", "selector_drift"),
        ("test_expected_text", "assertion_mismatch"),
        ("test_expected_value", "assertion_mismatch"),
        ("test_expected_state", "assertion_mismatch"),
        ("test_absence", "assertion_mismatch"),
    ],
)
def test_healing_never_hides_a_bug(runs, name, cause):
    _, later = runs
    test = by_name(later)[name]
    assert (test.verdict, test.rca.cause) == ("fail", cause)
    assert "tests/test_bugs.py" not in later.healed_files


def test_a_heal_stands_if_its_locator_is_written_twice_or_its_test_cannot_be_repeated(runs):
    tests = by_name(runs[1])
    assert tests["test_written_twice"].verdict == tests["test_once"].verdict == "healed"
    assert "#" not in runs[1].healed_files[REPEATS]


def test_a_password_that_a_test_types_stays_out_of_its_failure(runs):
    assert "***" in by_name(runs[1])["test_typed_password"].rca.evidence.log
    assert "typed-secret" not in runs[1].model_dump_json()


def test_a_failure_brings_its_evidence(runs):
    evidence = by_name(runs[1])["test_gone"].rca.evidence
    assert "Save" in evidence.step
    assert '"Save and publish", not the button "Save"' in evidence.log
    assert evidence.console_errors == ["cart is undefined"]
    assert evidence.screenshot_jpeg_base64.startswith("/9j/")
