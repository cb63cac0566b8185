import html
import re

from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from qagpt.results import CaseResult, Report
from qagpt.ticket import Ticket
from qagpt.trackers.jira.api import as_wiki
from qagpt.trackers.summary import as_markdown, request_title, status_summary

PIECES = [
    "@all",
    "[~admin]",
    "<img src=x>",
    "|",
    "\\",
    "`",
    "\n",
    " ",
    "/close",
    "Fixes #1",
    "{code}",
    "*",
    "&lt;",
]
texts = st.lists(st.sampled_from(PIECES), max_size=8).map("".join).filter(str.strip)


def summary_with(title):
    tests = [CaseResult(tc_id="TC_A_001", title=title, verdict="fail")]
    return status_summary("Done", Report(req_id="R", verdict="fail", tests=tests), "")


@given(texts)
@example("a\\|b`")
def test_in_markdown_a_title_is_one_code_span_in_its_own_cell(title):
    tokens = MarkdownIt("commonmark").enable("table").parse(as_markdown(summary_with(title)))
    cells = [tokens[at + 1].children for at, token in enumerate(tokens) if token.type == "td_open"]
    assert [(child.type, child.content) for child in cells[2]] == [("code_inline", " ".join(title.split()))]
    assert cells[3][0].content == "fail"


@given(texts)
def test_in_wiki_markup_a_title_holds_no_markup(title):
    row = as_wiki(summary_with(title)).splitlines()[-3]
    cell = row.split("|")[3]
    assert html.unescape(cell) == " ".join(title.split())
    assert not re.search(r"[\[{*\\<]", cell)


def test_a_requests_title_mentions_nobody_and_closes_nothing():
    title = request_title(Ticket(title="REQ-7: Fixes #1\nfor @all", description="", req_id="REQ-7"))
    assert title.replace("\u2060", "") == "Tests for REQ-7: Fixes #1 for @all"
    assert not re.search(r"[@#]\w", title)
