import pytest

from qagpt.authors.rules.author import RulesAuthor
from qagpt.authors.rules.edits import refuse_uncompilable
from qagpt.authors.rules.scenarios import read_scenarios
from qagpt.documents.features import parse_features
from qagpt.documents.kinds import Kind
from qagpt.documents.spec import parse_spec
from qagpt.errors import InputError
from qagpt.notation.steps import ACTIONS, parse_steps
from qagpt.runtime.verbs import VERBS
from tests.support.rules import brief_for, compiled, errors

TICKET = """# Items
Stock is kept for 30 days.
## Acceptance criteria
- An item is read
```http
GET /items/1

HTTP/1.1 200 OK

{"name": "tea"}
```
- A missing item is 404
```http
GET /items/2

HTTP/1.1 404 Not Found
```
- Items load within 2 seconds
  - on "slow 3G"
## Out of scope
```json
{"FR-009": "prices"}
```
"""
BRIEF = brief_for(TICKET)
SECOND_ROW = "| TC_ITEMS_002 | A missing item is 404 | negative | P1 | FR-002 | Low |\n"


def scenarios(edits=None):
    return parse_features(compiled(BRIEF, Kind.TEST_CASES, edits)[Kind.TEST_CASES])


def test_the_documents_pass_the_checks_and_invent_nothing():
    documents = compiled(BRIEF, Kind.TEST_CASES)
    spec = parse_spec(documents[Kind.SPEC]["spec.md"])
    assert errors(BRIEF, documents) == []
    assert [each.id for each in spec.requirements] == ["FR-001", "FR-002", "FR-003"]
    assert spec.sections["Non-Functional Requirements"].text.strip() == "Not stated in the ticket."


def test_a_criterion_with_no_example_is_not_automated():
    assert [(each.tc_id, each.type, each.is_automated) for each in scenarios()] == [
        ("TC_ITEMS_001", "functional", True),
        ("TC_ITEMS_002", "negative", True),
        ("TC_ITEMS_003", "functional", False),
    ]


def test_the_strategy_can_remove_and_retitle_cases():
    edits = {Kind.STRATEGY: [(SECOND_ROW, ""), ("| An item is read |", "| Reading works |")]}
    assert [each.name for each in scenarios(edits)] == ["Reading works", "Items load within 2 seconds"]


def test_a_case_added_to_the_strategy_does_not_borrow_anothers_example():
    added = "| TC_ITEMS_009 | A deleted item is 404 | negative | P1 | FR-002 | Low |\n"
    found = scenarios({Kind.STRATEGY: [(SECOND_ROW, added + SECOND_ROW)]})
    assert [each.tc_id for each in found if each.is_automated] == ["TC_ITEMS_001", "TC_ITEMS_002"]


@pytest.mark.parametrize(
    ("kind", "edit", "message"),
    [
        (
            Kind.SPEC,
            ('"tea"', '"{{naem}}"'),
            r"spec.md:\d+: \{\{naem\}\} captures a value that is never used",
        ),
        (Kind.SPEC, ("### FR-001: ", "## "), r"spec.md:\d+: this example belongs to no requirement"),
        (Kind.TEST_CASES, ('"tea"', '"{{naem}}"'), r"items.feature:12: \{\{naem\}\} captures"),
        (Kind.TEST_CASES, ("is 404\n\n", "is 404\n    And it is quick\n"), r'feature:19: .* "it is quick"'),
        (Kind.TEST_CASES, ("    Then the response status is 404\n", ""), "feature:17: .* no status line"),
    ],
)
def test_an_edit_that_could_not_be_compiled_is_refused(kind, edit, message):
    documents = compiled(BRIEF, kind, {kind: [edit]})
    with pytest.raises(InputError, match=message):
        refuse_uncompilable(kind, documents[kind], documents)


def test_every_browser_step_survives_the_gherkin():
    verbs = [VERBS[action] for action in ACTIONS]
    values = {verb: verb.value and ("3" if verb.takes_number else "tea") for verb in verbs}
    lines = [f"{verb.target and 'Name'} | {verb.name} | {values[verb]}" for verb in verbs]
    lines += ["Edit@Ann | expect_hidden", "row@Orders | expect_count | 2", "a.csv | expect_download"]
    lines.append("{{tea}} | expect_text")
    lines += ['A" with "b@Side bar | fill | c" within "d', "Saved | expect_text | Header", 'Name | fill | ""']
    text = "\n".join(lines)
    features = compiled(brief_for(f"- One\n```steps\n{text}\n```"), Kind.TEST_CASES)[Kind.TEST_CASES]
    (case,) = read_scenarios(features).cases
    assert list(map(str, case.example.actions)) == list(map(str, parse_steps(text)))


def test_a_literal_tag_is_not_taken_for_a_placeholder():
    ticket = (
        "- One\n```http\nGET /\nHTTP/1.1 200\n\n<title>{{title}}</title>\n```\n| title |\n|-|\n| a\\|b\\n |"
    )
    (case,) = read_scenarios(compiled(brief_for(ticket), Kind.TEST_CASES)[Kind.TEST_CASES]).cases
    assert case.example.actions[0].response.body == "<title>{{title}}</title>"
    assert case.example.table.column("title") == ["a|b\\n"]


def test_the_judge_gives_no_points_and_proposes_only_from_the_ticket():
    assessment = RulesAuthor().assess(Kind.SPEC, {}, [], BRIEF)
    assert assessment.points == {}
    assert assessment.proposal.business_summary == "Stock is kept for 30 days."
    assert assessment.proposal.data_entities == ["items"]
