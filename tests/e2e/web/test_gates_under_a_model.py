"""One run through every gate that a model author can open, on a phone. The replies are scripted."""

import json

from qagpt.documents.kinds import Kind
from tests.integration.pipeline.test_mending import BODY_CHECK, HOLLOW_CHECK, edit
from tests.support.phone import first_screen, follow, press, sees
from tests.support.pipeline import REVIEWER, SMALL_TICKET, eventually
from tests.support.replay import replay
from tests.support.scripted_model import ANALYSIS, scripted_reply

QUESTION = {"id": "Q1", "text": "Which name is meant?", "is_required": True, "category": "scope"}
STATUS_CHECK = "assert response.status_code == 200, response.text"
HEADING = "## Dependencies and Assumptions"
REQUIREMENT = "this criterion: The service says its name."
LEAD = "lead@example.test"


def answer(call):
    stage, version, rest = call.label.split("/", 2)
    path = rest.rpartition("/")[0]
    if (stage, version) == ("clarify", "v1"):
        return json.dumps(ANALYSIS | {"confidence": 0.4, "questions": [QUESTION]})
    if (stage, version) == ("write_spec", "v2"):
        return edit(path, HEADING, f"{HEADING}\n\n- Assumption: nobody has to sign in.")
    if stage == "write_code" and version != "v1":
        change = (
            ("api.fetch(", "api.get(")
            if version == "v2"
            else (HOLLOW_CHECK, f"{HOLLOW_CHECK}\n    {BODY_CHECK}")
        )
        return edit(path, *change) if "/test_" in path else "NO CHANGES"
    reply = scripted_reply(SMALL_TICKET, call.label)
    if stage == "write_spec":
        return reply.replace(REQUIREMENT, f"{REQUIREMENT} It MUST NOT show `secret_key`.")
    if stage == "write_code":
        hollow = reply.replace(f"{STATUS_CHECK}\n    {BODY_CHECK}", f"response.close()\n    {HOLLOW_CHECK}")
        return hollow.replace("api.get(", "api.fetch(")
    return reply


def test_questions_a_rewrite_a_repair_a_stronger_test_and_the_report_from_the_mail(pipeline, phone, kinto):
    with replay(answer) as model:
        pipeline.configure(**model.environment, max_judge_iterations=1)
        reviewers = {"default": [REVIEWER], "strategy": [REVIEWER, LEAD]}
        driven = pipeline.start(base_url=kinto, prove=True, reviewers=reviewers)

        phone.goto(driven.link)
        assert "Required Which name is meant?" in first_screen(phone)
        phone.get_by_label("Which name is meant?").fill(" ")
        press(phone, "Send answers")
        sees(phone, "This question must be answered")
        phone.get_by_label("Which name is meant?").fill("The project's own.")
        press(phone, "Send answers")

        follow(phone, "Review of the spec")
        assert "Partly checked FR-001" in first_screen(phone)
        phone.get_by_label("Feedback (needed").fill("Say who may ask.")
        press(phone, "Reject")
        follow(phone, "Review of the spec")
        prompt = next(call.prompt for call in model.requests if call.label.startswith("write_spec/v2"))
        assert "Say who may ask." in prompt
        assert "The project's own." in prompt
        assert "sent the spec back: Say who may ask." in first_screen(phone)
        sees(phone, "Assumed nobody has to sign in.")
        assert "nobody has to sign in" in " ".join(phone.locator("ins").all_inner_texts())

        driven.approve_until(Kind.CODE).decide("approve")
        phone.goto(driven.link)
        for shown in ("Does this repair the test? 1 test affected", "no attribute 'fetch'", "stay broken"):
            assert shown in first_screen(phone)
        press(phone, "Approve patch")
        follow(phone, "Review of the code")
        for shown in ("Are these tests stronger? 1 test affected", "Not noticed", "stay unproven"):
            assert shown in first_screen(phone)
        assert phone.locator("ins").all_inner_texts() == [f"    {BODY_CHECK}"]
        report = driven.finish()

    assert (report.verdict, report.base_url, report.started_at) == ("pass", kinto, driven.run.created_at)
    assert [(each.id, each.coverage) for each in report.requirements] == [("FR-001", "partial")]
    mailbox = pipeline.runtime.mailbox
    eventually(lambda: driven.run.end_announced)
    verdicts = [letter for letter in mailbox.letters(driven.run_id) if not letter.mail.gate]
    assert {letter.mail.to for letter in verdicts} == {REVIEWER, LEAD}
    for letter in verdicts:
        assert "Requirements: 1 partly checked." in letter.mail.body
        phone.goto(letter.link_path)
        for shown in (f"Application {kinto}", "0 proven 1 partly checked 0 not checked"):
            assert shown in first_screen(phone)
        follow(phone, "Back to the run")
        sees(phone, "The verdict is pass")
        as_a_gate = letter.link_path.replace("/report/", "/review/")
        assert pipeline.http.post(as_a_gate, data={"decision": "cancel"}).status_code == 404
