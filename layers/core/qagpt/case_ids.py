"""What TestRail and Xray call a test."""

import re

from qagpt.results import CaseResult, Report
from qagpt.ticket import leading_key

# A ticket that was imported from case C123 has the key TESTRAIL-123.
TESTRAIL_KEY = "TESTRAIL"
# Keys that look like Jira's, and are not.
_NOT_JIRA = ("GH", "GL", "REQ", TESTRAIL_KEY)


def testrail_case(report: Report, test: CaseResult) -> int | None:
    """From the test's own id, a tag such as @C123 in its title, or its ticket's key."""
    found = (
        re.fullmatch(r"C(\d{1,12})(?:_\d+)?", test.tc_id)
        or re.search(r"(?<!\S)@C(\d{1,12})\b", test.title)
        or re.fullmatch(rf"{TESTRAIL_KEY}-(\d+)", report.req_id)
    )
    return int(found[1]) if found else None


def xray_test(test: CaseResult) -> str:
    """From a tag such as @SHOP-34 in its title. Xray refuses a whole file over a key that it doesn't have."""
    return next(filter(None, map(leading_key, re.findall(r"(?<!\S)@(\S+)", test.title))), "")


def jira_key(report: Report) -> str:
    key = leading_key(report.req_id)
    return key if key == report.req_id and key.partition("-")[0] not in _NOT_JIRA else ""


def result_comment(test: CaseResult) -> str:
    why = test.rca.notes if test.rca else test.reason
    return f"QA-GPT: {test.verdict}, proof {test.proof}".replace("_", " ") + (f". {why}" if why else ".")
