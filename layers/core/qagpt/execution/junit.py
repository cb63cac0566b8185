"""A report as JUnit XML, for CI systems."""

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from qagpt.case_ids import junit_properties
from qagpt.results import CaseResult, Report

# A flaky test is quarantined: it neither passes nor breaks the build.
TAGS = {
    "fail": "failure",
    "error": "error",
    "flaky": "skipped",
    "not_run": "skipped",
    "not_automated": "skipped",
}
NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def render_junit(*reports: Report) -> str:
    root = Element("testsuites", _totals([test for report in reports for test in report.tests]))
    for report in reports:
        suite = SubElement(root, "testsuite", _totals(report.tests), name=report.req_id)
        _add_properties(suite, verdict=report.verdict, isolation=report.isolation)
        suite.extend(_case(test, report) for test in report.tests)
    indent(root)
    return NOT_XML.sub("\ufffd", f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, "unicode")}\n')


def _totals(tests: list[CaseResult]) -> dict[str, str]:
    tags = ["skipped" if test.lacks_proof else TAGS.get(test.verdict) for test in tests]
    return {
        "tests": str(len(tags)),
        "failures": str(tags.count("failure")),
        "errors": str(tags.count("error")),
        "skipped": str(tags.count("skipped")),
        "time": _seconds(sum(test.duration_ms for test in tests)),
    }


def _case(test: CaseResult, report: Report) -> Element:
    name = test.name.removeprefix(f"{test.ticket} ") if test.ticket else test.name
    module = test.node_id.partition("::")[0].removesuffix(".py").replace("/", ".")
    classname = ".".join(filter(None, [test.ticket or report.key, module])) or report.req_id
    case = Element("testcase", name=name, classname=classname, time=_seconds(test.duration_ms))
    requirements = ", ".join(test.requirements)
    _add_properties(
        case,
        title=test.title,
        requirements=requirements,
        verdict=test.verdict,
        proof=test.proof,
        **junit_properties(report, test),
    )
    if test.lacks_proof:
        message = f"It passed, but is not proven. {test.proof_note}".strip()
        SubElement(case, "skipped", type="unproven", message=message)
    elif tag := TAGS.get(test.verdict):
        cause, message = (test.rca.cause, test.rca.notes) if test.rca else (test.verdict, test.reason)
        SubElement(case, tag, type=cause, message=message).text = test.rca.evidence.log if test.rca else None
    return case


def _add_properties(parent: Element, **values: str) -> None:
    properties = SubElement(parent, "properties")
    properties.extend(Element("property", name=name, value=value) for name, value in values.items() if value)


def _seconds(milliseconds: int) -> str:
    return f"{milliseconds / 1000:.3f}"
