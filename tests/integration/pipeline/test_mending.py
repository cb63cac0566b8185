"""Every change to approved code goes back through the code gate."""

import re
from base64 import b64decode

import pytest

from qagpt.documents.kinds import Kind
from qagpt.store.records import Status
from tests.support.pages import read
from tests.support.pipeline import REVIEWER, SMALL_TICKET
from tests.support.replay import replay
from tests.support.scripted_model import scripted_reply
from tests.support.site import serve_site

BODY_CHECK = 'assert_body(response, {"project_name": "kinto"})'
HOLLOW_CHECK = 'assert_body(type(response)(200, json={"project_name": "kinto"}), {"project_name": "kinto"})'
JPEG = b"\xff\xd8"
UI_TICKET = """# Saving

## Acceptance criteria

- A note can be saved.

  ```steps
  / | open
  Note | fill | Milk
  Save
  Saved Milk | expect_text
  ```
"""
NOTE_PAGE = """<form id="note" onsubmit="out.textContent = 'Saved ' + text.value; return false">
<label>Note <input id="text" name="text"></label> <button id="save" name="save">{}</button>
</form><p id="out"></p>"""


def edit(path, old, new):
    return f"<<<<<<< SEARCH {path}\n{old}\n=======\n{new}\n>>>>>>> REPLACE"


@pytest.fixture
def run_with_model(pipeline, kinto):
    """Approves the five gates of a run whose first code has `flaw`, and whose patch makes `edits`."""
    script = {}

    def answer(call):
        path = call.label.split("/", 2)[2].rpartition("/")[0]
        if call.label.startswith("write_code/v2/"):
            edits = "\n".join(edit(path, old, new) for old, new in script["edits"])
            return edits if "/test_" in path else "NO CHANGES"
        reply = scripted_reply(SMALL_TICKET, call.label)
        return reply.replace(*script["flaw"]) if call.label.startswith("write_code/") else reply

    def run(flaw, edits, prove=False):
        script.update(flaw=flaw, edits=edits)
        pipeline.configure(**model.environment, max_judge_iterations=1)
        return pipeline.start(base_url=kinto, prove=prove).approve_until(Kind.CODE).decide("approve"), model

    with replay(answer) as model:
        yield run


def test_a_model_repairs_a_test_defect_and_the_repair_is_run_only_once_approved(run_with_model):
    driven, model = run_with_model(("api.get(", "api.fetch("), [("api.fetch(", "api.get(")])

    assert (driven.gate.name, driven.gate.version, driven.gate.mending) == (Kind.CODE, 2, "defect")
    assert driven.run.checkpoint.test_runs == 1
    assert "no attribute 'fetch'" in model.requests[-2].prompt
    report = driven.finish()
    assert (report.verdict, report.heal_rounds) == ("pass", 1)


def test_a_repair_that_weakens_an_assertion_is_refused_and_the_failure_stands(run_with_model):
    driven, _ = run_with_model(("api.get(", "api.fetch("), [("api.fetch(", "api.get("), ("== 200", "< 500")])

    assert (driven.wait().status, driven.run.verdict) == (Status.COMPLETED, "fail")
    assert "patch_refused" in [entry.action for entry in driven.audit]
    assert not any("< 500" in text for text in driven.files.values())


def test_faults_that_survive_are_offered_to_the_model_and_a_rejected_patch_is_dropped(run_with_model):
    flaw = (
        f"assert response.status_code == 200, response.text\n    {BODY_CHECK}",
        f"response.close()\n    {HOLLOW_CHECK}",
    )
    driven, model = run_with_model(flaw, [(HOLLOW_CHECK, f"{HOLLOW_CHECK}\n    {BODY_CHECK}")], prove=True)

    assert driven.gate.mending == "survivors"
    assert "survived these injected faults" in model.requests[-2].prompt
    report = driven.decide("reject", feedback="Not now.").finish()
    assert (report.verdict, report.tests[0].proof) == ("incomplete", "unproven")
    assert re.fullmatch(f"{REVIEWER} rejected a patch to this test on .*: Not now.", report.tests[0].reason)
    assert not any(BODY_CHECK in text for text in driven.files.values())


def test_a_healed_locator_opens_the_code_gate_before_reruns_use_it(pipeline):
    with serve_site() as site:
        site.pages["/"] = NOTE_PAGE.format("Save")
        assert pipeline.start(UI_TICKET, base_url=site.url).finish().verdict == "pass"
        site.pages["/"] = NOTE_PAGE.format("Save").replace("Note <input", "Your memo <input")
        driven = pipeline.start(UI_TICKET, base_url=site.url).approve_until(Kind.CODE).decide("approve")

        assert (driven.gate.mending, driven.versions[-1].author) == ("locators", "healer")
        assert driven.run.checkpoint.approved[Kind.CODE] == 1
        gate = pipeline.http.get(driven.link)
        before, after = map(b64decode, re.findall(r'src="data:image/jpeg;base64,([^"]+)"', gate.text))
        assert (before[:2], after[:2], before == after) == (JPEG, JPEG, False)
        assert re.search(r"\d+% confident TC_\w+ A note can be saved", read(gate))
        assert driven.finish().verdict == "healed"
        assert "Your memo" in driven.files["heal.patch"]
        again = pipeline.driven(pipeline.api("POST", f"/runs/{driven.run_id}/rerun").json()["run_id"])
        assert again.wait().verdict == "pass"


def test_a_test_that_passed_only_by_a_rejected_heal_fails(pipeline):
    ticket = UI_TICKET.replace("# Saving", "# Saving a memo")
    with serve_site() as site:
        site.pages["/"] = NOTE_PAGE.format("Save")
        pipeline.start(ticket, base_url=site.url).finish()
        site.pages["/"] = NOTE_PAGE.format("Save").replace("Note <input", "Your memo <input")
        driven = pipeline.start(ticket, base_url=site.url).approve_until(Kind.CODE).decide("approve")

        report = driven.decide("reject", feedback="That is another field.").finish()
        again = pipeline.driven(pipeline.api("POST", f"/runs/{driven.run_id}/rerun").json()["run_id"])

        for result, files in ((report, driven.files), (again.finish(), again.files)):
            [test] = result.tests
            assert (result.verdict, "heal.patch" in files) == ("fail", False)
            assert f"{REVIEWER} rejected" in test.rca.notes
            assert "That is another field." in files["report.html"]
            assert [step.outcome for step in test.steps] == ["passed", "failed"]

    assert (report.verdict, driven.run.verdict, report.tests[0].rca.cause) == (
        "fail",
        "fail",
        "selector_drift",
    )
    assert "heal.patch" not in driven.files


def test_a_suite_sent_to_the_api_runs_with_no_gate(pipeline):
    steps = [
        {"id": "1", "action": "fill", "target": "Note", "value": "Milk"},
        {"id": "2", "action": "click", "target": "Save", "outcome": "navigates_to:Saved Milk"},
    ]
    suite = {
        "req_id": "REQ-7",
        "testcases": [{"tc_id": "TC_NOTE_001", "title": "Save a note", "steps": steps}],
    }
    with serve_site() as site:
        site.pages["/"] = NOTE_PAGE.format("Save")
        started = pipeline.api("POST", "/runs", json={"suite": suite, "base_url": site.url})
        driven = pipeline.driven(started.json()["run_id"])

        assert (driven.wait().status, driven.run.verdict) == (Status.COMPLETED, "pass"), driven.run.error
    executed = pipeline.api("GET", f"/runs/{driven.run_id}/steps").json()["steps"]
    assert "Note" in executed[0]["locator"]
    assert any(path.startswith("tests/test_") for path in driven.files)
