"""The prompts hand the model code to copy, so that code has to work."""

import os
import re
import subprocess
import sys

from qagpt.authors.base import Brief
from qagpt.authors.model.author import ModelAuthor
from qagpt.authors.model.prompts import build_prompt
from qagpt.browser.chromium import find_chromium, launch_arguments
from qagpt.documents.kinds import Kind
from qagpt.providers.registry import provider_for
from qagpt.settings import Settings
from qagpt.target import Target
from qagpt.ticket import Ticket
from tests.support.replay import replay

BRIEF = Brief(Ticket(title="Echo", description="- Headers are echoed.\n"), Target(headers={"X-Team": "blue"}))
IMPORTS = "import json, os, shutil\nfrom urllib.parse import urljoin\nimport httpx, pytest\n"
TESTS = """
import pytest

@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args):
    return {{**browser_type_launch_args, "args": {arguments!r}}}

def test_api(api):
    assert api.get("/headers").json()["headers"]["X-Team"] == "blue"

def test_browser(page):
    assert page.goto("/headers").json()["headers"]["X-Team"] == "blue"
"""


def test_the_fixtures_in_the_prompt_reach_the_application_with_the_profiles_headers(httpbin, tmp_path):
    prompt = build_prompt("write", Kind.CODE, BRIEF, path="tests/conftest.py", others={})
    fixtures = re.findall(r"```python\n(.*?)```", prompt.task, re.DOTALL)
    (tmp_path / "conftest.py").write_text("\n".join([IMPORTS, *fixtures]), encoding="utf-8")
    (tmp_path / "test_it.py").write_text(TESTS.format(arguments=launch_arguments()), encoding="utf-8")
    variables = {
        "QAGPT_BASE_URL": httpbin,
        "QAGPT_HEADERS": '{"X-Team": "blue"}',
        "QAGPT_CHROMIUM": find_chromium() or "",
    }

    run = subprocess.run(
        [sys.executable, "-m", "pytest", "-q"],
        cwd=tmp_path,
        env=os.environ | variables,
        capture_output=True,
        check=False,
    )

    assert b"2 passed" in run.stdout


def test_a_cut_then_broken_reply_is_recovered_through_the_real_client():
    good = "Feature: Echo\n  Scenario: Héaders\n    Then they are echoed\n"
    replies = {"-/1": (good, "length"), "-/2": f"{good}  nonsense\n", "-/3": f"Here:\n```gherkin\n{good}```"}

    with replay(lambda call: replies[call.label]) as server:
        settings = Settings(**{name.lower(): v for name, v in server.environment.items()})
        files = ModelAuthor(provider_for(settings).complete, settings).write(Kind.TEST_CASES, BRIEF)

    assert files == {"features/echo.feature": good}
    assert [call.body["max_tokens"] for call in server.requests] == [16384, 32768, 32768]
