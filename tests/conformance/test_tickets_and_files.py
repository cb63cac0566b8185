"""Tickets, exports and documents that once gave a wrong result."""

import json

import pytest

from tests.conformance.cases import CASES, report_of, served
from tests.support.command import qagpt


@pytest.fixture(scope="module")
def shop():
    with served() as url:
        yield url


@pytest.fixture
def run(shop, tmp_path):
    return lambda ticket, *options: report_of(
        "run", CASES / ticket, "--approve", "all", *options, url=shop, out=tmp_path
    )


def verdicts(report):
    return [test["verdict"] for test in report["tests"]]


def test_files_reach_a_request_and_a_page(run):
    report = run("shop/files.md")
    assert [(test["verdict"], test["proof"]) for test in report["tests"]] == [("pass", "proven")] * 2


def test_words_that_no_test_checks_leave_a_requirement_partly_checked(run):
    report = run("shop/partly-checked.md", "--no-prove")
    assert report["verdict"] == "pass"
    version, profile = report["requirements"]
    assert (version["coverage"], profile["coverage"]) == ("partial", "partial")
    assert "9.9" in version["gaps"][0]
    assert "email" in profile["gaps"][0]


def test_long_decimals_are_compared_to_their_last_digit(run):
    balance, total = (test["rca"]["notes"] for test in run("long-decimals/ticket.md")["tests"])
    assert "is 1.000000000000000001, not 1.000000000000000009" in balance
    assert "is 12345678901234567.89, not 12345678901234567.11" in total


def test_a_long_decimal_is_sent_whole(run):
    assert verdicts(run("long-decimals/request.md", "--no-prove")) == ["pass"]


def test_jiras_field_of_criteria_is_read(run):
    report = run("jira-criteria-field/issue.json", "--no-prove")
    [failure] = [test["rca"]["notes"] for test in report["tests"] if test["verdict"] == "fail"]
    assert (report["verdict"], "has no field 'version'" in failure) == ("fail", True)


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("blank-id.csv", {"V-1": "pass", "V-2": "pass"}),
        ("export-headers.csv", {"C1": "pass"}),
        ("repeated-id.csv", {"V-1": "pass", "V-2": "fail"}),
    ],
)
def test_rows_that_are_steps_of_one_case_run_as_one(tmp_path, file, expected):
    folder = CASES / "one-step-per-row"
    with served(folder) as url:
        report = report_of("suite", folder / file, "--timeout", "3", url=url, out=tmp_path)
    assert {test["tc_id"]: test["verdict"] for test in report["tests"]} == expected


def checked(folder, *arguments):
    done = qagpt("check", *arguments, "--json", cwd=CASES / folder)
    return done.returncode, json.loads(done.stdout)["findings"]


def test_a_split_openapi_document_is_as_good_as_its_bundle():
    split, bundled = (
        checked("split-openapi", "tests", "--openapi", name) for name in ("openapi.yaml", "bundled.yaml")
    )
    [error] = [finding for finding in split[1] if finding["severity"] == "error"]
    assert (split[0], error["rule"], "DELETE /parcels" in error["message"]) == (1, "unknown-operation", True)
    assert split == bundled


def test_an_address_in_angle_brackets_is_no_placeholder():
    code, findings = checked("angle-brackets-in-outline", "markup.feature")
    assert (code, [finding for finding in findings if finding["severity"] == "error"]) == (0, [])
