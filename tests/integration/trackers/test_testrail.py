import json
import os
import subprocess
from datetime import datetime
from xml.etree import ElementTree

import pytest

from examples.applications import environment
from qagpt.errors import TransientError
from qagpt.execution.junit import render_junit
from qagpt.notation.parsed_ticket import parse_ticket
from qagpt.results import CaseResult, Report, RootCause
from qagpt.trackers.read import read_ticket
from qagpt.trackers.testrail.api import cases_of
from tests.support.command import qagpt
from tests.support.rules import brief_for, compiled, errors
from tests.support.trackers.server import TOKEN
from tests.support.trackers.testrail import TestRail

WRONG_TOTAL = RootCause(cause="assertion_mismatch", confidence=1, notes="It is <26>, not 25.")
REPORT = Report(
    req_id="SHOP-12",
    verdict="fail",
    tests=[
        CaseResult(tc_id="C101", title="Pay", verdict="pass", proof="proven"),
        CaseResult(tc_id="TC_2", title="Zoë's total @C102 @SHOP-34", verdict="fail", rca=WRONG_TOTAL),
        CaseResult(tc_id="C103", title="Refund", verdict="flaky", duration_ms=2400),
    ],
)


@pytest.fixture
def rail():
    with TestRail() as server:
        for title in ("Pay", "Total", "Refund"):
            server.add_case(title)
        yield server


def test_the_import_reads_every_page_through_a_429_and_keeps_an_edited_ticket(rail, tmp_path):
    rail.add_case("Gone", is_deleted=1)
    rail.add_case("Name", custom_steps="GET /v1/\r\n", custom_expected='HTTP/1.1 200 OK\r\n\r\n{"a": 1}')
    clicks = [
        {"content": "/ | open", "expected": None},
        {"content": "<p>Pay | click</p>", "expected": "Paid"},
    ]
    rail.add_case("Zoë pays", custom_steps_separated=clicks)
    rail.add_case(
        "Prose", custom_preconds="<p>A &amp; B</p>", custom_steps="1. Ask\n2. Wait", custom_expected="Calm"
    )
    rail.fail(429, {"Retry-After": "0"}, after=1)
    rail.fail(429, {"Retry-After": "0"}, after=2)
    command = ("testrail", "import", "--project-id", 1, "--suite-id", 1, "--out", "tickets")

    done = qagpt(*command, cwd=tmp_path, like_windows=True, **rail.settings)

    assert done.returncode == 0, done.stderr
    assert [call.query["offset"] for call in rail.calls] == ["0", "3", "3", "3", "6"]
    tickets = {path.stem: path.read_text(encoding="utf-8") for path in (tmp_path / "tickets").iterdir()}
    assert sorted(tickets) == [f"TESTRAIL-{number}" for number in (101, 102, 103, 105, 106, 107)]
    assert [read_ticket(text).key for text in tickets.values()] == list(tickets)
    for key, expected in {"TESTRAIL-105": "/v1/", "TESTRAIL-106": "Paid"}.items():
        brief = brief_for(tickets[key])
        documents = compiled(brief)
        assert errors(brief, documents) == []
        assert expected in "".join(text for path, text in documents["code"].items() if "/test_" in path)
    assert "Preconditions: A & B" in tickets["TESTRAIL-107"]
    assert len(parse_ticket(tickets["TESTRAIL-107"], "ticket", set()).criteria) == 1

    (tmp_path / "tickets/TESTRAIL-101.md").write_text("Mine", encoding="utf-8")
    assert "TESTRAIL-101.md" in qagpt(*command, cwd=tmp_path, **rail.settings).stdout
    assert (tmp_path / "tickets/TESTRAIL-101.md").read_text(encoding="utf-8") == "Mine"


def test_a_rate_limit_that_lasts_too_long_is_an_error(rail):
    rail.fail(429, {"Retry-After": "3600"})

    with pytest.raises(TransientError, match="429"):
        cases_of(rail.access, 1)


def test_publishing_gives_each_known_case_its_worst_result(rail, tmp_path):
    more = [
        CaseResult(tc_id="C101_2", verdict="pass", proof="unproven"),
        CaseResult(tc_id="C999", verdict="pass"),
    ]
    report = REPORT.model_copy(update={"tests": REPORT.tests + more})
    (tmp_path / "verdict.report.json").write_text(report.model_dump_json(), encoding="utf-8")

    done = qagpt("testrail", "publish", ".", "--project-id", 1, cwd=tmp_path, **rail.settings)

    assert "no case C999" in done.stdout
    assert rail.runs[0]["url"] in done.stdout
    assert [(each["case_id"], each["status_id"], each["elapsed"]) for each in rail.results] == [
        (101, 4, "1s"),
        (102, 5, "1s"),
        (103, 4, "2s"),
    ]


def test_trcli_takes_our_junit(rail, tmp_path):
    trcli = environment("trcli", "trcli==1.15.*").with_name("trcli")
    (tmp_path / "junit.xml").write_text(render_junit(REPORT), encoding="utf-8")
    site = ["-y", "-h", rail.url, "--project", "Shop", "-u", rail.email, "-k", TOKEN]
    upload = ["parse_junit", "-f", "junit.xml", "--title", "Nightly", "--case-matcher", "property"]

    # With a fresh record of its last look, it doesn't ask the internet for a newer version.
    (tmp_path / ".trcli").mkdir()
    looked = {"last_check": datetime.now().isoformat(), "latest_version": "1.0"}
    (tmp_path / ".trcli/version_cache.json").write_text(json.dumps(looked), encoding="utf-8")
    at_home = os.environ | dict.fromkeys(["HOME", "USERPROFILE"], str(tmp_path))

    done = subprocess.run(
        [trcli, *site, *upload], cwd=tmp_path, env=at_home, capture_output=True, encoding="utf-8"
    )

    assert done.returncode == 0, done.stdout + done.stderr
    assert [(each["case_id"], each["status_id"]) for each in rail.results] == [(101, 1), (102, 5), (103, 4)]
    assert "QA-GPT: pass, proof proven." in rail.results[0]["comment"]
    assert "It is <26>, not 25." in rail.results[1]["comment"]


def test_xray_gets_only_keys_that_are_jiras():
    def properties(report):
        cases = ElementTree.fromstring(render_junit(report)).iter("testcase")
        return [{each.get("name"): each.get("value") for each in case.iter("property")} for case in cases]

    untagged, tagged, _ = properties(REPORT)

    assert (tagged["test_key"], tagged["requirement"]) == ("SHOP-34", "SHOP-12")
    assert (untagged["test_summary"], "test_key" in untagged) == ("Pay", False)
    assert "requirement" not in properties(REPORT.model_copy(update={"req_id": "GH-12"}))[0]
