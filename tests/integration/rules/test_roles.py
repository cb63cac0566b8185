"""Cases that run as the profile's roles or after its flows, against a real application."""

import json

import pytest

from qagpt.documents.kinds import Kind
from qagpt.notation.suites.preflight import check_suite
from tests.support.forge import KEYS, VARIABLES, serve_forge, target_in
from tests.support.jobs import by_name, run_files
from tests.support.rules import brief_for, compiled, errors, run_pytest
from tests.support.suites import case, planned, run_suite

OVER_HTTP = """
## Acceptance criteria
- Reads (as reader)
```http
GET /api/me

HTTP/1.1 200 OK

{"user": "rob", "id": "{{user_id}}"}
```
- Mixed
```http
POST /api/repos

{"name": "r-{{unique}}"}

HTTP/1.1 201 Created

# @as nobody
GET /api/me

HTTP/1.1 200 OK

{"user": "stranger"}

# @as reader
GET /api/repos/r-{{unique}}

HTTP/1.1 404 Not Found

{"error": "no such repository"}
```
- Each (as {{role}})
```http
GET /api/me

HTTP/1.1 200 OK

{"user": "{{user}}"}
```
| role | user |
|---|---|
| default | ann |
| bot | bot |
- Wrong (as bot)
```http
GET /api/me

HTTP/1.1 200 OK

{"user": "ann", "sent": "nothing"}
```
"""
IN_A_BROWSER = """
## Acceptance criteria
- Turns
```steps
Name | fill | made-{{unique}}
Create
team-lead | as
Hello, eve | expect_text
made-{{unique}} | expect_text
default | as
Hello, ann | expect_text
```
- Leads (as a team lead)
```http
GET /api/me

HTTP/1.1 200 OK

{"user": "eve"}
```
```steps
Hello, eve | expect_text
reader | as
Hello, rob | expect_text
```
"""
MORE_FLOWS = """
## A repository made by hand
```steps
Name | fill | hand-{{unique}}
Create
hand-{{unique}} | expect_text
```
## A repository with a stranger
Given a repository
```http
PUT /api/repos/{{repo}}/members/zed

HTTP/1.1 200 OK
```
"""
WITH_FLOWS = """
## Acceptance criteria
- Members (as reader)
  Given a repository with two members
```http
GET /api/repos/{{repo}}

HTTP/1.1 200 OK

{"name": "{{repo}}", "members": ["rob", "eve"]}
```
- Hidden (signed out) (given a repository)
```http
GET /api/repos/{{repo}}

HTTP/1.1 404 Not Found

{"error": "no such repository"}
```
- Wrong (given a repository with two members)
```http
GET /api/repos/{{repo}}

HTTP/1.1 200 OK

{"members": ["rob", "kim"]}
```
- Halfway (given a repository with a stranger)
```http
GET /api/me

HTTP/1.1 200 OK
```
"""


@pytest.fixture
def forge():
    with serve_forge() as running:
        yield running


@pytest.fixture
def target(forge, tmp_path):
    return target_in(tmp_path, forge.url, MORE_FLOWS)


def code_of(ticket, target):
    brief = brief_for(ticket, target=target)
    approved = compiled(brief)
    assert errors(brief, approved) == []
    return approved[Kind.CODE]


def run(code, target, variables=VARIABLES):
    return run_files(code, target=dict(target), variables=variables, prove=True)


def test_requests_go_as_their_roles_which_sign_in_once(forge, target):
    code = code_of(OVER_HTTP, target)
    result = run(code, target)

    tests = by_name(result)
    wrong = tests.pop("wrong_as_bot")
    assert [(test.verdict, test.proof) for test in tests.values()] == [("pass", "proven")] * 4
    assert (wrong.verdict, "'ann'" in wrong.rca.notes, "'bot'" in wrong.rca.notes) == ("fail", True, True)
    assert forge.sign_ins == {"ann": 1, "rob": 1}
    shown = result.model_dump_json() + "".join(code.values())
    assert [secret for secret in (*forge.sessions, *VARIABLES.values()) if secret in shown] == []


def test_the_tests_take_their_roles_along_to_plain_pytest(forge, target, tmp_path):
    outcomes = run_pytest(
        code_of(OVER_HTTP, target),
        tmp_path,
        QAGPT_BASE_URL=forge.url,
        QAGPT_HEADERS=json.dumps({"X-Tenant": "acme"}),
        QAGPT_HEADERS_BOT=json.dumps({"Authorization": f"Bearer {next(iter(KEYS))}"}),
        **{f"QAGPT_VAR_{name}": value for name, value in VARIABLES.items()},
    )

    assert [outcome.partition(":")[0] for outcome in outcomes.values()] == ["passed"] * 4 + ["failure"]


def test_a_refused_sign_in_names_its_role(target):
    tests = by_name(run(code_of(OVER_HTTP, target), target, VARIABLES | {"ROB_PASSWORD": "Not-his-1"}))

    assert "The sign-in as reader failed." in tests["reads_as_reader"].rca.notes
    assert tests["each_as_role[row-1]"].verdict == "pass"


def test_each_role_has_a_browser_of_its_own(forge, target):
    tests = run(code_of(IN_A_BROWSER, target), target).tests

    assert [(test.verdict, test.proof) for test in tests] == [("pass", "proven")] * 2
    assert forge.sign_ins == {"ann": 1, "rob": 1, "eve": 1}


def test_a_suite_names_roles_and_flows_in_its_titles_and_steps(forge, target):
    suite = planned(
        case(
            "F",
            "Given a repository\nreader | as\n{{repo}} | expect_text",
            title="Sees (given a repository made by hand)",
        ),
        case("A", "Hello, rob | expect_text", title="Greets (as a reader)"),
        case("B", "bot | as\nHello, bot | expect_text\nreader | as\nHello, ann | expect_text"),
    )
    check_suite(suite, target, VARIABLES)

    result = run_suite(suite, target, variables=VARIABLES, prove=True, step_timeout_ms=1000)

    sees, greets, wrong = result.tests
    assert (sees.verdict, sees.proof) == ("pass", "proven")
    assert {name.partition("-")[0] for name in forge.repositories} == {"hand"}
    assert (greets.verdict, greets.proof, wrong.verdict) == ("pass", "proven", "fail")
    assert [(step.description, step.outcome) for step in wrong.steps] == [
        ("Hello, bot | expect_text", "passed"),
        ("reader | as", "passed"),
        ("Hello, ann | expect_text", "failed"),
    ]
    assert "Hello, rob" in wrong.rca.model_dump_json()
    assert "def page_as_reader(" in result.generated["tests/conftest.py"]


def test_flows_prepare_each_test_and_are_undone(forge, target):
    code = code_of(WITH_FLOWS, target)

    members, hidden, wrong, halfway = run(code, target).tests

    assert [(test.verdict, test.proof) for test in (members, hidden)] == [("pass", "proven")] * 2
    assert members.faults
    assert all("GET /api/repos/" in fault.description for fault in members.faults)
    assert (wrong.verdict, "'kim'" in wrong.rca.notes, "'eve'" in wrong.rca.notes) == ("fail", True, True)
    assert all(words in halfway.rca.notes for words in ("In set-up", "403", "200"))
    assert forge.repositories == {}
    assert code["tests/conftest.py"].count("def given_a_repository(") == 1
