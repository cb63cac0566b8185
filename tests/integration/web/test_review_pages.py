"""What a reviewer is shown, and what becomes of a form that is refused."""

import json
import re
from html import unescape

import pytest

from qagpt.documents.code import is_copied
from qagpt.documents.findings import Finding
from qagpt.documents.kinds import Kind
from qagpt.knowledge.approach import approach
from qagpt.knowledge.bundle import Standard
from qagpt.limits import DOCUMENT_BYTES, MB
from qagpt.store.objects import Evaluation
from tests.support.gates import at_gate, at_patch_gate, documents
from tests.support.pages import ANALYSIS, read, typed
from tests.support.pipeline import REVIEWER

POINTS = {"completeness": 27, "testability": 28, "precision": 16, "risk_and_scope": 13}


@pytest.fixture
def spec():
    return documents()[Kind.SPEC]["spec.md"]


def changed_lines(response):
    return [
        unescape(re.sub("<[^>]*>", "", line)).strip() for line in re.findall("<ins>(.*)</ins>", response.text)
    ]


def test_the_spec_gate_shows_the_judgement_the_approach_and_each_finding_at_its_line(pipeline, spec):
    line = next(number for number, text in enumerate(spec.split("\n"), 1) if "**FR-001**" in text)
    library = [Standard(id="OPS-1", text="The service says its name.", source="ops.md")]
    evaluation = Evaluation(
        score=79,
        points=POINTS,
        judge="a-model",
        question="Is the name stable?",
        findings=[Finding("error", "rule", "A value was dropped.", "Put it back.", "spec.md", line)],
        approach=approach(spec, library, None, 79),
    )
    state = {"errors": True, "result": "NEEDS_HUMAN"}
    staged = at_gate(pipeline.services, Kind.SPEC, evaluation=evaluation, state=state)
    text = read(pipeline.http.get(staged.link))
    for shown in (
        "Q&A, done Spec, current Strategy, ahead",
        "Needs your judgement",
        "Precision 16/25",
        "An error finding caps the score at 79",
        "The judge asks Is the name stable?",
        "FR-001 matches OPS-1",
        f"Error, line {line}. A value was dropped. Put it back. Non-Functional Requirements",
        "Approving it is recorded as your override",
    ):
        assert shown in text


def test_the_rules_author_and_a_judge_without_a_model_are_named_as_such(pipeline):
    staged = at_gate(pipeline.services, Kind.CODE_PLAN)
    text = read(pipeline.http.get(staged.link))
    for shown in (
        "Scored by the checks alone",
        "rules (no model)",
        "feedback can't change this draft",
        "conftest.py New",
    ):
        assert shown in text
    assert "override" not in text
    pipeline.configure(llm_provider="openai")
    assert "feedback can't change" not in read(pipeline.http.get(staged.link))


def test_earlier_documents_can_be_read_and_downloaded_but_nothing_else(pipeline, spec):
    staged = at_gate(pipeline.services, Kind.STRATEGY)
    assert "Your decision is about version 1 of the strategy" in read(
        pipeline.http.get(f"{staged.link}?doc=spec")
    )
    download = pipeline.http.get(f"{staged.link}?doc=spec&download=spec.md")
    assert (download.text, download.headers["content-type"]) == (spec, "text/plain; charset=utf-8")
    assert download.headers["content-disposition"].startswith("attachment")
    for query in ("doc=code", "version=7", "version=x", "download=../request.json"):
        assert pipeline.http.get(f"{staged.link}?{query}").status_code == 404


def test_a_patch_opens_on_its_diff(pipeline):
    code = documents()[Kind.CODE]
    staged = at_patch_gate(
        pipeline.services, {path: text.replace("/v1/", "/v2/") for path, text in code.items()}
    )
    response = pipeline.http.get(staged.link)
    assert "Rejecting it keeps the approved tests" in read(response)
    assert ["/v2/" in line for line in changed_lines(response)] == [True]


def test_a_revision_opens_on_what_changed_since_the_earlier_runs_approval(pipeline, spec):
    earlier = at_gate(pipeline.services, Kind.STRATEGY)
    staged = at_gate(
        pipeline.services, Kind.SPEC, {"spec.md": spec + "New.\n"}, run={"revises": earlier.run_id}
    )
    response = pipeline.http.get(staged.link)
    assert changed_lines(response) == ["New."]
    assert "since the spec as last approved" in read(response)


def test_a_draft_that_only_the_judge_saw_is_a_tab_away_and_not_the_first_view(pipeline, spec):
    staged = at_gate(
        pipeline.services, Kind.SPEC, {"spec.md": spec + "New.\n"}, state={"versions": {"spec": 2}}
    )
    staged.add_version(Kind.SPEC, 1, {"spec.md": spec})
    assert changed_lines(pipeline.http.get(staged.link)) == []
    assert changed_lines(pipeline.http.get(f"{staged.link}?view=changes")) == ["New."]


def test_an_edit_that_does_not_parse_is_kept_and_its_line_is_quoted(pipeline):
    staged = at_gate(pipeline.services, Kind.CODE)
    path, broken = "tests/conftest.py", "\nimport os\ndef fixture(:  # </textarea> é\n"
    form = {"decision": "edit", f"file:{path}": broken.replace("\n", "\r\n"), "feedback": "Mine."}
    response = pipeline.http.post(staged.link, data=form)
    assert (response.status_code, staged.gate.outcome) == (422, None)
    assert (typed(response, f"file:{path}"), typed(response, "feedback")) == (broken, "Mine.")
    assert f"{path}:3:" in read(response)
    assert 'class="quoted">def fixture(:' in response.text


def test_an_edit_with_error_findings_needs_the_override(pipeline, spec):
    staged = at_gate(pipeline.services, Kind.SPEC)
    form = {"decision": "edit", "file:spec.md": spec.replace("## Out of Scope", "## Elsewhere")}
    assert 'name="override"' not in pipeline.http.get(f"{staged.link}?view=edit").text
    refused = pipeline.http.post(staged.link, data=form | {"override": "false"})
    assert refused.status_code == 422
    assert 'name="override"' in refused.text
    assert pipeline.http.post(staged.link, data=form | {"override": "on"}).status_code == 303
    assert staged.gate.outcome.overrode_errors


@pytest.mark.parametrize(
    ("form", "said"),
    [
        ({"decision": "answer"}, "This question must be answered"),
        ({"decision": "defer", "remind_in_days": "soon"}, "not a number of days"),
        ({"decision": "edit"}, "not a decision"),
    ],
)
def test_refused_answers_are_kept(pipeline, form, said):
    staged = at_gate(pipeline.services, "questions", analysis=ANALYSIS)
    response = pipeline.http.post(staged.link, data=form | {"answer:Q2": "GitHub only"})
    assert (response.status_code, typed(response, "answer:Q2"), staged.gate.outcome) == (
        400,
        "GitHub only",
        None,
    )
    for shown in (said, "Confidence is 62%, and 85% is needed", "Required How long"):
        assert shown in read(response)


@pytest.mark.parametrize("filler", ['"', "&\n", "🛒 <b>\n"], ids=["quotes", "short lines", "emoji"])
def test_every_view_of_a_document_at_the_limit_fits_a_lambdas_response(pipeline, spec, filler):
    large = spec + filler * ((DOCUMENT_BYTES - len(spec.encode())) // len(filler.encode()))
    staged = at_gate(pipeline.services, Kind.SPEC, {"spec.md": large}, state={"versions": {"spec": 2}})
    staged.add_version(Kind.SPEC, 1, {"spec.md": spec}, approved_by=REVIEWER)
    for query in ("view=document", "view=changes", "download=spec.md", "view=edit"):
        response = pipeline.http.get(f"{staged.link}?{query}")
        assert response.status_code == 200
        assert len(json.dumps(response.text)) < 6 * MB
    assert typed(response, "file:spec.md") == large


def test_an_edit_of_one_megabyte_passes_and_a_larger_one_is_kept(pipeline, spec):
    staged = at_gate(pipeline.services, Kind.SPEC)
    large = (spec + "\n" + ("Background reading. " * 40 + "\n\n") * 2000)[:DOCUMENT_BYTES]
    refused = pipeline.http.post(staged.link, data={"decision": "edit", "file:spec.md": large + "!"})
    assert (refused.status_code, typed(refused, "file:spec.md")) == (422, large + "!")
    assert "limit of 1 MB" in read(refused)
    as_a_browser_sends_it = {"decision": "edit", "file:spec.md": large.replace("\n", "\r\n")}
    assert pipeline.http.post(staged.link, data=as_a_browser_sends_it).status_code == 303
    assert pipeline.driven(staged.run_id).version(Kind.SPEC, 2) == {"spec.md": large}


def test_files_that_are_only_copied_in_can_be_downloaded_but_are_neither_listed_nor_edited(pipeline):
    staged = at_gate(pipeline.services, Kind.CODE)
    [copied] = filter(is_copied, documents()[Kind.CODE])
    page, editor = (pipeline.http.get(f"{staged.link}?view={view}") for view in ("document", "edit"))
    assert f"Copied in as they are {copied}" in read(page)
    assert "def assert_body" not in read(page) + read(editor)
    assert "def assert_body" in pipeline.http.get(staged.link, params={"download": copied}).text
