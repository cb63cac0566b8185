import pytest

from qagpt.browser.causes import Failure, classify


def answered(status, **facts):
    return [{"request": "POST http://shop.test/order", "status": status, "problem": "", **facts}]


@pytest.mark.parametrize(
    ("facts", "cause"),
    [
        ({"activity": "locate", "refusal": "gone", "remembered": True}, "selector_drift"),
        ({"activity": "locate", "came_late": True}, "timing_instability"),
        ({"activity": "locate", "bad_responses": answered(503)}, "env_fault"),
        ({"activity": "locate", "refusal": "other_page", "alerts": ["Wrong password"]}, "data_issue"),
        (
            {"activity": "locate", "message": 'Unexpected token while parsing css selector "a["'},
            "test_defect",
        ),
        ({"activity": "open", "message": "Page.goto: net::ERR_CONNECTION_REFUSED"}, "env_fault"),
        ({"activity": "act", "message": "Timeout\n - <div> intercepts pointer events"}, "timing_instability"),
        ({"activity": "assert", "bad_responses": answered(0, is_own=False)}, "assertion_mismatch"),
        ({"activity": "assert", "bad_responses": answered(401, is_of_this_page=False)}, "assertion_mismatch"),
        ({"activity": "locate", "refusal": "other_page", "asks_for_password": True}, "data_issue"),
        ({"activity": "assert"}, "assertion_mismatch"),
        ({"activity": "assert", "passed_on_retry": True}, "timing_instability"),
        ({"activity": "assert", "bad_responses": answered(409)}, "data_issue"),
        ({"activity": "code", "error_type": "NameError", "bad_responses": answered(503)}, "test_defect"),
    ],
)
def test_the_facts_decide_the_cause(facts, cause):
    assert classify(Failure(**facts)).cause == cause


def test_an_error_message_that_the_assertion_is_about_is_no_fault_of_the_data():
    message = "Locator expected to have text 'Enter a name'\nActual value: Name is required"
    failure = Failure(activity="assert", message=message, alerts=["Name is required"])
    assert classify(failure).cause == "assertion_mismatch"


def test_the_words_of_a_failed_assertion_are_not_taken_for_the_browser_s():
    failure = Failure(
        activity="assert", error_type="AssertionError", message="'The shop has been closed' != ''"
    )
    assert classify(failure).cause == "assertion_mismatch"


def test_the_page_s_snapshot_is_kept_out_of_the_evidence():
    message = 'Locator expected to be visible\n\nAria snapshot:\n- textbox "Password": hunter2'
    assert (
        classify(Failure(activity="assert", message=message)).evidence.log == "Locator expected to be visible"
    )


def test_a_flaky_failure_names_the_request_that_failed():
    cause = classify(Failure(activity="assert", passed_on_retry=True, bad_responses=answered(500)))

    assert cause.cause == "timing_instability"
    assert "POST http://shop.test/order: 500" in cause.notes
