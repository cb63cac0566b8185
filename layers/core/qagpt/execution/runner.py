"""Stage 12's work: run one job's tests, and say how each did."""

import time
from collections import Counter

from qagpt.errors import InputError
from qagpt.execution.capping import capped
from qagpt.execution.continuing import unfinished
from qagpt.execution.healing import changed_memory, patch_and_prove
from qagpt.execution.inventory import files_with_tests
from qagpt.execution.job import Job, JobResult, may_use_browser
from qagpt.execution.masking import Secrets, with_masked_explanations
from qagpt.execution.patches import literal_secrets
from qagpt.execution.progress import Progress
from qagpt.execution.records import NOT_STARTED, Record, Records
from qagpt.execution.session import PytestSession
from qagpt.execution.shards import sizes_of
from qagpt.execution.traces import attach_traces
from qagpt.execution.verdicts import results_of
from qagpt.execution.workers import run_by_workers
from qagpt.execution.workspace import Workspace, fill, workspace_for
from qagpt.results import CaseResult
from qagpt.runtime.messages import Failure, Outcome

# A fixture gets a token during one test and hands it to later ones, so the first are masked in every result.
SHARED_SECRETS = 50


def run_job(job: Job, progress: Progress | None = None) -> JobResult:
    if job.suite:
        from qagpt.execution.suites import run_suite

        return capped(run_suite(job, progress or Progress(), _run_tests))
    result = run_by_workers(job, progress or Progress(), _run_tests)
    result.tests = list(map(Secrets(job).mask_result, result.tests))
    return capped(result)


def _run_tests(job: Job, progress: Progress) -> JobResult:
    selected = job.node_ids or files_with_tests(job.files)
    if not selected:
        return JobResult(tests=[])
    with workspace_for(job) as workspace:
        try:
            return _run_in(workspace, job, selected, progress)
        except InputError as error:
            failure = Failure("collect", str(error), types=[NOT_STARTED])
            records = Records(uncollected={"": Outcome(failure=failure)})
            return JobResult(tests=results_of(records, selected, job, workspace))


def _run_in(workspace: Workspace, job: Job, selected: list[str], progress: Progress) -> JobResult:
    start = time.monotonic()
    fill(workspace, job)
    session = PytestSession(job, workspace, start + job.time_limit_s, progress)
    records = session.run(selected, heal=may_use_browser(job), share=job.share)
    if job.collect_only:
        return JobResult(tests=[], collected=sizes_of(records))
    patch = patch_and_prove(records, job, workspace, session)
    elapsed_ms = round((time.monotonic() - start) * 1000)
    counts: Counter[str] = sum(map(Counter, records.reported("qagpt_metrics")), Counter())
    tests, traces = _masked(results_of(records, selected, job, workspace), records, job, workspace)
    return JobResult(
        tests=tests,
        all_shares=records.all_shares,
        traces=traces,
        unfinished=unfinished(records, job) if session.is_out_of_time else [],
        literal_secrets=literal_secrets(patch.before, [*Secrets(job).values, *records.secrets]),
        isolation=session.isolation,
        metrics={**counts, "t_exec_ms": elapsed_ms - records.proof_ms, "t_proof_ms": records.proof_ms},
        heal_rounds=max(records.reported("qagpt_heal_rounds"), default=0),
        healed_files=patch.after,
        heal_edits=patch.edits,
        repository_files={name: text for name, text in patch.before.items() if name not in job.files},
        memory=changed_memory(job, workspace),
        reached=records.reported_by_test("qagpt_reached"),
    )


def _masked(
    tests: list[CaseResult], records: Records, job: Job, workspace: Workspace
) -> tuple[list[CaseResult], dict[str, str]]:
    """The results and their traces, without the secrets that came to light as the tests ran."""
    shared = [*Secrets(job).values, *records.secrets[:SHARED_SECRETS]]
    masked: list[CaseResult] = []
    traces: dict[str, str] = {}
    for test in tests:
        record = records.tests.get(test.node_id, Record())
        own = [secret for secret in record.secrets if secret not in shared]
        masked.append(with_masked_explanations(test, own, shared))
        traces |= attach_traces(masked[-1], record, [*own, *shared], workspace)
    return masked, traces
