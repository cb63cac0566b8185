"""One report for several tickets."""

from dataclasses import replace

from qagpt.execution.junit import render_junit
from qagpt.results import CaseResult, Report, RootCause, run_verdict, summed
from qagpt.web.report import render_report
from qagpt_cli.baseline import EMPTY_SHARD
from qagpt_cli.exit_codes import ExitCode
from qagpt_cli.outcome import PAGE_FILE, REPORT_FILE, exit_code, print_outcome
from qagpt_cli.pipeline.ending import Ending, write_summary
from qagpt_cli.pipeline.folder import OutputFolder
from qagpt_cli.pipeline.session import Options
from qagpt_cli.summary import SUMMARY_FILE, render_summary

GRAVEST_FIRST = (ExitCode.PIPELINE_FAILED, ExitCode.BAD_INPUT, ExitCode.NOT_PASSED, ExitCode.WAITING)


def announce_all(endings: list[Ending], folder: OutputFolder, options: Options) -> ExitCode:
    reports = [_of_ticket(ending) for ending in endings]
    report = _joined(reports, endings)
    finished = [one for one, ending in zip(reports, endings, strict=True) if ending.report]
    unfinished = [one.tests[0] for one, ending in zip(reports, endings, strict=True) if not ending.report]
    tests = [test for one in finished for test in one.tests]
    keys = [ending.outcome.key for ending in endings if ending.report]
    compared = options.baseline.compare(tests, whole=keys)
    shown = replace(compared, new=[*unfinished, *compared.new]) if endings else EMPTY_SHARD
    folder.write(
        {
            REPORT_FILE: report.model_dump_json(indent=2) + "\n",
            "junit.xml": render_junit(*reports),
            PAGE_FILE: render_report(report),
            SUMMARY_FILE: render_summary(report, shown),
        }
    )
    for ending, one in zip(endings, reports, strict=True):
        if ending.run:
            own = OutputFolder(folder.path / ending.outcome.folder)
            write_summary(ending, own, compared.about(one.tests))
    print_outcome(report, folder.path, options.as_json, shown)
    codes = {ending.fault for ending in endings}
    codes |= {exit_code(tests, compared)} if finished else set()
    return next((code for code in GRAVEST_FIRST if code in codes), ExitCode.PASSED)


def _of_ticket(ending: Ending) -> Report:
    """Every ticket numbers its requirements from one, so each is named with its ticket's key."""
    key, place = ending.outcome.key, ending.outcome.folder
    report = (ending.report or _stand_in(ending)).model_copy(deep=True)
    for requirement in report.requirements:
        requirement.id = f"{key}/{requirement.id}"
    for test in report.tests:
        test.ticket = key
        test.requirements = [f"{key}/{name}" for name in test.requirements]
        test.traces = [f"{place}/{name}" for name in test.traces]
    return report


def _stand_in(ending: Ending) -> Report:
    """A ticket without a verdict counts as one test, so that no reader of the results can miss it."""
    outcome = ending.outcome
    test = CaseResult(tc_id="ticket", title=outcome.title, verdict="not_run", reason=outcome.problem)
    if ending.fault in (ExitCode.BAD_INPUT, ExitCode.PIPELINE_FAILED):
        test.verdict = "error"
        test.rca = RootCause(
            cause="test_defect" if ending.fault == ExitCode.BAD_INPUT else "env_fault",
            confidence=1,
            notes=outcome.problem,
        )
    return Report(req_id=outcome.key, verdict=run_verdict([test]), tests=[test])


def _joined(reports: list[Report], endings: list[Ending]) -> Report:
    tests = [test for report in reports for test in report.tests]
    costs = [report.cost_usd for report in reports]
    return Report(
        req_id="tickets",
        title=f"{len(reports)} ticket{'s' * (len(reports) != 1)}",
        verdict=run_verdict(tests),
        started_at=min((report.started_at for report in reports if report.started_at), default=None),
        base_url=_shared([report.base_url for report in reports]),
        heal_rounds=max((report.heal_rounds for report in reports), default=0),
        cost_usd=None if None in costs else sum(filter(None, costs)),
        isolation=_shared([report.isolation for report in reports]),
        requirements=[requirement for report in reports for requirement in report.requirements],
        tickets=[ending.outcome for ending in endings],
        tests=tests,
        metrics=summed(report.metrics for report in reports),
    )


def _shared(values: list[str]) -> str:
    distinct = set(filter(None, values))
    return distinct.pop() if len(distinct) == 1 else ""
