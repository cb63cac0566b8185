"""One job as several that run at once, each with a pytest and a browser of its own."""

from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import zip_longest

from qagpt.execution.inventory import files_with_tests
from qagpt.execution.job import Job, JobResult
from qagpt.execution.progress import Progress
from qagpt.execution.shards import merged_heals
from qagpt.runtime.messages import ROW_SLICE

Run = Callable[[Job, Progress], JobResult]


def run_by_workers(job: Job, progress: Progress, run: Run) -> JobResult:
    parts = _parts(job)
    if len(parts) < 2:
        return run(job, progress)
    with ThreadPoolExecutor(len(parts)) as pool:
        try:
            return merged(job, list(pool.map(lambda part: run(part, progress), parts)))
        except KeyboardInterrupt:
            progress.interrupted.set()
            raise


def _parts(job: Job) -> list[Job]:
    """The tests of a file or a folder are dealt out in turn, and so are those that are named one by one."""
    selected, count = job.node_ids or files_with_tests(job.files), job.workers
    single = [selector for selector in selected if "::" in selector]
    whole = [selector for selector in selected if "::" not in selector]
    shares = (
        [*(f"{one}{ROW_SLICE}{at}/{count}" for one in whole), *single[at::count]] for at in range(count)
    )
    return [job.model_copy(update={"node_ids": share}) for share in shares if share]


def merged(job: Job, results: list[JobResult]) -> JobResult:
    in_turn = (test for tests in zip_longest(*(result.tests for result in results)) for test in tests if test)
    metrics = sum((Counter(result.metrics) for result in results), Counter())
    slowest = max(result.metrics.get("t_exec_ms", 0) for result in results)
    return JobResult(
        # Every worker reports a file that can't be collected.
        tests=list({test.node_id: test for test in in_turn}.values()),
        isolation=results[0].isolation,
        metrics={name: metrics[name] for result in results for name in result.metrics}
        | {"t_exec_ms": slowest},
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
