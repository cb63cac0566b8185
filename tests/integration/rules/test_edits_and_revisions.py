import re
from dataclasses import replace
from pathlib import Path

import pytest

from qagpt.authors.base import Baseline
from qagpt.documents.code import is_copied, parse_code
from qagpt.documents.context import Codebase
from qagpt.documents.kinds import Kind
from qagpt.knowledge.bundle import Knowledge
from qagpt.ticket import Origin
from tests.support.rules import brief_for, changed_units, compiled, errors

ROOT = Path(__file__).parents[3]
KINTO = (ROOT / "examples" / "kinto.md").read_text(encoding="utf-8")
EDITS = {
    Kind.SPEC: [("Oat milk", "Soy milk")],
    Kind.STRATEGY: [("| A removed item is no longer listed |", "| Removal works |")],
    Kind.TEST_CASES: [('{"errno": 104}', '{"errno": 104, "code": 401}')],
    Kind.CODE_PLAN: [("tests/test_items.py", "tests/test_lists.py"), ("test_removal_works", "test_removal")],
    Kind.CODE: [('assert_body(response, {"data": []})', 'assert response.json() == {"data": []}')],
}


def criterion(name, status=200):
    return f"- Reading {name} works\n```http\nGET /{name}\n\nHTTP/1.1 {status}\n```\n"


def revised(old, documents, text):
    brief = brief_for(text, baseline=Baseline(ticket=brief_for(old).ticket, approved=documents))
    return brief, compiled(brief)


def cases(documents):
    return [
        (test.title.split()[1], test.tc_id, *test.requirements)
        for test in parse_code(documents[Kind.CODE]).tests
    ]


@pytest.fixture(scope="module")
def edited():
    return compiled(brief_for(KINTO), edits=EDITS)


def test_an_edit_at_each_gate_reaches_the_code(edited):
    code = edited[Kind.CODE]["tests/test_lists.py"]
    assert "Soy milk" in code
    assert "Oat milk" not in code
    assert '{"errno": 104, "code": 401}' in code
    assert re.search(r'def test_removal\(.*\n +"""TC_ITEMS_003 \(FR-003\): Removal works"""', code)


def test_changing_one_criterion_of_six_leaves_the_rest_and_peoples_edits_alone(edited):
    documents = revised(KINTO, edited, KINTO.replace("412 Precondition Failed", "409 Conflict"))[1]
    assert {kind: changed_units(kind, edited[kind], documents[kind]) for kind in Kind} == {
        Kind.SPEC: ["FR-006"],
        Kind.STRATEGY: [],
        Kind.TEST_CASES: ["TC_ITEMS_006"],
        Kind.CODE_PLAN: [],
        Kind.CODE: ["TC_ITEMS_006"],
    }
    assert documents[Kind.CODE] == {
        path: text.replace("412", "409") for path, text in edited[Kind.CODE].items()
    }


def test_a_new_criterion_joins_the_file_that_a_person_renamed(edited):
    text = KINTO.replace("- Ticking", criterion("health") + "- Ticking")
    documents = revised(KINTO, edited, text)[1]
    assert list(documents[Kind.CODE]) == [
        f"tests/{name}.py" for name in ("conftest", "__init__", "http_support", "test_lists")
    ]
    assert changed_units(Kind.CODE, edited[Kind.CODE], documents[Kind.CODE]) == ["TC_ITEMS_007"]


def test_ids_outlive_insertion_removal_and_reordering_over_several_revisions():
    first = "".join(map(criterion, ["tea", "milk", "salt"]))
    second = "- Deleting rice\n```pycon\n>>> 1\n1\n```\n" + criterion("salt") + criterion("tea", 404)
    third = second.replace("Reading salt works", "Reading salt succeeds") + criterion("oil")
    brief, documents = revised(second, revised(first, compiled(brief_for(first)), second)[1], third)
    assert cases(documents) == [
        ("rice", "TC_ITEMS_004", "FR-004"),
        ("salt", "TC_ITEMS_003", "FR-003"),
        ("tea", "TC_ITEMS_001", "FR-001"),
        ("oil", "TC_ITEMS_005", "FR-005"),
    ]
    assert "def test_reading_salt_succeeds(" in documents[Kind.CODE]["tests/test_items.py"]
    assert errors(brief, documents) == []


def test_a_large_ticket_is_split_and_an_insertion_moves_no_test():
    text = "".join(criterion(f"item{number}") for number in range(80))
    documents = compiled(brief_for(text))
    assert len(cases(documents)) == 80
    assert max(code.count("\n") for path, code in documents[Kind.CODE].items() if not is_copied(path)) < 300
    after = revised(text, documents, criterion("first") + text)[1][Kind.CODE]
    assert sum(code != documents[Kind.CODE].get(path) for path, code in after.items()) == 1


def test_tests_get_a_folder_of_their_own_beside_a_teams_or_for_a_trackers_ticket():
    beside = brief_for(criterion("tea"), knowledge=Knowledge(codebase=Codebase(paths=("tests/conftest.py",))))
    tracked = beside.ticket.model_copy(
        update={"req_id": "GH-12", "origin": Origin(tracker="github", project="a/b", key="12")}
    )
    assert "tests/items_acceptance/conftest.py" in compiled(beside)[Kind.CODE]
    assert "tests/gh_12_acceptance/conftest.py" in compiled(replace(beside, ticket=tracked))[Kind.CODE]


def test_a_prose_ticket_ends_with_no_test_and_no_error():
    brief = brief_for("Search should answer within 2 seconds.")
    documents = compiled(brief)
    assert (cases(documents), errors(brief, documents)) == ([], [])


@pytest.mark.parametrize(
    "ticket",
    re.findall(r"(?s)````markdown\n(.*?)````", (ROOT / "docs/tickets.md").read_text("utf-8")),
    ids=lambda text: text[:30],
)
def test_each_ticket_in_the_manual_compiles(ticket):
    brief = brief_for(ticket)
    documents = compiled(brief)
    assert parse_code(documents[Kind.CODE]).tests
    assert errors(brief, documents) == []
