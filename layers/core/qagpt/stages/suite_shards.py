"""A planned suite, cut into the runner's jobs."""

import math

from qagpt.execution.job import Job, JobResult
from qagpt.notation.suites.plan import Suite
from qagpt.notation.suites.plan_hash import whole_hash
from qagpt.notation.suites.preflight import variables_needed
from qagpt.results import Report
from qagpt.stages.runner_client import new_job
from qagpt.stages.work import Work

CASES_PER_SHARD = 25


class SuiteShards:
    def __init__(self, work: Work) -> None:
        self._work, self._suite = work, Suite.model_validate_json(work.request.suite)
        self.count = math.ceil(len(self._suite.cases) / CASES_PER_SHARD)

    def job(self, number: int) -> Job:
        part = self._suite.sliced(number * CASES_PER_SHARD, (number + 1) * CASES_PER_SHARD)
        job = new_job(self._work, variables_needed(part, self._work.target))
        job.suite = part.model_dump_json()
        return job

    def describe(self, report: Report, results: list[JobResult]) -> None:
        report.suite_meta = self._suite.meta
        report.plan_sha256 = whole_hash(result.plan_sha256 for result in results)
