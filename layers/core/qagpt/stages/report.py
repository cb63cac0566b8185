"""The files that a finished run hands over, beside its documents."""

from collections.abc import Callable

from qagpt.documents.kinds import Files, Kind
from qagpt.documents.trace import TraceRow, trace
from qagpt.execution.junit import render_junit
from qagpt.execution.patches import heal_patch, shown_patch
from qagpt.execution.requirements import requirements_txt
from qagpt.results import Report
from qagpt.stages.rejected_patches import apply_rejections
from qagpt.stages.tested import healed_files, shard_results
from qagpt.stages.work import Work
from qagpt.state import RunState
from qagpt.store.objects import Outputs
from qagpt.store.records import QUESTIONS

# Keeps the configuration of whatever project surrounds the output folder away from these tests.
PYTEST_INI = "[pytest]\ntestpaths = tests\n"


def report(work: Work, render_page: Callable[[Report, list[TraceRow], str], str]) -> RunState:
    result = work.objects.report.get()
    result.cost_usd = work.run.usage.cost_usd
    heals_stand = apply_rejections(result, work)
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
