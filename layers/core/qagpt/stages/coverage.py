"""What was not checked is reported as not checked."""

from collections import defaultdict

from qagpt.coverage import covered_by
from qagpt.documents.coverage import coverage_of
from qagpt.documents.kinds import Kind
from qagpt.documents.parsing import Documents
from qagpt.documents.trace import TraceRow, trace
from qagpt.execution.job import JobResult
from qagpt.results import CaseResult, RequirementCoverage
from qagpt.stages.briefing import edits_of
from qagpt.stages.work import Work


def with_untested(tests: list[CaseResult], work: Work) -> list[CaseResult]:
    """The results, each with its case's requirements, and one more for each case or requirement with none."""
    by_case = defaultdict(list)
    for test in tests:
        by_case[test.tc_id].append(test)
    missing = []
    for row in trace(work.approved):
        name = row.case or row.requirement
        if name and not by_case[name]:
            by_case[name].append(_without_result(name, row, work.request.execute))
            missing += by_case[name]
        for result in by_case[name] if row.requirement else ():
            result.requirements = list(dict.fromkeys([*result.requirements, row.requirement]))
    return [*tests, *missing]


def without_other_shares(tests: list[CaseResult], results: list[JobResult]) -> list[CaseResult]:
    """A test that another machine runs is not missing."""
    own = {test.node_id.partition("[")[0] for result in results for test in result.tests}
    others = {node_id.partition("[")[0] for result in results for node_id in result.all_shares} - own
    return [test for test in tests if test.node_id not in others]


def requirements_of(tests: list[CaseResult], work: Work) -> list[RequirementCoverage]:
    """Each has a result by now, unless its tests are all in other shares."""
    named = {name for test in tests for name in test.requirements}
    written = as_written(work, Documents(work.approved))
    return covered_by(tests, [each for each in written if each.id in named or work.request.share[1] == 1])


def as_written(work: Work, documents: Documents) -> list[RequirementCoverage]:
    """A model may leave out a sentence of the ticket. A spec that a person has edited has the last word."""
    context = work.check_context(Kind.SPEC)
    has_last_word = context.examples_only or any(edits_of(work, Kind.SPEC))
    return coverage_of(documents, context.examples_only, "" if has_last_word else context.ticket)


def _without_result(name: str, row: TraceRow, executed: bool) -> CaseResult:
    title = row.title or row.text
    if row.tests:
        reason = (
            "pytest reported no result for it." if executed else "The run was told not to execute its tests."
        )
        return CaseResult(tc_id=name, title=title, node_id=row.tests[0], verdict="not_run", reason=reason)
    reason = "No test was written for this case." if row.case else "No case covers this requirement."
    return CaseResult(tc_id=name, title=title, verdict="not_automated", reason=reason)
