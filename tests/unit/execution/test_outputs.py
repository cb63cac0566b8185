import json
from xml.etree import ElementTree

from qagpt.execution.capping import capped
from qagpt.execution.inventory import variables_named
from qagpt.execution.job import JobResult
from qagpt.execution.junit import render_junit
from qagpt.execution.requirements import requirements_txt
from qagpt.limits import MB
from qagpt.results import CaseResult, Evidence, Report, RootCause


def failed(notes="", **evidence):
    rca = RootCause(cause="assertion_mismatch", confidence=0.9, notes=notes, evidence=Evidence(**evidence))
    return CaseResult(tc_id="TC_A_001", row_id="big", verdict="fail", rca=rca)


def test_junit_counts_only_passes_as_passes_and_keeps_any_text_as_text():
    others = [
        CaseResult(tc_id="TC_A_002", verdict=verdict) for verdict in ("pass", "flaky", "not_run", "error")
    ]
    report = Report(req_id="R", verdict="fail", tests=[failed('<b a="&">', log="bell\x07 ]]>"), *others])
    root = ElementTree.fromstring(render_junit(report).encode())
    assert [root.get(name) for name in ("tests", "failures", "errors", "skipped")] == ["5", "1", "1", "2"]
    failure = root.find(".//testcase[@name='TC_A_001[big]']/failure")
    assert (failure.get("message"), failure.text) == ('<b a="&">', "bell\ufffd ]]>")


def test_a_large_result_loses_its_last_screenshots_and_no_verdict():
    result = capped(
        JobResult(tests=[failed(log="é" * 100, screenshot_jpeg_base64="x" * MB) for _ in range(8)])
    )
    assert len(json.dumps(result.model_dump())) < 5 * MB
    assert [bool(test.rca.evidence.screenshot_jpeg_base64) for test in result.tests] == [True] * 4 + [
        False
    ] * 4
    assert all(test.rca.evidence.log for test in result.tests)


def test_requirements_list_known_libraries_and_never_the_teams_own_modules():
    source = "import httpx, json\nfrom billing import charge\ndef test_a(page): pass"
    names = [line.partition(">")[0] for line in requirements_txt({"tests/test_a.py": source}).splitlines()]
    assert sorted(names) == ["httpx", "playwright", "pytest", "pytest-base-url", "pytest-playwright"]
    assert all("<" in line for line in requirements_txt({"tests/test_a.py": source}).splitlines())


def test_variables_are_named_without_their_prefix():
    files = {"a.py": 'os.environ["QAGPT_VAR_API_KEY"], os.environ["QAGPT_BASE_URL"]'}
    assert variables_named(files) == {"API_KEY"}
