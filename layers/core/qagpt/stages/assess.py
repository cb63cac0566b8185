"""The end of stage 12: the shards' results become a report, and say what needs mending."""

from qagpt.documents.kinds import Kind
from qagpt.execution.job import JobResult
from qagpt.results import CaseResult, Report, run_verdict, summed
from qagpt.stages.coverage import requirements_of, with_untested, without_other_shares
from qagpt.stages.execute import suite_of
from qagpt.stages.mending import needs_repair, surviving_faults
from qagpt.stages.neighbours import Neighbours
from qagpt.stages.tested import OTHERS, OTHERS_AFTER_HEAL, approved_code, shard_results
from qagpt.stages.work import Work
from qagpt.state import RunState
from qagpt.store.objects import FileSet


def assess(work: Work) -> RunState:
    state, results = work.state, shard_results(work)
    tests = [test for result in results for test in result.tests]
    own = tests if work.request.suite else without_other_shares(with_untested(tests, work), results)
    everything = own + _results_of_others(work)
    report = Report(
        req_id=work.run.req_id,
        key="" if work.request.suite else work.request.ticket.key,
        title=work.run.title,
        verdict=run_verdict(everything),
        started_at=work.run.created_at,
        base_url=work.target.base_url or work.target.api_url,
        heal_rounds=state.heal_rounds + max((result.heal_rounds for result in results), default=0),
        isolation=next((result.isolation for result in results), ""),
        requirements=requirements_of(own, work),
        tests=everything,
        metrics=summed(result.metrics for result in results),
    )
    if work.request.suite:
        suite_of(work).describe(report, results)
    work.objects.report.put(report)
    _remember_locators(work, results)
    if any(number >= OTHERS_AFTER_HEAL for number in state.shards):
        return state.but(defects=False, healed=False, survivors=False)
    has_gates = not (work.request.suite or work.run.rerun_of)
    has_model = has_gates and work.services.settings.has_model
    return state.but(
        defects=has_model and any(needs_repair(test, work) for test in tests),
        healed=has_gates
        and any(result.healed_files.keys() - result.repository_files.keys() for result in results),
        survivors=has_model and any(map(surviving_faults, tests)),
        tested_version=state.approved.get(Kind.CODE, 0),
    )


def _results_of_others(work: Work) -> list[CaseResult]:
    numbers = [number for number in work.state.shards if number >= OTHERS]
    results = (work.objects.shard_result(work.state.test_runs, number).get() for number in numbers)
    tests = [test for result in results for test in result.tests]
    return Neighbours.of(work, approved_code(work)).named(tests) if tests else []


def _remember_locators(work: Work, results: list[JobResult]) -> None:
    if changed := {name: text for result in results for name, text in result.memory.items()}:
        memory = work.team.memory(work.run.req_id)
        memory.put(FileSet(files=(memory.find() or FileSet()).files | changed))
