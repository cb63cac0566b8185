"""The files that a finished run hands over, and what a rejected patch means for their results."""

from collections.abc import Callable

from qagpt.documents.examples import literals_in
from qagpt.documents.kinds import Files, Kind
from qagpt.documents.trace import TraceRow, trace
from qagpt.execution.junit import render_junit
from qagpt.execution.patches import heal_patch, shown_patch
from qagpt.execution.requirements import requirements_txt
from qagpt.results import CaseResult, Heal, Report, RootCause, Step, run_verdict
from qagpt.stages.mending import has_defect, surviving_faults
from qagpt.stages.tested import healed_files, shard_results
from qagpt.stages.work import Work
from qagpt.state import RunState
from qagpt.store.objects import Outputs, RunObjects
from qagpt.store.records import QUESTIONS, Outcome

# Keeps the configuration of whatever project surrounds the output folder away from these tests.
PYTEST_INI = "[pytest]\ntestpaths = tests\n"
FEEDBACK_CHARS = 1000


def report(work: Work, render_page: Callable[[Report, list[TraceRow], str], str]) -> RunState:
    result = work.objects.report.get()
    result.cost_usd = work.run.usage.cost_usd
    heals_stand = _apply_rejections(result, work)
    work.objects.report.put(result)
    shards = shard_results(work)
    generated = {path: text for shard in shards for path, text in shard.generated.items()}
    tested = generated or work.files(Kind.CODE, work.state.tested_version)
    healed = healed_files(work) if heals_stand else {}
    before = tested | {path: text for shard in shards for path, text in shard.repository_files.items()}
    secrets = [secret for shard in shards for secret in shard.literal_secrets]
    after = before | healed
    outputs: Files = {
        **(tested | healed if generated else {}),
        "verdict.report.json": result.model_dump_json(indent=2) + "\n",
        "junit.xml": render_junit(result),
        "report.html": render_page(result, trace(work.approved), shown_patch(before, after, secrets)),
        "requirements.txt": requirements_txt(tested),
    }
    if patch := heal_patch(before, after, secrets):
        outputs["heal.patch"] = patch
    if not (work.request.project.repo or work.request.source_key):
        outputs["pytest.ini"] = PYTEST_INI
    traces = {name: trace for shard in shards for name, trace in shard.traces.items()}
    work.objects.outputs.put(Outputs(files=outputs, traces=traces))
    work.services.runs.update(work.state, verdict=result.verdict, **_review_counts(work))
    return work.state


def _review_counts(work: Work) -> dict[str, int]:
    if work.run.rerun_of:
        return {}
    firsts = (gate.outcome for gate in work.gates if gate.name != QUESTIONS and gate.version == 1)
    first_pass = sum(outcome.decision == "approve" for outcome in firsts if outcome)
    return {"first_pass_approvals": first_pass, "revisions": sum(number > 1 for _, number in work.versions)}


def _apply_rejections(report: Report, work: Work) -> bool:
    """In that run and each rerun of it. Returns whether the report's heals stand. It is safe to repeat."""
    heals_stand = True
    for gate in work.gates:
        outcome = gate.outcome
        if not (outcome and gate.mending and outcome.rewrite == Kind.CODE):
            continue
        if gate.mending == "locators":
            rejected = _heals_in(work.services.objects(gate.run_id), gate.state)
            heals_stand &= rejected.isdisjoint(_heals_in(work.objects, work.state))
            for test in report.tests:
                if heal := next((each for each in test.heals if _choice(each) in rejected), None):
                    _fail(test, heal, outcome)
        else:
            is_meant = has_defect if gate.mending == "defect" else surviving_faults
            for test in filter(is_meant, report.tests):
                test.reason = _rejection(outcome, "a patch to this test")
    report.verdict = run_verdict(report.tests)
    return heals_stand


def _choice(heal: Heal) -> tuple[str, str]:
    return heal.old_locator, heal.new_locator


def _heals_in(objects: RunObjects, state: RunState) -> set[tuple[str, str]]:
    """From the shards' own results, which no rejection changes."""
    shards = (objects.shard_result(state.test_runs, number).get() for number in state.shards)
    return {_choice(heal) for shard in shards for test in shard.tests for heal in test.heals}


def _fail(test: CaseResult, heal: Heal, outcome: Outcome) -> None:
    """As it would have gone without the heal: it stops at the step that lost its element."""
    if test.verdict != "healed":
        return
    step = _step_of(heal, test.steps)
    before = test.steps[: test.steps.index(step)] if step else []
    failed = (step or Step(description=heal.old_locator, outcome="failed")).model_copy(
        update={"outcome": "failed", "locator": heal.old_locator}
    )
    choice = _rejection(outcome, f"the healer's choice of {heal.new_locator}")
    notes = f"{heal.old_locator} no longer finds its element. {choice}"
    test.verdict, test.proof, test.proof_note, test.faults, test.heals = "fail", "not_run", "", [], []
    test.steps, test.steps_passed, test.steps_failed = [*before, failed], len(before), 1
    test.rca = RootCause(cause="selector_drift", confidence=1, notes=notes)
    test.rca.evidence.step = failed.description


def _step_of(heal: Heal, steps: list[Step]) -> Step | None:
    """The first that was healed, or else that names most of what the locator does."""
    names = [value.text for value in literals_in(heal.old_locator)]

    def likeness(step: Step) -> tuple[bool, int]:
        return step.outcome == "healed", sum(name in f"{step.description} {step.locator}" for name in names)

    return max((step for step in steps if any(likeness(step))), key=likeness, default=None)


def _rejection(outcome: Outcome, what: str) -> str:
    return f"{outcome.by} rejected {what} on {outcome.at:%Y-%m-%d}: {outcome.feedback[:FEEDBACK_CHARS]}"
