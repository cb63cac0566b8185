"""A requirement is partly checked when its words commit to something that no test checks."""

import pytest

from benchmarks.coverage import GATES, Sample, measure, samples
from qagpt.coverage import covered_by
from qagpt.documents.checks.run import check
from qagpt.documents.context import CheckContext
from qagpt.documents.kinds import Kind
from qagpt.results import CaseResult
from tests.support.rules import brief_for, compiled

BOOK = 'GET /books/7\n\nHTTP/1.1 200 OK\n\n{"title": "Emma", "tags": ["a", "b", "c"], "price": 40}'
SIGN_UP = 'POST /users\n\n{"pin": "x", "age": 17}\n\nHTTP/1.1 422 Unprocessable\n\n{"field": "age"}'
# A criterion, the words under it, its example, and what is said to be unchecked.
CRITERIA = [
    ("The edition is 3.2.", "", BOOK, "the number 3.2"),
    ("The build is 1.14.2.", "", BOOK, '"1.14.2"'),
    ("It came out on 2019-05-04.", "", BOOK, '"2019-05-04"'),
    ('Its state is "on loan".', "", BOOK, '"on loan"'),
    ("A lost book answers 410.", "", BOOK, "the status 410"),
    ("The price is 41.", "", BOOK, "the number 41"),
    ("It is at /shelves/7 too.", "", BOOK, "the path /shelves/7"),
    ("A book is public.", "It must not contain `owner`.", BOOK, "“It must not contain `owner`”"),
    ("A view is counted. The author should get a mail.", "", BOOK, "“The author should get a mail”"),
    ("It must be listed and must be logged for audit.", "", BOOK, "“must be logged for audit”"),
    ("A child is refused.", "The reply must never show the `pin`.", SIGN_UP, "never show the `pin`”"),
    ('The title is "Emma", at a price of 40.', "", BOOK, ""),
    ("A book has three tags.", "", BOOK, ""),
    ("A book must be readable by anyone.", "", BOOK, ""),
    ("A book can be read.", "The response must include the `title`. See LIB-12.", BOOK, ""),
    ("A book has a price.", "The price should be shown with the title.", BOOK, ""),
    ('A book has a title, such as "Persuasion".', "", BOOK, ""),
    ("Anyone under 18 gets 422, not 500.", "They must be turned away.", SIGN_UP, ""),
    ("A request without `email` is refused.", "", SIGN_UP, ""),
]


def criterion(words, details, example):
    body = f"```http\n{example}\n```\n\n{details}".replace("\n", "\n  ")
    return f"- {words}\n\n  {body}\n"


@pytest.fixture(scope="module")
def library():
    listed = "\n".join(criterion(*each[:3]) for each in CRITERIA)
    ticket = f"# Library\n\n## Acceptance criteria\n\n{listed}\n- A book can be lent.\n"
    return Sample("library", compiled(brief_for(ticket)), examples_only=True)


@pytest.mark.parametrize("gate", Kind)
def test_each_gate_finds_the_same_gaps_and_no_others(library, gate):
    *with_examples, without = library.at(gate)

    wrong = [
        (words, found.coverage, found.gaps)
        for (words, _, _, gap), found in zip(CRITERIA, with_examples, strict=True)
        if found.coverage != ("partial" if gap else "checked") or gap not in " ".join(found.gaps)
    ]
    assert wrong == []
    assert (without.coverage, without.text) == ("none", "A book can be lent.")


def test_a_check_that_a_person_adds_to_the_code_closes_the_gap(library):
    def with_check(text):
        head, name, rest = text.partition("A book is public")
        line = "    assert response.status_code == 200"
        return head + name + rest.replace(line, f'    assert "owner" not in response.json()\n{line}', 1)

    code = {path: with_check(text) for path, text in library.documents[Kind.CODE].items()}
    edited = Sample("edited", library.documents | {Kind.CODE: code}, examples_only=True)

    assert [sample.at(Kind.CODE)[7].coverage for sample in (library, edited)] == ["partial", "checked"]


def test_a_must_that_a_model_left_out_of_its_spec_still_counts():
    def ticket(details):
        listed = [
            criterion("A child is refused.", "", SIGN_UP),
            criterion("A book is public.", details, BOOK),
        ]
        return "## Acceptance criteria\n\n" + "\n".join(listed)

    without = compiled(brief_for(ticket("")))

    found = Sample("model", without, ticket=ticket("It must not contain `owner`.")).at(Kind.CODE)

    assert [each.gaps for each in found] == [[], ["Nothing checks “It must not contain `owner`”."]]


def test_a_test_that_did_not_run_checks_nothing():
    def result(name, verdict, requirement):
        return CaseResult(tc_id=name, verdict=verdict, requirements=[requirement])

    tests = [
        result("C1", "fail", "R10"),
        result("C2", "pass", "R2"),
        result("C3", "not_automated", "R2"),
        result("C4", "not_run", "R3"),
    ]

    found = [(each.id, each.coverage) for each in covered_by(tests)]
    assert found == [("R2", "partial"), ("R3", "none"), ("R10", "checked")]


def test_false_alarms_on_the_projects_own_tickets_stay_under_one_in_twenty():
    every = list(samples())
    for gate in GATES:
        tally = measure(every, gate, seeds=())
        assert tally.sound > 40
        assert len(tally.false_alarms) < tally.sound / 20, tally.false_alarms


def test_a_number_in_the_title_is_no_requirement():
    ticket = f"## Acceptance criteria\n\n{criterion('A book can be read.', '', BOOK)}"
    spec = compiled(brief_for(ticket, title="Job four"), until=Kind.SPEC)[Kind.SPEC]

    assert check(Kind.SPEC, spec, CheckContext(ticket, title="Job four", examples_only=True)) == []
