"""Three prose tickets join one suite through pull requests, written by a scripted model.

No model wrote the replies. The first three documents are the rules author's, from a twin of each ticket
that has examples. The plan and the code are written here, as the prompts ask for them.
"""

import json
import re
from functools import cache

import pytest

from qagpt.authors.base import Brief
from qagpt.documents.kinds import Kind
from qagpt.files import write_files
from qagpt.trackers.read import read_ticket
from tests.support.checkouts import Checkout, findings_of, twice
from tests.support.library import TEAMS_FILES, library, signing_in, steps, ticket
from tests.support.replay import replay
from tests.support.rules import compiled
from tests.support.scripted_model import scripted_reply
from tests.support.trackers import GitHub

SUITE = "tests/acceptance"
LOGIN_PAGE = f"{SUITE}/pages/login_page.py"
# By ticket number: who signs in, and the member of the login page that only this ticket needs.
TICKETS = {1: ("ada", ""), 2: ("bob", "about"), 3: ("cyd", "stay")}
MEMBERS = {"about": 'get_by_role("heading")', "stay": 'get_by_label("Stay signed in")'}
USES = {"about": "login.about().hover()", "stay": "login.stay().check()", "": ""}
PLAN = """# Code plan: Signing in
## File Structure
{files}- `{tests}` [NEW] (~20 lines): the tests
## Page Objects
None
## Scenario Map
| Case | File | Test |
|---|---|---|
| {case} | {tests} | test_signs_in |
## Utility Reuse
None
## Imports
os, shutil, pytest, playwright
## Test Data
The password comes from the environment.
## Naming
By behaviour.
## Complexity
Low.
## Validation Checklist
Runs under pytest.
"""
SHARED = {
    f"{SUITE}/shared/base_url.py": """import os

import pytest


@pytest.fixture(scope="session")
def base_url():
    return os.environ["QAGPT_BASE_URL"]
""",
    f"{SUITE}/shared/browser_type_launch_args.py": """import os
import shutil

import pytest


@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args):
    installed = shutil.which("chromium") or shutil.which("chromium-headless-shell")
    return {"executable_path": os.environ.get("QAGPT_CHROMIUM") or installed}
""",
    LOGIN_PAGE: """class LoginPage:
    def __init__(self, page):
        self.page = page

    def enter(self, member, password):
        self.page.get_by_label("Member").fill(member)
        self.page.get_by_label("Password").fill(password)

    def submit(self):
        self.page.get_by_role("button", name="Sign in now").click()
""",
}
TEST = '''import os

from playwright.sync_api import expect

from ..pages.login_page import LoginPage


def test_signs_in(page):
    """{case} (FR-001): {name} signs in"""
    page.goto("/login")
    login = LoginPage(page)
    login.enter("{name}", os.environ["QAGPT_VAR_PASSWORD"])
    {use}
    login.submit()
    expect(page.get_by_text("Welcome, {name}")).to_be_visible()
'''


def words(name):
    return (
        f'At `/login`, filling "Member" with "{name}" and "Password" with the secret {{{{password}}}} '
        f'and clicking "Sign in now" shows "Welcome, {name}".'
    )


def prose(number, name=None):
    return ticket(f"LIB-{number} Signing in", f"- {words(name or TICKETS[number][0])}\n")


@cache
def twin(number, name):
    lines = [line.replace("ada", name) for line in signing_in()]
    text = ticket(f"LIB-{number} Signing in", steps(words(name), *lines, f"Welcome, {name} | expect_text"))
    return compiled(Brief(read_ticket(text), environment=frozenset(["QAGPT_VAR_PASSWORD"])), Kind.TEST_CASES)


def edit(path, old, new):
    return f"<<<<<<< SEARCH {path}\n{old}\n=======\n{new}\n>>>>>>> REPLACE\n"


class Script:
    number, name = 1, ""

    def __call__(self, call):
        stage, _, rest = call.label.split("/", 2)
        if not stage.startswith("write_"):
            return scripted_reply("", call.label)
        first, member = TICKETS[self.number]
        documents, kind, path = twin(self.number, first), Kind(stage[6:]), rest.rpartition("/")[0]
        case = re.search(r"TC_\w+", documents[Kind.STRATEGY]["strategy.md"])[0]
        tests = f"{SUITE}/lib_{self.number}/test_signing_in.py"
        if kind in documents:
            ((path, text),) = documents[kind].items()
            return edit(path, text.strip(), text.strip().replace(first, self.name)) if self.name else text
        if self.name:
            new = "".join(
                edit(tests, form.format(first), form.format(self.name)) for form in ('"{}"', ", {}")
            )
            return new if path == tests else "NO CHANGES"
        if kind is Kind.CODE_PLAN:
            assert f"{SUITE}/lib_{self.number}/" in call.prompt
            assert not member or "def submit(self)" in call.prompt
            new = "".join(f"- `{each}` [NEW] (~10 lines): shared\n" for each in SHARED)
            files = f"- `{LOGIN_PAGE}` [EXTEND]: one more element\n" if member else new
            return PLAN.format(files=files, tests=tests, case=case)
        if path == tests:
            return TEST.format(case=case, name=first, use=USES[member]).replace("    \n", "")
        if not member:
            return SHARED[path]
        before = "    def enter(" if member == "about" else "    def submit("
        return edit(
            path, before, f"    def {member}(self):\n        return self.page.{MEMBERS[member]}\n\n{before}"
        )


@pytest.fixture
def hub(pipeline):
    with GitHub() as server:
        pipeline.configure(github_token=server.access.token, github_api_url=server.access.api_url)
        yield server


def test_three_prose_tickets_share_a_page_object_and_their_requests_merge_cleanly(pipeline, hub, tmp_path):
    repo, script = Checkout.of(tmp_path / "repo", TEAMS_FILES), Script()
    hub.push("main", repo.files)

    def propose(number, name=""):
        script.number, script.name = number, name
        delivery = {"tracker": "github", "repository": hub.repository}
        driven = repo.start(pipeline, prose(number, name), apply=False, base_url=app.url, delivery=delivery)
        driven.report = driven.finish()
        assert not driven.run.delivery_error
        assert [each for each in findings_of(driven) if "warning" not in each] == []
        return driven

    def merge(*requests):
        """With Git itself, each from the commit that it was opened on. Gives the code that changed."""
        before = repo.files
        for request in requests:
            repo.git("switch", "-c", request.branch, "main")
            write_files(
                repo.path,
                {path: text for path, text in hub.files(request.branch).items() if path != "README.md"},
            )
            repo.commit()
        repo.git("switch", "main")
        for request in requests:
            repo.git("merge", "--no-edit", request.branch)
            hub.merge(request)
        hub.push("main", repo.files)
        return [
            path for path, text in repo.files.items() if path.endswith(".py") and before.get(path) != text
        ]

    with library() as app, replay(script) as model:
        pipeline.configure(**model.environment)
        assert propose(1).report.verdict == "pass"
        merge(hub.requests[0])

        for number in (2, 3):
            tests = propose(number).report.tests
            assert [(test.ticket, test.verdict) for test in tests] == [("", "pass"), ("LIB-1", "pass")]
        merge(*hub.requests[1:])
        assert twice(repo.files) == []

        third = f"{SUITE}/lib_3/test_signing_in.py"
        repo.edit(third, "def test_", "# Ours.\ndef test_")
        repo.commit()
        hub.push("main", repo.files)
        assert propose(2, "eve").report.verdict == "pass"
        assert merge(hub.requests[-1]) == [f"{SUITE}/lib_2/test_signing_in.py"]

        app.button, calls = "Log in now", len(model.requests)
        healed = propose(3)
        assert (healed.report.verdict, len(model.requests)) == ("healed", calls)
        assert merge(hub.requests[-1]) == [LOGIN_PAGE]
        assert "4 passed" in repo.run("pytest", "-p", "no:cacheprovider", QAGPT_BASE_URL=app.url).stdout

    assert "# Ours." in repo.files[third]
    assert json.loads(repo.files[".qagpt-delivered/lib-3.json"]).keys() >= {third, LOGIN_PAGE}
    assert repo.run("ruff", "check", "--no-cache").stdout == "All checks passed!\n"
