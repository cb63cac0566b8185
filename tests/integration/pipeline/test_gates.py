import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from qagpt.documents.kinds import Kind
from qagpt.limits import KB, MB
from qagpt.review import settle
from qagpt.review.decisions import GateClosedError, Submission, decide
from qagpt.review.links import visit
from qagpt.runs.control import resume
from qagpt.runs.start import start_execution
from qagpt.store.records import Status
from tests.support.pages import read
from tests.support.pipeline import REVIEWER, SMALL_TICKET, eventually


def stored(pipeline):
    with sqlite3.connect(pipeline.runtime.mailbox.folder.parent / "data.sqlite3") as database:
        return database.execute("SELECT * FROM stored").fetchall()


def decisions(driven):
    return [(entry.action, entry.gate) for entry in driven.audit if entry.gate]


def test_opening_a_link_changes_nothing_and_only_its_hash_is_stored(pipeline):
    driven = pipeline.start()
    link, token = driven.link, driven.gate.task_token
    before = [row for row in stored(pipeline) if driven.run_id.encode() in row[2]]

    pages = [pipeline.http.get(url) for url in (link, f"{link}?decision=approve")]
    pipeline.http.head(link)

    assert [page.status_code for page in pages] == [200, 200]
    assert [row for row in stored(pipeline) if driven.run_id.encode() in row[2]] == before
    assert link.rpartition("/")[2] not in str(stored(pipeline))
    assert token not in pages[0].text + driven.letter.mail.body


def test_of_twenty_simultaneous_decisions_exactly_one_wins(pipeline):
    driven = pipeline.start()
    secret, together = driven.link.rpartition("/")[2], Barrier(20)

    def try_to_decide(number):
        # Every one of them has already seen the gate open.
        arrived = visit(pipeline.services, secret)
        together.wait()
        try:
            decide(arrived, Submission(["approve", "reject"][number % 2], feedback=f"Reviewer {number}"))
        except GateClosedError:
            return None
        return f"Reviewer {number}"

    with ThreadPoolExecutor(20) as pool:
        winners = list(filter(None, pool.map(try_to_decide, range(20))))

    assert driven.gate.number == 2
    assert [entry.note for entry in driven.audit if entry.gate] == winners
    assert len(winners) == 1


def test_each_reviewer_of_the_domain_gets_a_link_of_their_own(pipeline):
    reviewers = {
        "default": ["a@example.test"],
        "domains": {"Billing & Tax": {"spec": ["b@example.test", "c@example.test"]}},
    }
    driven = pipeline.start(domain="billing tax", reviewers=reviewers)
    driven.wait()
    links = {letter.mail.to: letter.link_path for letter in pipeline.runtime.mailbox.letters(driven.run_id)}

    pipeline.http.post(links["b@example.test"], data={"decision": "approve"})

    assert len(set(links.values())) == 2
    assert pipeline.http.post(links["c@example.test"], data={"decision": "cancel"}).status_code == 409
    assert driven.letter.mail.to == "a@example.test"
    assert driven.versions[0].approved_by == "b@example.test"


def test_a_rejection_that_names_an_earlier_document_reopens_the_gates_after_it(pipeline):
    driven = pipeline.start().approve_until(Kind.STRATEGY)
    driven.edit("strategy.md", lambda text: text + "\nA person wrote this line.\n")
    assert driven.post("reject", rewrite="code", feedback="Later.").status_code in (400, 422)
    driven.decide("reject", rewrite="spec", feedback="Start again.").approve_until(Kind.STRATEGY)

    assert "A person wrote this line." in driven.draft["strategy.md"]
    assert decisions(driven) == [
        ("approve", "spec"),
        ("edit", "strategy"),
        ("reject", "test_cases"),
        ("approve", "spec"),
    ]


def test_an_edit_with_error_findings_needs_an_override_which_is_audited(pipeline):
    driven = pipeline.start()
    without_risk = driven.draft["spec.md"].partition("## Risk")[0]

    assert driven.post("edit", **{"file:spec.md": without_risk}).status_code in (400, 422)
    assert driven.post("edit", **{"file:../x.md": "x"}).status_code in (400, 422)
    assert len(driven.versions) == 1
    driven.decide("edit", **{"file:spec.md": without_risk}, override="on")

    assert driven.gate.name == Kind.STRATEGY
    assert driven.versions[1].author == REVIEWER
    assert "overridden" in driven.audit[-1].note


def test_a_document_of_1_mb_passes_and_the_state_stays_small(pipeline, kinto):
    driven = pipeline.start(base_url=kinto)
    spec = driven.draft["spec.md"]
    padding = ("\n" + "Long ago, é. " * 70 + "\n") * 2000
    largest = (spec + padding).encode()[:MB].decode(errors="ignore")

    assert driven.post("edit", **{"file:spec.md": largest + "x" * 9}).status_code in (400, 413, 422)
    assert driven.decide("edit", **{"file:spec.md": largest}).finish().verdict == "pass"

    assert driven.files["spec.md"] == largest
    names = [name for name, _ in driven.states_entered]
    assert (
        len([name for name in names[: names.index("Execute")] if name not in ("WriteCode", "CodeWritten")])
        <= 50
    )
    assert max(len(json.dumps(state)) for _, state in driven.states_entered) < 8 * KB


def test_a_gate_reminds_then_expires_and_can_be_resumed_with_nothing_written_twice(pipeline):
    pipeline.rewire(gate_wait_s=1, gate_remind_after_s=0, gate_expire_after_s=3600)
    driven = pipeline.start()
    first_link = driven.link
    eventually(lambda: driven.gate.mails_sent > 1)
    assert driven.letter.mail.subject.startswith("[QA-GPT] Reminder")
    assert driven.link != first_link
    assert pipeline.http.get(first_link).status_code == 200

    pipeline.services.gates.change_if_open(driven.gate, expires_at=driven.gate.opened_at)
    eventually(lambda: driven.run.status == Status.EXPIRED)
    assert pipeline.http.post(first_link, data={"decision": "approve"}).status_code in (409, 410)

    pipeline.rewire(gate_wait_s=3600)
    resume(pipeline.services, driven.run, by="a test")
    assert (driven.gate.name, driven.gate.number, len(driven.versions)) == (Kind.SPEC, 2, 1)
    assert driven.decide("approve").gate.name == Kind.STRATEGY


def test_a_decision_whose_wake_up_is_lost_is_found_when_the_wait_times_out(pipeline, monkeypatch):
    pipeline.rewire(gate_wait_s=2)
    driven = pipeline.start()
    wake, lost = settle.answer_token, []
    monkeypatch.setattr(settle, "answer_token", lambda *args: wake(*args) if lost else lost.append(args))

    driven.decide("approve")

    assert driven.gate.name == Kind.STRATEGY
    assert decisions(driven) == [("approve", "spec")]


def test_a_wait_that_times_out_is_no_approval(pipeline):
    pipeline.rewire(gate_wait_s=1)
    driven = pipeline.start().approve_until(Kind.STRATEGY)

    eventually(lambda: [name for name, _ in driven.states_entered].count("StrategyGate") > 1)

    assert driven.gate.name == Kind.STRATEGY
    assert "StrategyDecided" not in dict(driven.states_entered)


def test_a_plan_with_nothing_to_write_is_refused_whatever_the_override(pipeline):
    driven = pipeline.start().approve_until(Kind.CODE_PLAN)
    plan = driven.draft["plan.md"].replace("[NEW]", "[EXISTING - REUSE]")

    response = driven.post("edit", **{"file:plan.md": plan}, override="on")

    assert "no file to write" in response.text
    assert driven.gate.name == Kind.CODE_PLAN


def test_a_deferred_gate_stays_open_and_a_cancelled_run_does_not_end_as_a_success(pipeline):
    driven = pipeline.start().decide("defer", feedback="After the release.", remind_in_days="5")
    assert (driven.gate.number, driven.gate.deferral_note) == (1, "After the release.")
    assert (driven.gate.remind_at - driven.gate.opened_at).days == 5

    driven.decide("cancel")

    assert driven.wait().status == Status.CANCELLED
    assert decisions(driven) == [("defer", "spec"), ("cancel", "spec")]
    machine = pipeline.services.client("stepfunctions")
    eventually(lambda: machine.describe_execution(executionArn=driven.execution_arn)["status"] == "FAILED")


@pytest.mark.parametrize("claimed", [4, 5])
def test_no_code_runs_without_five_recorded_decisions(pipeline, monkeypatch, claimed):
    monkeypatch.setattr("qagpt.stages.execute.run_remotely", lambda *_: pytest.fail("the code ran"))
    driven = pipeline.start().approve_until(Kind.CODE)
    approved = dict.fromkeys(list(Kind)[:claimed], 1)
    forged = driven.run.checkpoint.but(
        execution=f"{driven.run_id}-forged", resume_at="execute", approved=approved
    )
    pipeline.services.runs.change(driven.run, (Status.WAITING_APPROVAL,), checkpoint=forged)

    start_execution(pipeline.services, driven.run)

    eventually(lambda: driven.run.status == Status.FAILED)
    assert driven.run.error_type == "UnapprovedCodeError"


def test_edits_outlive_the_sending_back_of_the_document_that_holds_them(pipeline):
    driven = pipeline.start().edit("spec.md", lambda text: text.replace('"kinto"', '"storage"'))
    [feature] = driven.approve_until(Kind.TEST_CASES).draft
    driven.edit(feature, lambda text: text.replace("status is 200", "status is 203"))

    driven.decide("reject", rewrite="test_cases", feedback="Look again.")
    assert "status is 203" in driven.draft[feature]
    for _ in range(2):
        driven.decide("reject", rewrite="spec", feedback="Look again.")
        assert '"storage"' in driven.draft["spec.md"]
        driven.approve_until(Kind.TEST_CASES)
    assert "status is 203" in driven.draft[feature]
    assert "An edit is undone" not in pipeline.http.get(driven.link).text


def test_an_edit_that_a_changed_ticket_overrules_is_named_at_the_gate(pipeline):
    first = pipeline.start().edit("spec.md", lambda text: text.replace('"kinto"', '"storage"'))
    first.wait()
    revised = pipeline.start(SMALL_TICKET.replace('"kinto"', '"kinto 2"'), revises=first.run_id)

    text = read(pipeline.http.get(revised.link))

    assert f'An edit is undone {{"project_name": "storage"}} {REVIEWER} wrote this, and it is gone.' in text


def test_resending_mails_each_reviewer_a_new_link_and_only_while_a_gate_is_open(pipeline):
    driven = pipeline.start(reviewers={"default": ["a@example.test", "b@example.test"]})
    remind_at, mailbox = driven.gate.remind_at, pipeline.runtime.mailbox

    assert pipeline.api("POST", f"/runs/{driven.run_id}/resend", key="wrong").status_code == 401
    assert pipeline.api("POST", f"/runs/{driven.run_id}/resend").status_code == 200

    letters = mailbox.letters(driven.run_id)
    assert [letter.mail.to[0] for letter in letters] == ["b", "a", "b", "a"]
    assert len({letter.link_path for letter in letters}) == 4
    assert {pipeline.http.get(letter.link_path).status_code for letter in letters} == {200}
    assert (driven.gate.remind_at, driven.audit[-1].action) == (remind_at, "resend")
    driven.decide("cancel")
    refused = pipeline.api("POST", f"/runs/{driven.run_id}/resend")
    assert (refused.status_code, "no open gate" in refused.json()["error"]) == (409, True)
