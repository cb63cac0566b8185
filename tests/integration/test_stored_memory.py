"""Locator memory and a suite's plan, as the first release wrote them, against a page that has changed."""

import json
import re
from datetime import date

import pytest

from qagpt.documents.kinds import Kind
from qagpt.execution.job import Job
from qagpt.execution.patches import heal_patch
from qagpt.execution.runner import run_job
from qagpt.target import AllowList, Target
from qagpt_cli.existing_tests import text_files
from tests.support.pipeline import ROOT
from tests.support.rules import brief_for, compiled
from tests.support.site import serve_site

STORED = text_files(ROOT / "tests" / "stored" / "memory")
RELEASED_HASH = "7b335b3881ca467c2bbc3ec1c1ae3eff575fde3be342f9ff378f2938f4a0f29a"


@pytest.fixture(scope="module")
def target():
    with serve_site() as site:
        site.pages["/shop"] = STORED["shop.html"].replace("Remove", "Delete")
        yield Target(base_url=site.url, allowed=AllowList(loopback=True))


def memory_in(folder):
    """As if it had been written today, since an entry is forgotten after half a year."""
    files = {name: text for name, text in STORED.items() if name.startswith(folder)}
    return {name: re.sub(r'"on":"[\d-]+"', f'"on":"{date.today()}"', text) for name, text in files.items()}


def test_a_stored_suite_runs_again_and_its_memory_by_route_heals(target):
    result = run_job(Job(suite=STORED["plan.json"], target=target, memory=memory_in("locators/")))
    assert [(test.row_id, test.verdict, len(test.heals)) for test in result.tests] == [
        ("tea", "healed", 1),
        ("fresh", "healed", 1),
    ]
    assert result.plan_sha256 == RELEASED_HASH
    assert result.tests[0].heals[0].old_locator.endswith('get_by_role("button", name="Remove", exact=True)')
    assert result.tests[1].heals[0].new_locator.startswith('locator("tr", has_text=region)')
    assert {name.partition("/")[0] for name in result.memory} == {"fingerprints"}


@pytest.mark.parametrize("written", ["then", "now"])
def test_a_tickets_fingerprints_heal_its_locators_by_name(target, written):
    now = compiled(brief_for(STORED["ticket.md"]))[Kind.CODE]
    code = now if written == "now" else json.loads(STORED["code.json"])
    result = run_job(Job(files=code, target=target, memory=memory_in("fingerprints/"), prove=False))
    assert [(test.verdict, len(test.heals)) for test in result.tests] == [("healed", 1)]
    added = '+        return self.page.locator("tr", has_text="Tea").get_by_role("button", name="Delete"'
    assert added in heal_patch(code, result.healed_files)
