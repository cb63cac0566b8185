"""Stage 12: run the approved tests, shard by shard."""

from typing import TYPE_CHECKING

from qagpt.documents.kinds import Kind
from qagpt.execution.continuing import continued, next_tests
from qagpt.execution.inventory import variables_named
from qagpt.execution.job import Job, may_use_browser
from qagpt.execution.shards import may_be_misjudged, shard
from qagpt.stages.joining import locators_of, replaceable
from qagpt.stages.neighbours import Neighbours
from qagpt.stages.runner_client import new_job, run_remotely
from qagpt.stages.tested import OTHERS, OTHERS_AFTER_HEAL, approved_code
from qagpt.stages.work import Work
from qagpt.state import RunState

if TYPE_CHECKING:
    from qagpt.stages.suite_shards import SuiteShards

HEALER = "healer"


def plan(work: Work) -> RunState:
    state = work.state
    if state.shares_heal and work.versions[Kind.CODE, state.approved[Kind.CODE]].author == HEALER:
        # This ticket's results stand, and their shards are not run again.
        own = [number for number in state.shards if number < OTHERS]
        return state.but(shards=own + _others(work, OTHERS_AFTER_HEAL), mending=None, shares_heal=False)
    if work.request.suite:
        count = suite_of(work).count
    else:
        count = len(shard(approved_code(work), _collect(work) if work.request.execute else {}))
    shards = [*range(count), *_others(work, OTHERS)] if work.request.execute else []
    return state.but(shards=shards, test_runs=state.test_runs + 1, mending=None, attempt=0, shares_heal=False)


def _collect(work: Work) -> dict[str, tuple[int, bool]]:
    """Asks pytest for the tests' rows and fixtures, where reading the code may not do."""
    if not may_be_misjudged(approved_code(work)) or not may_use_browser(job := _job(work)):
        return {}
    stored = work.objects.collected(work.state.test_runs + 1)
    if stored.find() is None:
        stored.put(run_remotely(work, job.model_copy(update={"collect_only": True, "workers": 1})))
    return stored.get().collected


def run_shard(work: Work, number: int, jobs_done: int = 0) -> int:
    """Runs the shard's next job. Returns the number of its jobs that are done, or 0 once it needs no more."""
    stored = work.objects.shard_result(work.state.test_runs, number)
    so_far = stored.find()
    if so_far is None or (so_far.jobs == jobs_done and so_far.unfinished):
        job = _job(work, number)
        if so_far:
            job.node_ids = next_tests(so_far)
        elif not job.suite and number < OTHERS:
            collected = work.objects.collected(work.state.test_runs).find()
            job.share = (0, 1) if work.run.rerun_of else work.request.share
            job.node_ids = shard(job.files, collected.collected if collected else {})[number]
        so_far = continued(so_far, job, run_remotely(work, job))
        stored.put(so_far)
    return so_far.jobs if so_far.unfinished else 0


def _others(work: Work, first: int) -> list[int]:
    count = 0 if work.request.suite else len(Neighbours.of(work, approved_code(work)).shards)
    return list(range(first, first + count))


def suite_of(work: Work) -> "SuiteShards":
    """Few runs are suites, and their notation is slow to import."""
    from qagpt.stages.suite_shards import SuiteShards

    return SuiteShards(work)


def _job(work: Work, number: int = 0) -> Job:
    services, request = work.services, work.request
    if request.suite:
        job = suite_of(work).job(number)
    else:
        code = approved_code(work)
        job = new_job(work, variables_named(code))
        job.files, job.replaces, job.pictures = code, replaceable(work, code), True
    job.prove, job.workers, job.memory = request.prove, request.workers, locators_of(work)
    if number >= OTHERS:
        _turn_to_others(job, work, number % OTHERS)
    job.cancelled_url = services.bucket.presigned("get_object", work.objects.cancelled.key)
    if request.source_key:
        job.source_url = services.bucket.presigned("get_object", request.source_key)
    return job


def _turn_to_others(job: Job, work: Work, number: int) -> None:
    """Their files are the repository's, and were proven when they were written."""
    neighbours, home = Neighbours.of(work, job.files), work.knowledge.home
    job.variables |= new_job(work, variables_named((home.shared if home else {}) | neighbours.code)).variables
    job.node_ids = neighbours.shards[number]
    job.prove, job.pictures = False, False
    job.memory = neighbours.locators(job.node_ids)
