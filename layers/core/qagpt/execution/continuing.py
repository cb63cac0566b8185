"""Work that did not fit a job goes on in another."""

from qagpt.execution.job import Job, JobResult
from qagpt.execution.records import NOT_REPEATED, Record, Records
from qagpt.execution.workers import merged


def unfinished(records: Records, job: Job) -> list[str]:
    """A test that failed keeps its result: one that passed in the next job would hide that it is flaky."""

    def is_unfinished(record: Record) -> bool:
        outcome = record.outcome
        if outcome is None:
            return True
        awaits_proof = outcome.passed and not outcome.retried and not record.refused_heal
        lacks_proof = not record.proof or record.proof_note == NOT_REPEATED
        return awaits_proof and lacks_proof and job.prove is not False and outcome.may_be_repeated(job.prove)

    return [node_id for node_id, record in records.tests.items() if is_unfinished(record)]


def next_tests(so_far: JobResult) -> list[str]:
    return so_far.unfinished[: so_far.next_size]


def continued(so_far: JobResult | None, job: Job, result: JobResult) -> JobResult:
    """A job that finishes none of its tests is followed by one of half the size, down to a single test."""
    taken = next_tests(so_far) if so_far else [test.node_id for test in result.tests]
    left = [node_id for node_id in taken if node_id in result.unfinished and len(taken) > 1]
    size = len(taken) if len(left) < len(taken) else len(taken) // 2
    if so_far is None:
        return result.model_copy(update={"unfinished": left, "next_size": size})
    later = {
        test.node_id: test for test in result.tests if test.node_id in taken and test.verdict != "not_run"
    }
    both = merged(job, [so_far, result])
    summed = {"isolation", "metrics", "heal_rounds", "memory", "traces", "literal_secrets"}
    # A suite's code is generated whole by its first job.
    summed |= set() if job.suite else {"healed_files", "heal_edits", "repository_files"}
    changes = {
        "tests": [later.get(test.node_id, test) for test in so_far.tests],
        "unfinished": [*left, *so_far.unfinished[len(taken) :]],
        "next_size": max(size, 1),
        "jobs": so_far.jobs + 1,
    }
    return so_far.model_copy(update={name: getattr(both, name) for name in summed} | changes)
