"""Verbs, from a ticket through the Gherkin to plain pytest in a browser."""

from itertools import count

from qagpt.documents.kinds import Kind
from tests.e2e.test_rules_in_a_browser import PLUGINS
from tests.support.rules import brief_for, compiled, errors, run_pytest
from tests.support.site import serve_site


def test_reload_asks_for_the_page_again(tmp_path):
    brief = brief_for(
        "- again\n```steps\n/ | open\nVisit 1 | expect_text\n| reload\nVisit 2 | expect_text\n```"
    )
    documents, visits = compiled(brief), count(1)
    assert errors(brief, documents) == []
    assert "When the user reloads the page" in documents[Kind.TEST_CASES]["features/items.feature"]
    with serve_site() as site:
        site.pages["/"] = lambda: (200, f"<p>Visit {next(visits)}</p>")
        outcomes = run_pytest(documents[Kind.CODE], tmp_path, PLUGINS, QAGPT_BASE_URL=site.url)
    assert outcomes == {"test_again[chromium]": "passed"}
