"""Steps, causes, deadlines and proof, on the cases that the first release got wrong."""

import json

import pytest

from tests.conformance.cases import CASES, report_of, served
from tests.support.command import qagpt

SHOP, PROOF = CASES / "shop", CASES / "proof" / "tests"


@pytest.fixture(scope="module")
def url():
    with served() as url:
        yield url


def test_what_was_on_the_page_anyway_is_no_cause(url, tmp_path):
    tests = report_of("suite", SHOP / "causes.csv", "--timeout", "2", url=url, out=tmp_path)["tests"]

    assert [(test["verdict"], test["rca"]["class"]) for test in tests] == [("fail", "assertion_mismatch")] * 5
    assert [test["rca"]["evidence"]["actual"] for test in tests[:4]] == ["Total: 12.50"] * 4
    assert all('the page shows "Total: 12.50"' in test["rca"]["notes"] for test in tests[:4])
    assert "500" in tests[4]["rca"]["notes"]


def test_a_page_that_hangs_ends_its_case_and_the_next_one_runs(url, tmp_path):
    report = report_of("suite", SHOP / "hang.csv", "--timeout", "3", url=url, out=tmp_path)
    hung, following = report["tests"]

    assert (hung["verdict"], hung["rca"]["class"]) == ("fail", "timing_instability")
    assert report["metrics"]["t_exec_ms"] < 60_000
    assert following["verdict"] == "pass"


def test_the_expectation_is_the_failed_step_and_the_last(url, tmp_path):
    [test] = report_of("run", SHOP / "wrong-total.md", "--approve", "all", url=url, out=tmp_path)["tests"]

    assert [(step["description"], step["outcome"]) for step in test["steps"]] == [
        ("/cart | open", "passed"),
        ("Total: 9.50 | expect_text", "failed"),
    ]
    assert (tmp_path / test["traces"][0]).is_file()


def test_no_hollow_test_is_proven_and_every_sound_one_is(url, tmp_path):
    report = report_of("verify", PROOF, "--prove", url=url, out=tmp_path)

    for kind, expected in {"hollow": ["unproven"] * 7, "sound": ["proven"] * 4}.items():
        assert [test["proof"] for test in report["tests"] if f"test_{kind}.py" in test["node_id"]] == expected
    notes = {test["node_id"].rpartition("::")[2]: test["proof_note"] for test in report["tests"]}
    assert "21" in notes["test_loop_never_runs"]
    assert "40" in notes["test_forgot_the_assert"]
    assert report["verdict"] == "incomplete"
    assert (tmp_path / "junit.xml").read_text(encoding="utf-8").count("<skipped") == 7


@pytest.mark.parametrize(("name", "lines"), [("test_hollow.py", {34, 40, 45}), ("test_sound.py", set())])
def test_check_finds_a_comparison_with_itself_a_forgotten_assert_and_a_value_as_message(name, lines):
    findings = json.loads(qagpt("check", name, "--json", cwd=PROOF).stdout)["findings"]

    assert {one["line"] for one in findings if one["severity"] in ("error", "critical")} == lines
