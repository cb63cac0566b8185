"""What TestRail and Xray call a test."""

import re

from qagpt.results import CaseResult, Report
from qagpt.ticket import leading_key

# A ticket that was imported from case C123 has the key TESTRAIL-123.
TESTRAIL_KEY = "TESTRAIL"
# Keys that look like Jira's, and are not.
_NOT_JIRA = ("GH", "GL", "REQ", TESTRAIL_KEY)
# The longest summary that a Jira issue can have.
SUMMARY_CHARS = 255


def testrail_case(report: Report, test: CaseResult) -> int | None:
    """From the test's own id, a tag such as @C123 in its title, or its ticket's key."""
    found = (
        re.fullmatch(r"C(\d{1,12})(?:_\d+)?", test.tc_id)
        or re.search(r"(?<!\S)@C(\d{1,12})\b", test.title)
        or re.fullmatch(rf"{TESTRAIL_KEY}-(\d+)", test.ticket or report.req_id)
    )
    return int(found[1]) if found else None


def _xray_test(test: CaseResult) -> str:
    """From a tag such as @SHOP-34 in its title. Xray refuses a whole file over a key that it doesn't have."""
    return next(filter(None, map(leading_key, re.findall(r"(?<!\S)@(\S+)", test.title))), "")


def _jira_key(report: Report) -> str:
    key = leading_key(report.req_id)
    return key if key == report.req_id and key.partition("-")[0] not in _NOT_JIRA else ""


def result_comment(test: CaseResult) -> str:
    why = test.rca.notes if test.rca else test.reason
    return f"QA-GPT: {test.verdict}, proof {test.proof}".replace("_", " ") + (f". {why}" if why else ".")


def junit_properties(report: Report, test: CaseResult) -> dict[str, str]:
    """What trcli reads, and then what Xray reads. An empty value is left out."""
    case_id, key, comment = testrail_case(report, test), _jira_key(report), result_comment(test)
    return {
        # Xray takes this name for an issue's id, so only a test that is TestRail's has it.
        "test_id": f"C{case_id}" if case_id else "",
        "testrail_case_field": key and f"refs:{key}",
        "testrail_result_comment": comment,
        "test_key": _xray_test(test),
        "test_summary": " ".join(test.title.split())[:SUMMARY_CHARS],
        "requirement": key,
        "testrun_comment": comment,
    }
