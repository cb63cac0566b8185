"""What a model that sees nothing else is told."""

import json

import pytest

from qagpt.authors.base import Analysis, Answer, Brief, Question
from qagpt.authors.model.prompts import build_prompt
from qagpt.authors.model.shapes import judge_reply, schema_of
from qagpt.documents.checks.run import check
from qagpt.documents.context import CheckContext, Codebase, Symbol
from qagpt.documents.kinds import RUBRICS, Kind
from qagpt.knowledge.bundle import Knowledge
from qagpt.ticket import Ticket

SPEC = """# Notes
## Overview
OVERVIEW
## Functional Requirements
- **FR-001** The service MUST show a signed-in user the note.
## Acceptance Criteria
### FR-001: Read
- **Then** THEN
## Edge Cases
None stated
## Test Data
DATA
## Ask Ana
ADDED
"""
CASES = """## Test Cases
| ID | Title | Type | Priority | Requirement | Risk |
|---|---|---|---|---|---|
| TC_NOTE_001 | Read | functional | P0 | FR-001 | LOW |
"""


def brief(test_kind="api", spec=SPEC, **fields):
    analysis = Analysis(
        summary="", domain="", entities=[], complexity="low", test_kind=test_kind, confidence=1
    )
    ticket = Ticket(title="Notes", description="- A note is shown.\n")
    return Brief(ticket, analysis=analysis, approved={Kind.SPEC: {"spec.md": spec}}, **fields)


def told(kind, brief, **others):
    prompt = build_prompt("write", kind, brief, path="file", others=others)
    return prompt.stable + prompt.task


def with_example(block):
    return SPEC.replace("THEN\n", f"THEN\n\n```{block}\n```\n")


@pytest.mark.parametrize(
    ("test_kind", "spec", "expected"),
    [
        ("api", SPEC, {"httpx"}),
        ("ui_e2e", SPEC, {"get_by_role"}),
        ("unit", SPEC, {"create_autospec"}),
        ("ui_e2e", SPEC.replace("DATA", "`GET /notes` answers 302."), {"httpx", "get_by_role"}),
        ("api", with_example("steps\nSave"), {"httpx", "get_by_role"}),
        ("unknown", SPEC, {"httpx", "get_by_role", "create_autospec"}),
    ],
)
def test_code_gets_the_rules_of_just_the_kinds_of_test_that_it_has(test_kind, spec, expected):
    prompt = told(Kind.CODE, brief(test_kind, spec))

    assert {word for word in ("httpx", "get_by_role", "create_autospec") if word in prompt} == expected


def test_a_stage_gets_the_sections_that_it_needs_and_any_that_a_person_added():
    def sent(kind):
        return [word for word in ("OVERVIEW", "THEN", "Edge", "DATA", "ADDED") if word in told(kind, brief())]

    assert sent(Kind.TEST_CASES) == ["THEN", "DATA", "ADDED"]
    assert sent(Kind.CODE) == ["DATA", "ADDED"]


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        (
            with_example('http\nGET /n\n\nHTTP/1.1 200\n\n{"id": {{$uuid}}}'),
            ["{{$any_order}}", "Is.uuid", "GET /n"],
        ),
        (with_example("steps\nrow@Notes | expect_count | 2"), ['the count of "target" is "value"']),
        (SPEC.replace("the note.", "the note within 10 seconds."), ["for attempt in within(10)"]),
    ],
)
def test_notation_is_explained_only_where_it_is_used(spec, words):
    assert all(word in told(Kind.CODE, brief(spec=spec)) for word in words)
    assert not any(word in told(Kind.CODE, brief()) for word in words)


def test_a_fixture_that_exists_is_not_offered_for_copying():
    codebase = Codebase(("tests/conftest.py",), (Symbol("base_url", "fixture", "tests/conftest.py", "", ""),))
    in_repository = told(Kind.CODE, brief(knowledge=Knowledge(codebase=codebase)))

    assert "def api(" in in_repository
    assert "def base_url(" not in in_repository
    assert "httpx.Client" not in told(Kind.CODE, brief(), **{"tests/conftest.py": "def api(base_url): ..."})


@pytest.mark.parametrize("kind", [Kind.CODE_PLAN, Kind.CODE])
@pytest.mark.parametrize("conventions", ["", "Use tabs."])
def test_a_judge_cites_the_teams_conventions_only_if_there_are_some(kind, conventions):
    details = {"files": {"a": "b"}, "checks": "", "changes": "", "rubric": RUBRICS[kind]}

    prompt = build_prompt("judge", kind, brief(knowledge=Knowledge(tech_context=conventions)), **details)

    assert ("team's" in prompt.task) == bool(conventions)


OPEN = [Answer(question=Question(id="Q1", text="Who?", is_required=False, category="auth"))]


@pytest.mark.parametrize(
    ("kind", "rule", "exception"),
    [
        (Kind.SPEC, "never as an expected result", "may use an assumption to set up and act"),
        (Kind.TEST_CASES, "The Thens come last", "the two sides of a limit, use a Scenario Outline"),
        (
            Kind.CODE,
            "Call only operations named above",
            "If nothing above shows a way to remove it, leave it",
        ),
        (Kind.CODE, "get_by_role", "by CSS only where the documents give that selector"),
        (Kind.CODE, "holds other data", "count only a list that is wholly its own"),
        (Kind.CODE, "Add no expectation of your own", "The one check to add"),
    ],
)
def test_a_rule_comes_with_its_way_out(kind, rule, exception):
    prompt = told(kind, brief("unknown", answers=OPEN))

    assert rule in prompt
    assert exception in prompt


@pytest.mark.parametrize(
    ("outcome", "severity"), [("it is shown", "warning"), ("anyone else gets 403", "error")]
)
def test_a_security_case_is_required_only_where_the_spec_says_who_is_refused(outcome, severity):
    context = CheckContext(approved={Kind.SPEC: {"spec.md": SPEC.replace("THEN", outcome)}})

    findings = check(Kind.STRATEGY, {"strategy.md": CASES}, context)

    assert [each.severity for each in findings if each.rule == "no-security-case"] == [severity]


def test_a_replys_schema_has_its_ranges_and_no_words():
    schema = json.dumps(schema_of(judge_reply(Kind.SPEC)))

    assert '"maximum": 30' in schema
    assert not any(f'"{word}"' in schema for word in ("title", "description", "default"))
