from typing import Any

from qagpt.execution.capping import with_traces_that_fit
from qagpt.execution.job import Job
from qagpt.execution.runner import run_job


def handler(event: dict[str, Any], _context: object) -> dict[str, Any]:
    """Run one shard of tests, or take snapshots of pages. Its role can reach none of QA-GPT's data."""
    job = Job.model_validate(event["job"])
    if "snapshot_paths" in event:
        # The zipped runner has no Playwright.
        from qagpt.browser.snapshots import take_snapshots

        return dict(take_snapshots(job.target, event["snapshot_paths"], job.variables))
    return with_traces_that_fit(run_job(job)).model_dump(mode="json")
