"""A reviewer on a phone, with JavaScript off, and the real state machine behind the pages."""

from qagpt.documents.kinds import Kind
from tests.support.gates import at_gate
from tests.support.pages import ANALYSIS
from tests.support.phone import follow, press, sees
from tests.support.pipeline import API_KEY, SMALL_TICKET

TICKET = SMALL_TICKET.replace("Heartbeat", "A reviewer's journey") + "\n- A stranger is turned away.\n"
ANSWER = "```http\nGET /v1/buckets\n\nHTTP/1.1 401 Unauthorized\n```"


def test_from_the_inbox_through_every_kind_of_decision_to_the_report(pipeline, phone, kinto):
    run = pipeline.start(TICKET, base_url=kinto)
    run.wait()
    phone.goto("/inbox")
    follow(phone.locator("details", has_text="A reviewer's journey"), "Open the review")
    phone.get_by_label("A stranger is turned away").fill(ANSWER)
    press(phone, "Send answers")

    follow(phone, "Review of the spec")
    sees(phone, "401 Unauthorized")
    press(phone, "Approve spec")

    follow(phone, "Review of the strategy")
    follow(phone, "Edit it yourself")
    editor = phone.get_by_label("strategy.md")
    draft = editor.input_value()
    editor.fill("Not a strategy")
    press(phone, "Save and approve")
    sees(phone, "Nothing was saved")
    assert editor.input_value() == "Not a strategy"
    editor.fill(draft + "\nAsk Zoë about load.\n")
    press(phone, "Save and approve")

    follow(phone, "Review of the test cases")
    follow(phone, "Other choices")
    phone.get_by_label("Feedback (needed").fill("Look at the strategy again.")
    phone.get_by_label("Send back").select_option("strategy")
    press(phone, "Reject")

    follow(phone, "Review of the strategy")
    sees(phone, "Look at the strategy again.")
    sees(phone, "since version 2")
    phone.get_by_text("Decide later").click()
    press(phone, "Defer")
    sees(phone, "Deferred by")
    press(phone, "Approve strategy")
    for label in ("test cases", "code plan", "code"):
        follow(phone, f"Review of the {label}")
        press(phone, f"Approve {label}")

    ended = run.wait()
    assert (ended.status, ended.error) == ("COMPLETED", "")
    follow(phone, "Open the report")
    sees(phone, "Every test passed")
    sees(phone, "A stranger is turned away")
    decisions = ["answer", "approve", "edit", "reject", "defer", *["approve"] * 4]
    assert [entry.action for entry in run.audit if entry.gate] == decisions
    edited = pipeline.driven(run.run_id).version(Kind.STRATEGY, 2)
    assert edited == {"strategy.md": draft + "\nAsk Zoë about load.\n"}

    phone.goto(f"/dashboard/runs/{run.run_id}")
    phone.get_by_label("Team key").fill(API_KEY)
    press(phone, "Sign in")
    press(phone, "Run the tests again")
    sees(phone, "Rerun of")
    pipeline.driven(phone.url.rpartition("/")[2]).wait()
    phone.reload()
    follow(phone, "Open the report")
    sees(phone, "Every test passed")


def test_required_questions_can_be_passed_over_and_a_run_cancelled(pipeline, phone):
    questions = at_gate(pipeline.services, "questions", analysis=ANALYSIS)
    phone.goto(questions.link)
    press(phone, "Go on without answers")
    sees(phone, "You passed over the questions")

    spec = at_gate(pipeline.services, Kind.SPEC)
    phone.goto(spec.link)
    phone.get_by_text("End this run").click()
    press(phone, "Cancel the run")
    sees(phone, "The run has been cancelled")
    assert (questions.gate.outcome.decision, spec.gate.outcome.decision) == ("approve", "cancel")
