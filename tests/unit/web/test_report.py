import re
from html import unescape

from qagpt.coverage import covered_by
from qagpt.limits import MB
from qagpt.results import CaseResult, Report, RequirementCoverage, RootCause, Step
from qagpt.web.report import render_report
from tests.support.reports import PATCH, TRACE, case, mixed_report


def read(html):
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", html.partition("<main>")[2])).split())


def test_the_verdict_comes_first_and_failures_before_passes():
    text = read(render_report(mixed_report(), TRACE, PATCH))
    assert text.startswith("Fail Checkout 1 of 3 tests failed. 1 test caught an injected fault")
    assert "1 proven 1 unproven 2 not run" in text
    assert text.index("TC_CART_003") < text.index("TC_CART_001")


def test_the_matrix_leads_from_requirement_to_proof_and_shows_its_gaps():
    text = read(render_report(mixed_report(), TRACE))
    assert (
        "FR-001 The cart MUST show its total . Proven TC_CART_001 The total is shown "
        "test_cart.py::test_total Pass Proven Caught: the total was altered"
    ) in text
    assert "Healed Unproven Survived: the last click was left out" in text
    assert "NFR-001 Paying SHOULD take under 2 s. Not checked No case" in text


def test_without_documents_the_matrix_comes_from_the_tests_with_a_row_for_each_data_row():
    tests = [case(1, "pass", row_id="a"), case(1, "fail", row_id="b")]
    matrix = read(render_report(Report(req_id="R", verdict="fail", tests=tests))).partition("Proof FR-001")[2]
    assert re.findall(r"\[(\w)\] The total is shown test_cart\S+ (\w+)", matrix) == [
        ("b", "Fail"),
        ("a", "Pass"),
    ]


def test_a_root_cause_has_its_evidence_and_a_heal_is_a_diff():
    html = render_report(mixed_report(screenshot="QUJD"), TRACE, PATCH)
    for shown in (
        "Assertion mismatch 90% confident",
        "TypeError: card is undefined",
        "POST /pay 500",
        "The page showed Oops Sent POST /pay",
        'Came back HTTP/1.1 500 Internal Server Error {"error": "no card"}',
        "playwright show-trace traces/declined.zip",
    ):
        assert shown in read(html)
    assert 'src="data:image/jpeg;base64,QUJD"' in html
    assert html.count('data-number="12"><ins>') == html.count("Pay<mark> now</mark>") == 2


def test_a_pass_without_proof_and_an_empty_run_say_what_was_not_checked():
    unproved = Report(req_id="R", verdict="pass", tests=[case(1, "pass")])
    assert "None has been proven able to fail" in read(render_report(unproved))
    assert "nothing was checked" in read(render_report(Report(req_id="R", verdict="incomplete", tests=[])))


def test_every_text_in_a_report_stays_text():
    def poisoned(value, key=""):
        if isinstance(value, dict):
            return {name: poisoned(inner, name) for name, inner in value.items()}
        if isinstance(value, list):
            return [poisoned(inner) for inner in value]
        is_free = isinstance(value, str) and key not in ("verdict", "proof", "outcome", "class")
        return f'{value}"><script>' if is_free else value

    report = mixed_report().model_dump() | {"suite_meta": {"<script>": {"inner": ""}}}
    html = render_report(Report.model_validate(poisoned(report)), TRACE, PATCH.replace("Pay", "<script>"))
    assert "<script" not in html
    assert html.count("&lt;script&gt;") > 30


def test_screenshots_and_steps_of_a_huge_run_do_not_swell_the_report():
    failed = mixed_report(screenshot="A" * 200_000).tests[2]
    steps = [Step(description="Save | click", outcome="passed")] * 10
    passed = [CaseResult(tc_id=f"TC_{number}", verdict="pass", steps=steps) for number in range(600)]
    html = render_report(Report(req_id="R", verdict="fail", tests=[failed] * 50 + passed))
    assert len(html) < 4 * MB
    assert "TC_599" in html
    assert "Its screenshot is in verdict.report.json" in html


def matrix_of(*tests, **fields):
    html = render_report(Report(req_id="R", verdict="fail", tests=tests, **fields))
    return read("<main>" + html.partition("</thead>")[2].partition("</table>")[0])


def result(name, verdict, *requirements, **fields):
    return CaseResult(tc_id=name, verdict=verdict, requirements=requirements, **fields)


def test_it_opens_with_the_date_the_application_and_how_the_requirements_stand():
    report = mixed_report()
    written = [
        RequirementCoverage(id="FR-009", coverage="partial", text="A tip.", gaps=["Nothing checks 5."])
    ]
    tests = [*report.tests, result("TC_9", "pass", "FR-009", proof="proven")]
    known = {"started_at": "2031-02-03T04:05:06Z", "base_url": "https://ann:hush@shop.test/a?token=hush"}
    fields = report.model_dump() | known | {"tests": tests, "requirements": covered_by(tests, written)}

    html = render_report(Report.model_validate(fields))

    opening = read(html).partition("Results")[0]
    assert "Run on 2031-02-03 04:05 UTC Application https://shop.test/a" in opening
    assert "4 requirements 1 proven 1 failed 1 partly checked 1 not checked" in opening
    assert "Partly checked FR-009 A tip. Nothing checks 5." in opening
    assert "hush" not in html


def test_tests_that_share_a_case_id_keep_their_own_results_and_none_is_missing():
    tests = [result("C1", "pass", "R1"), result("C1", "fail", "R2"), result("test_stray", "fail")]
    assert re.sub(" Not run| Checked but not proven| Failed", "", matrix_of(*tests)) == (
        "R1 C1 Pass R2 C1 Fail No requirement test_stray Fail"
    )


def test_a_requirement_whose_case_was_removed_has_one_row():
    assert matrix_of(result("FR-002", "not_automated", "FR-002")) == "FR-002 Not checked No case"


def test_ids_are_in_the_order_of_their_numbers():
    tests = [result("C10", "pass", "R2"), result("C1", "pass", "R10"), result("C2", "pass", "R2")]
    assert re.findall(r"[RC]\d+", matrix_of(*tests)) == ["R2", "C2", "C10", "R10", "C1"]


def test_nested_facts_of_a_suite_are_not_printed_as_python_and_a_quarantine_is_said_once():
    said = "Quarantined: it passed the second time."
    rca = RootCause(cause="timing_instability", confidence=0.8, notes=f"{said} It was slow.")
    meta = {"owner": {"team": "Web", "tags": ["a", "b"], "live": True}}
    tests = [result("C1", "flaky", reason=said, rca=rca)]

    text = read(render_report(Report(req_id="R", verdict="incomplete", tests=tests, suite_meta=meta)))

    assert text.endswith("owner team Web tags a b live true")
    assert text.count(said) == 1
