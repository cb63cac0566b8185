import json
from dataclasses import replace

import pytest

from qagpt.acceptance.sign_ins import SignIns
from qagpt.authors.base import Analysis, Answer, Baseline, Brief, Question
from qagpt.authors.model.author import ModelAuthor
from qagpt.authors.model.exchange import BlockedReplyError, MalformedReplyError, TruncatedReplyError
from qagpt.documents.findings import Finding
from qagpt.documents.kinds import RUBRICS, Kind
from qagpt.knowledge.bundle import Knowledge, Proposal, Standard
from qagpt.providers.call import Completion, Usage
from qagpt.settings import Settings
from qagpt.target import SignIn, Target
from qagpt.ticket import Ticket

TICKET = Ticket(title="Read notes", description="- Reading a note answers 200.\n")
FEATURE = "features/read_notes.feature"
TEST = "tests/test_notes.py"
DOCUMENTS = {
    Kind.SPEC: {"spec.md": "# Notes\n\n## Functional Requirements\n- **FR-001** It MUST answer 200.\n"},
    Kind.STRATEGY: {"strategy.md": "# Strategy\n\n## Overview\nOne case.\n"},
    Kind.TEST_CASES: {FEATURE: "Feature: Notes\n  Scenario: Read\n    Then the status is 200\n"},
    Kind.CODE_PLAN: {"plan.md": f"# Plan\n\n## File Structure\n- `{TEST}` [NEW] (~9 lines): tests\n"},
    Kind.CODE: {TEST: "def test_read(api):\n    assert api.get('/n').status_code == 200  # by Ana\n"},
}
SPEC = DOCUMENTS[Kind.SPEC]["spec.md"]
BRIEF = Brief(TICKET, approved=DOCUMENTS)
QUESTION = Question(id="1", text="Who may read?", is_required=True, category="auth")
ANALYSIS = Analysis(summary="s", domain="notes", entities=[], complexity="low", test_kind="api", confidence=1)
PROPOSAL = Proposal(
    business_summary="b",
    technical_summary="t",
    data_entities=[],
    validation_criteria=[],
    simpler_alternative="s",
    trade_offs="o",
)
TO_201 = "<<<<<<< SEARCH\n200\n=======\n201\n>>>>>>> REPLACE"


def completion(content, **flags):
    return Completion(content=content, model_id="scripted", usage=Usage(calls=1), **flags)


def scripted(*replies, **settings):
    """An author whose model gives these replies in turn, and the requests that it was sent."""
    requests = []

    def complete(request):
        requests.append(request)
        reply = replies[len(requests) - 1]
        return completion(reply) if isinstance(reply, str) else reply

    return ModelAuthor(complete, Settings(**settings)), requests


def evaluation(kind, **fields):
    return json.dumps({"points": RUBRICS[kind], "proposal": PROPOSAL.model_dump(), **fields})


def write(author, kind, brief):
    return {TEST: author.write_code_file(TEST, {}, brief)} if kind is Kind.CODE else author.write(kind, brief)


def clean_run(brief, **settings):
    replies = [reply for kind in Kind for reply in (*DOCUMENTS[kind].values(), evaluation(kind))]
    author, requests = scripted(ANALYSIS.model_dump_json(), *replies, **settings)
    author.clarify(brief)
    for kind in Kind:
        assert write(author, kind, brief) == DOCUMENTS[kind]
        assert author.assess(kind, DOCUMENTS[kind], [], brief).points == RUBRICS[kind]
    return requests


def test_a_clean_run_makes_eleven_calls_within_their_budgets():
    requests = clean_run(BRIEF, qagpt_max_tokens={"judge_code": 99}, qagpt_temperature={"write_spec": 0.2})

    assert [(each.label, each.max_tokens) for each in requests[1::2]] == [
        ("spec.md/1", 8192),
        ("strategy.md/1", 4096),
        ("-/1", 16384),
        ("plan.md/1", 16384),
        (f"{TEST}/1", 8192),
    ]
    assert [each.max_tokens for each in requests[::2]] == [2048] * 5 + [99]
    assert [each.temperature for each in requests] == [None, 0.2] + [None] * 9


def test_a_writer_and_its_judge_share_a_prefix_that_can_be_cached():
    requests = clean_run(BRIEF)

    for writer, judge in zip(requests[1::2], requests[2::2], strict=True):
        assert "200" in writer.prompt[: writer.stable_length]
        assert writer.prompt[: writer.stable_length] == judge.prompt[: judge.stable_length]
        assert writer.system == judge.system


def test_knowledge_reaches_the_stages_that_use_it():
    library = [Standard(id="STD-1", text="Reading a note is audited.", source="audit.md")]
    knowledge = Knowledge(
        tech_context="TECH", codebase_map="MAP!", library=library, past_feedback=["PAST"], pages={"/": "PAGE"}
    )
    knowledge.api_outline = "OUTLINE"
    target = Target(sign_in=SignIn(steps="Enter here"))

    requests = clean_run(replace(BRIEF, knowledge=knowledge, target=target))

    def stages(words):
        return [number for number, each in enumerate(requests, 1) if words in each.prompt]

    assert stages("TECH") == stages("PAST") == list(range(1, 12))
    assert stages("MAP!") == stages("Enter here") == stages("`signed_in`") == [8, 9, 10, 11]
    assert stages("STD-1") == [1, 2, 3]
    assert stages("PAGE") == stages("OUTLINE") == [8, 9, 10, 11]
    assert stages("Reading a note answers") == [1, 2, 3]
    assert stages("# Rules") == [2, 4, 6, 8, 10]
    assert len({each.parts[0] for each in requests}) == 1
    assert len({tuple(each.parts[:2]) for each in requests[7:]}) == 1


def test_prompts_hold_no_address_or_secret_and_so_do_not_vary_with_them():
    def prompts(url, secret):
        target = Target(base_url=url, headers={"X-Key": secret}, sign_in=SignIn(browser_state=secret))
        knowledge = Knowledge(pages={"/": f"- link: {url}/next"})
        return clean_run(replace(BRIEF, target=target, knowledge=knowledge))

    assert prompts("http://127.0.0.1:8001", "one") == prompts("http://127.0.0.1:8002", "two")


def test_a_truncated_reply_is_asked_for_again_with_twice_the_budget():
    author, requests = scripted(completion(SPEC, truncated=True), SPEC + "More.\n")

    assert author.write(Kind.SPEC, BRIEF) == {"spec.md": SPEC + "More.\n"}
    assert [(each.label, each.max_tokens) for each in requests] == [("spec.md/1", 8192), ("spec.md/2", 16384)]


@pytest.mark.parametrize(
    ("replies", "error"),
    [
        ([completion(SPEC, truncated=True)] * 2, TruncatedReplyError),
        ([completion(SPEC, blocked_by="SAFETY")], BlockedReplyError),
        (["I'd rather not."] * 3, MalformedReplyError),
    ],
)
def test_giving_up_is_a_named_error_and_never_a_document(replies, error):
    author, requests = scripted(*replies)

    with pytest.raises(error, match="write_spec"):
        author.write(Kind.SPEC, BRIEF)

    assert len(requests) == len(replies)


def test_a_syntax_error_is_retried_with_the_parsers_message():
    good = DOCUMENTS[Kind.TEST_CASES][FEATURE]
    author, requests = scripted(good + "  nonsense\n", good)

    assert author.write(Kind.TEST_CASES, BRIEF) == {FEATURE: good}
    assert f"{FEATURE}:4:" in requests[1].prompt


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        ('{"points": {"coverage": 35,', "Invalid JSON"),
        (json.dumps({"points": {"coverage": 35}}), "points.risk"),
        (json.dumps({"points": RUBRICS[Kind.STRATEGY] | {"risk": 100}}), "less than or equal to 20"),
    ],
)
def test_a_judge_must_give_points_within_the_rubric(bad, reason):
    author, requests = scripted(bad, f"Here:\n```json\n{evaluation(Kind.STRATEGY)}\n```")

    assert author.assess(Kind.STRATEGY, DOCUMENTS[Kind.STRATEGY], [], BRIEF).points == RUBRICS[Kind.STRATEGY]
    assert reason in requests[1].prompt


def test_the_spec_judge_sees_the_checks_and_gives_placed_findings_and_a_proposal():
    remark = {"severity": "critical", "message": "m", "remedy": "r", "file": "elsewhere", "line": 900}
    author, requests = scripted(evaluation(Kind.SPEC, findings=[remark]))

    checks = [Finding("error", "dropped", "404 is missing.", "Add it.", "spec.md", 2)]
    assessment = author.assess(Kind.SPEC, DOCUMENTS[Kind.SPEC], checks, BRIEF)

    assert assessment.findings == [Finding("critical", "judge", "m", "r", "spec.md", 4)]
    assert assessment.proposal == PROPOSAL
    assert "404 is missing." in requests[0].prompt
    assert "4| - **FR-001**" in requests[0].prompt


def test_doubt_comes_with_one_to_five_newly_numbered_questions():
    unsure = ANALYSIS.model_copy(update={"confidence": 0.5})
    asking = unsure.model_copy(update={"questions": [QUESTION] * 7})
    author, requests = scripted(unsure.model_dump_json(), asking.model_dump_json())

    analysis = author.clarify(replace(BRIEF, answers=[Answer(question=QUESTION, text="Its owner.")]))

    assert [question.id for question in analysis.questions] == ["Q2", "Q3", "Q4", "Q5", "Q6"]
    assert "A: Its owner." in requests[0].prompt


@pytest.mark.parametrize("reply", [TO_201, SPEC.replace("200", "201")])
def test_feedback_revises_the_last_draft_by_edits_or_whole(reply):
    author, requests = scripted(reply)

    files = author.write(Kind.SPEC, replace(BRIEF, previous={"spec.md": SPEC}, feedback="It is 201."))

    assert files == {"spec.md": SPEC.replace("200", "201")}
    assert "It is 201." in requests[0].prompt


def test_a_code_file_is_written_knowing_the_earlier_ones():
    author, requests = scripted(DOCUMENTS[Kind.CODE][TEST])

    author.write_code_file(TEST, {"tests/conftest.py": "def earlier(): ..."}, BRIEF)

    assert "def earlier()" in requests[0].prompt


REVISION = replace(BRIEF, baseline=Baseline(ticket=TICKET, analysis=ANALYSIS, approved=DOCUMENTS))


def test_a_revision_makes_no_call_where_nothing_changed():
    author, requests = scripted()

    assert author.clarify(REVISION) == ANALYSIS
    for kind in Kind:
        assert write(author, kind, REVISION) == DOCUMENTS[kind]
        assert author.assess(kind, DOCUMENTS[kind], [], REVISION).points == {}
    assert requests == []


def test_a_changed_sign_in_is_shown_for_the_code_alone_and_without_its_saved_session():
    earlier = SignIns(top_level=SignIn(steps="Log in"))
    target = Target(sign_in=SignIn(steps="Enter", browser_state='{"cookies": "s3cret"}'))
    brief = replace(
        REVISION, target=target, baseline=REVISION.baseline.model_copy(update={"sign_ins": earlier})
    )
    author, requests = scripted("NO CHANGES")

    for kind in Kind:
        write(author, kind, brief)

    [request] = requests
    assert '-    "steps": "Log in"\n+    "steps": "Enter"' in request.prompt
    assert "s3cret" not in request.prompt


def test_a_revision_shows_the_change_and_takes_only_edits():
    edited = TICKET.model_copy(update={"description": "- Reading a note answers 201.\n"})
    author, requests = scripted(SPEC.replace("Notes", "Rewritten"), TO_201.replace("200", "299"), TO_201)

    files = author.write(Kind.SPEC, replace(REVISION, ticket=edited))

    assert files == {"spec.md": SPEC.replace("200", "201")}
    assert "-- Reading a note answers 200.\n+- Reading a note answers 201." in requests[0].prompt
    assert "occurs 0 times" in requests[2].prompt


def test_a_changed_spec_reaches_the_test_and_leaves_a_persons_edit_alone():
    brief = replace(REVISION, approved=DOCUMENTS | {Kind.SPEC: {"spec.md": SPEC.replace("200", "201")}})
    author, requests = scripted(TO_201, evaluation(Kind.CODE))

    files = write(author, Kind.CODE, brief)

    assert files == {TEST: DOCUMENTS[Kind.CODE][TEST].replace("200", "201")}
    assert author.assess(Kind.CODE, files, [], brief).points == RUBRICS[Kind.CODE]
    assert f"+++ new {TEST}" in requests[1].prompt
