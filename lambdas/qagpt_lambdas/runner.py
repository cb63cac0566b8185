from contextlib import nullcontext
from typing import Any

from qagpt.execution.cancelling import JobCancelledError
from qagpt.execution.capping import with_traces_that_fit
from qagpt.execution.job import Job, JobResult
from qagpt.execution.runner import run_job
from qagpt.execution.sweeping import has_machine_to_itself, leaving_nothing
from qagpt.rehearsal.walks import Errands


def handler(event: dict[str, Any], _context: object) -> dict[str, Any]:
    """Run one shard of tests, or take snapshots of pages. Its role can reach none of QA-GPT's data."""
    with leaving_nothing() if has_machine_to_itself(__file__) else nullcontext():
        return _answer(event)


def _answer(event: dict[str, Any]) -> dict[str, Any]:
    job = Job.model_validate(event["job"])
    if "errands" in event:
        from qagpt.rehearsal.playing import play_errands

        errands = Errands.model_validate(event["errands"])
        return play_errands(job.target, errands, job.variables).model_dump(mode="json")
    if "snapshot_paths" in event:
        # The zipped runner has no Playwright.
        from qagpt.browser.snapshots import take_snapshots

        return dict(take_snapshots(job.target, event["snapshot_paths"], job.variables))
    try:
        result = with_traces_that_fit(run_job(job))
    except JobCancelledError:
        result = JobResult(tests=[])
    return result.model_dump(mode="json")
