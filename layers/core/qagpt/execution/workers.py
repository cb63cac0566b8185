"""One job as several that run at once, each with a pytest and a browser of its own."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from qagpt.execution.job import Job, JobResult
from qagpt.execution.progress import Progress
from qagpt.execution.shards import merged_heals
from qagpt.results import summed

Run = Callable[[Job, Progress], JobResult]


def run_by_workers(job: Job, progress: Progress, run: Run) -> JobResult:
    if job.workers < 2:
        return run(job, progress)
    # Each worker takes a share of the job's own share.
    first, step = job.share
    shares = ((first + step * worker, step * job.workers) for worker in range(job.workers))
    parts = [job.model_copy(update={"share": share}) for share in shares]
    with ThreadPoolExecutor(len(parts)) as pool:
        try:
            return merged(job, list(pool.map(lambda part: run(part, progress), parts)))
        except KeyboardInterrupt:
            progress.interrupted.set()
            raise


def merged(job: Job, results: list[JobResult]) -> JobResult:
    places = {node_id: place for result in results for place, node_id in enumerate(result.all_shares)}
    # Every worker reports a file that can't be collected.
    tests = {test.node_id: test for result in results for test in result.tests}
    slowest = max(result.metrics.get("t_exec_ms", 0) for result in results)
    return JobResult(
        tests=sorted(tests.values(), key=lambda test: places.get(test.node_id, len(places))),
        all_shares=list(places),
        isolation=results[0].isolation,
        metrics=summed(result.metrics for result in results) | {"t_exec_ms": slowest},
        heal_rounds=max(result.heal_rounds for result in results),
        healed_files=merged_heals(job.files, results),
        heal_edits=[edit for result in results for edit in result.heal_edits],
        repository_files={name: text for result in results for name, text in result.repository_files.items()},
        memory={name: text for result in results for name, text in result.memory.items()},
        traces={name: trace for result in results for name, trace in result.traces.items()},
        unfinished=[node_id for result in results for node_id in result.unfinished],
        literal_secrets=[secret for result in results for secret in result.literal_secrets],
        reached={node_id: steps for result in results for node_id, steps in result.reached.items()},
    )
