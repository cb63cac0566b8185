import pytest

from qagpt.execution.causes import root_cause
from qagpt.execution.facts import Facts
from qagpt.execution.job import Job
from qagpt.execution.records import Record, Records
from qagpt.execution.verdicts import results_of
from qagpt.execution.workspace import workspace_for
from qagpt.runtime.messages import Action, Failure, Outcome, PageFacts, PageRequest


def answered(status, is_tied=True, problem=""):
    return [PageRequest("POST http://shop.test/order", status, problem, is_tied)]


def dropped(method):
    return [PageRequest(f"{method} http://shop.test/order", 0, "net::ERR_EMPTY_RESPONSE", is_tied=True)]


def failed(activity, message="", error="Error", **page):
    verb = {"open": "goto", "assert": "to_be_visible"}.get(activity, "click")
    step = Action("browser", verb, "#go", "call", failed=True, is_blamed=activity != "code")
    facts = PageFacts(activity="" if activity in ("open", "code") else activity, **page)
    failure = Failure("call", message, message, ["AssertionError" if activity == "assert" else error])
    return Outcome([step], failure, page=facts)


def cause_of(outcome):
    return root_cause(Facts(outcome, outcome.failure))


@pytest.mark.parametrize(
    ("outcome", "cause"),
    [
        (failed("locate", refusal="gone", remembered=True), "selector_drift"),
        (failed("locate", came_late=True), "timing_instability"),
        (failed("locate", requests=answered(503)), "env_fault"),
        (failed("locate", requests=answered(500)), "assertion_mismatch"),
        (failed("locate", refusal="other_page", alerts=["Wrong password"]), "data_issue"),
        (failed("locate", 'Unexpected token while parsing css selector "a["'), "test_defect"),
        (failed("open", "Page.goto: net::ERR_CONNECTION_REFUSED"), "env_fault"),
        (failed("act", "Timeout\n - <div> intercepts pointer events"), "timing_instability"),
        (failed("assert", requests=answered(0, False, "net::ERR_FAILED")), "assertion_mismatch"),
        (failed("assert", requests=answered(401, is_tied=False)), "assertion_mismatch"),
        (failed("locate", refusal="other_page", asks_for_password=True), "data_issue"),
        (failed("assert"), "assertion_mismatch"),
        (failed("assert", requests=answered(409)), "data_issue"),
        (failed("locate", requests=dropped("GET")), "env_fault"),
        (failed("locate", requests=dropped("POST")), "assertion_mismatch"),
        (failed("locate", requests=dropped("MKCOL")), "assertion_mismatch"),
        (failed("code", error="NameError", requests=answered(503)), "test_defect"),
    ],
)
def test_the_facts_decide_the_cause(outcome, cause):
    assert cause_of(outcome).cause == cause


def test_an_error_message_that_the_assertion_is_about_is_no_fault_of_the_data():
    message = "Locator expected to have text 'Enter a name'\nActual value: Name is required"
    assert cause_of(failed("assert", message, alerts=["Name is required"])).cause == "assertion_mismatch"


def test_the_words_of_a_failed_assertion_are_not_taken_for_the_browser_s():
    assert cause_of(failed("assert", "'The shop has been closed' != ''")).cause == "assertion_mismatch"


def test_a_flaky_failure_names_the_request_that_failed():
    record = Record(failed("assert", requests=answered(500)), retry=Outcome(called=True))
    with workspace_for(Job()) as workspace:
        [test] = results_of(Records({"test_a.py::test_a": record}), [], Job(), workspace)

    assert (test.verdict, test.rca.cause) == ("flaky", "timing_instability")
    assert "POST http://shop.test/order: 500" in test.rca.notes


@pytest.mark.parametrize("said", ['Expected "Log out" to be visible.', "Locator is not visible"])
def test_a_page_that_could_not_be_read_is_not_said_to_be_empty(said):
    notes = cause_of(failed("assert", f"AssertionError: {said}", expected="Log out")).notes

    assert said in notes
    assert "has no text" not in notes
