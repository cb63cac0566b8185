from dataclasses import replace

import pytest

from qagpt.authors.base import Answer, preset_test_kind
from qagpt.authors.rules.author import RulesAuthor
from qagpt.documents.kinds import Kind
from qagpt.knowledge.bundle import Knowledge
from tests.support.rules import brief_for, compiled, errors

EXAMPLE = "```http\nGET /a\n\nHTTP/1.1 200 OK\n```"
PARTLY = f"## Acceptance criteria\n- Shown\n{EXAMPLE}\n- Only said"
clarify = RulesAuthor().clarify


def answering(brief, text):
    return replace(
        brief, answers=brief.answers + [Answer(question=q, text=text) for q in clarify(brief).questions]
    )


def test_a_ticket_with_every_example_goes_on():
    analysis = clarify(brief_for(f"- Shown\n{EXAMPLE}"))
    assert (analysis.questions, analysis.confidence, analysis.test_kind) == ([], 1.0, "api")


def test_missing_examples_are_asked_for_five_at_a_time_and_once():
    brief = brief_for(PARTLY + "".join(f"\n- Said {number}" for number in range(6)))
    first = clarify(brief)
    assert len(first.questions) == 5
    assert first.confidence < 0.85
    assert '"Only said" (line 8)' in first.questions[0].text
    brief = answering(brief, "")
    assert ["Said 4" in q.text or "Said 5" in q.text for q in clarify(brief).questions] == [True, True]
    assert clarify(answering(brief, "")).confidence == 1.0


def test_a_ticket_with_no_example_names_both_remedies():
    first = clarify(brief_for("Search should be fast.")).questions[0].text
    assert "no examples" in first
    assert "add examples" in first
    assert "LLM_PROVIDER" in first


@pytest.mark.parametrize(
    "answer", ["Here:\r\n```http\r\nGET /b\r\nHTTP/1.1 418\r\n```", "GET /b\nHTTP/1.1 418"]
)
def test_an_answers_example_reaches_the_gherkin(answer):
    brief = answering(brief_for(PARTLY), answer)
    documents = compiled(brief, Kind.TEST_CASES)
    assert clarify(brief).questions == []
    assert "Then the response status is 418" in documents[Kind.TEST_CASES]["features/items.feature"]
    assert errors(brief, documents) == []


def test_a_malformed_answer_is_asked_about_again_with_the_reason():
    brief = answering(brief_for(PARTLY), "```http\nGET /b\n```")
    (question,) = clarify(brief).questions
    assert "line 2: the response has no status line" in question.text
    assert clarify(answering(brief, "GET /b\nHTTP/1.1 200")).questions == []


@pytest.mark.parametrize(
    ("context", "kind"),
    [
        ("We use pytest with Playwright.", "ui_e2e"),
        ("pytest against REST endpoints", "api"),
        ("unittest.mock only <!-- or playwright -->", "unit"),
        ("An interesting dispatcher", "unknown"),
    ],
)
def test_the_tech_context_presets_the_kind(context, kind):
    assert preset_test_kind(context) == kind


def test_the_ticket_overrides_the_preset():
    knowledge = Knowledge(tech_context="Playwright")
    assert clarify(brief_for("Only prose", knowledge=knowledge)).test_kind == "ui_e2e"
    assert clarify(brief_for(PARTLY, knowledge=knowledge)).test_kind == "api"
