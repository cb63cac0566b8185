"""Several tickets in one command and one report. One is written while another's tests run."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from threading import Event, Semaphore

from qagpt.errors import QaGptError
from qagpt.execution.junit import render_junit
from qagpt.observability import logger
from qagpt.results import CaseResult, Report, RootCause, run_verdict, summed
from qagpt.settings import Settings
from qagpt.web.report import render_report
from qagpt_cli.baseline import EMPTY_SHARD
from qagpt_cli.exit_codes import ExitCode
from qagpt_cli.local.runtime import Runtime
from qagpt_cli.outcome import PAGE_FILE, REPORT_FILE, exit_code, print_outcome
from qagpt_cli.pipeline.ending import Ending, advice, ending_of, write_summary
from qagpt_cli.pipeline.folder import OutputFolder
from qagpt_cli.pipeline.follow import Follower
from qagpt_cli.pipeline.inputs import ReadInputs
from qagpt_cli.pipeline.session import Options, runtime_for, take_through
from qagpt_cli.pipeline.tickets import GivenTicket
from qagpt_cli.summary import SUMMARY_FILE, render_summary
from qagpt_cli.terminal import say

# How many tickets are being written, beside those whose tests are running.
AHEAD = 3
GRAVEST_FIRST = (ExitCode.PIPELINE_FAILED, ExitCode.BAD_INPUT, ExitCode.NOT_PASSED, ExitCode.WAITING)


def run_several(
    tickets: list[GivenTicket],
    read_inputs: ReadInputs,
    settings: Settings,
    options: Options,
    *,
    workers: int,
    in_turn: bool = False,
) -> ExitCode:
    """With `in_turn`, a ticket's inputs are read only once the ticket before it has ended."""
    folder, (first, step) = OutputFolder(options.out), options.share
    if options.revise:
        folder.take_over_all(OutputFolder(options.revise))
    with (
        runtime_for(folder, settings) as runtime,
        ThreadPoolExecutor(1 if in_turn else workers + AHEAD) as pool,
    ):
        # Tests of two tickets could disturb each other in the application, unless the user says otherwise.
        runtime.functions.reserved["runner"] = Semaphore(workers)
        stopped = Event()
        take = partial(_take, runtime, read_inputs, options, stopped)
        try:
            endings = list(pool.map(take, tickets[first::step]))
        finally:
            stopped.set()
        return _announce_all(endings, folder, options)


def _take(
    runtime: Runtime, read_inputs: ReadInputs, options: Options, stopped: Event, given: GivenTicket
) -> Ending:
    folder, revise = OutputFolder(options.out / given.folder_name), options.revise
    try:
        inputs = read_inputs(given)
        folder.join_parent(OutputFolder(revise / given.folder_name) if revise else None)
        follower = Follower(runtime, options.approve, given.key, stopped)
        run = take_through(runtime, inputs, folder, follower, revising=revise is not None)
        ending = ending_of(runtime, run, given.key, given.folder_name)
    except (QaGptError, OSError) as error:
        ending = Ending.without_run(given, error)
    except Exception as error:
        logger.exception("Ticket failed", ticket=given.key)
        ending = Ending.without_run(given, QaGptError(f"Unexpected {error!r}. The log has its traceback."))
    lines = [ending.outcome.verdict or ending.outcome.problem, *advice(runtime, ending, folder)]
    say("\n".join(lines), given.key)
    return ending


def _announce_all(endings: list[Ending], folder: OutputFolder, options: Options) -> ExitCode:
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
