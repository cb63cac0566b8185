"""A model is told of the team's roles and flows, and is held to them."""

from dataclasses import replace

import pytest

from qagpt.authors.model.prompts import build_prompt
from qagpt.documents.checks.run import check
from qagpt.documents.context import CheckContext
from qagpt.documents.kinds import Kind
from tests.support.forge import KEYS, target_in
from tests.support.rules import brief_for, compiled

TICKET = """- Members (as reader)
  Given a repository with two members
```http
GET /api/repos/{{repo}}

HTTP/1.1 200 OK

# @as bot
GET /api/repos/{{repo}}

HTTP/1.1 404 Not Found
```
"""


@pytest.fixture(scope="module")
def brief(tmp_path_factory):
    brief = brief_for(TICKET, target=target_in(tmp_path_factory.mktemp("profile")))
    return replace(brief, approved=compiled(brief))


def prompt(kind, brief):
    return build_prompt("write", kind, brief, path="tests/conftest.py", others={}).stable


def found(kind, brief, old="", new=""):
    files = dict(brief.approved[kind])
    last = max(path for path, text in files.items() if old in text)
    files[last] = files[last].replace(old, new)
    context = CheckContext(TICKET, approved=brief.approved, target=brief.target)
    own = ("dropped-role-or-flow", "changed-flow")
    return [each.message for each in check(kind, files, context) if each.blocks and each.rule in own]


def test_the_spec_can_choose_among_all_and_the_code_is_given_those_chosen(brief):
    spec, code = prompt(Kind.SPEC, brief), prompt(Kind.CODE, brief)

    assert "reader, team_lead, bot" in spec
    assert 'the flow "A repository" has run, giving {{repo}}' in spec
    assert all(each in code for each in ("{{rob_password}}", "QAGPT_HEADERS_BOT", "`given_a_repository`"))
    assert code.count("Authorization: Bearer {{token}}") == 2
    assert not any(each in code + spec for each in ("eve_password", *KEYS))


def test_documents_that_keep_them_have_no_finding(brief):
    assert [found(kind, brief) for kind in Kind] == [[]] * len(Kind)


@pytest.mark.parametrize(
    ("kind", "old", "new", "said"),
    [
        (Kind.SPEC, " (as reader)", "", 'the role "reader"'),
        (Kind.SPEC, 'flow "A repository with two members"', "set-up", 'the flow "A repository with two'),
        (Kind.TEST_CASES, "signed in as reader", "signed in", 'the role "reader"'),
        (Kind.TEST_CASES, "with two members", "", 'the flow "A repository with two'),
        (Kind.CODE, "api_as_bot", "api", 'the role "bot"'),
        (Kind.CODE, ', "given_a_repository_with_two_members"', "", 'the flow "A repository with two'),
        (Kind.CODE, "members/eve", "members/kim", "members/eve"),
    ],
)
def test_a_document_that_drops_one_has_an_error(kind, old, new, said, brief):
    (message,) = found(kind, brief, old, new)

    assert said in message
