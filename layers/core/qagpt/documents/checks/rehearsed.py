"""What the rehearsal found, said at the gates of the plan and of the code."""

from qagpt.documents.checks.rule import Basis, Findings, Rule
from qagpt.documents.code import Code
from qagpt.documents.plan import Plan

SAYINGS = {
    "contradicted": (
        Rule("expected-to-fail", "warning", "Keep the approved value: the failure is the bug report."),
        "is expected to fail, since the application contradicts it:",
    ),
    "unreachable": (
        Rule("not-reached", "warning", "Check that the application can do what the scenario says."),
        "was not reached in the rehearsal:",
    ),
    "withheld": (
        Rule("not-rehearsed", "warning", "Its later locators are guesses. Check them, or run with --prove."),
        "was rehearsed only in part:",
    ),
}


def check_walks(document: Plan | Code, basis: Basis) -> Findings:
    if isinstance(document, Plan):
        places = {each.case: (document.file, each.line) for each in document.placements}
    else:
        places = {test.tc_id: (test.file, test.line) for test in document.tests}
    for walk in basis.context.rehearsed:
        if walk.outcome in SAYINGS and walk.case in places:
            rule, words = SAYINGS[walk.outcome]
            yield rule.at(*places[walk.case], f"{walk.case} {words} {walk.reason}")
