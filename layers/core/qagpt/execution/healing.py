"""What becomes of the healing plugin's work: the patched files, their proof, and the memory."""

from dataclasses import dataclass, field
from typing import Any

from qagpt.documents.kinds import Files
from qagpt.execution.job import Job
from qagpt.execution.patches import patched_files
from qagpt.execution.records import NOT_REPEATED, Records
from qagpt.execution.session import PytestSession
from qagpt.execution.steps import first_line
from qagpt.execution.workspace import Workspace
from qagpt.files import write_files


@dataclass(frozen=True)
class Patch:
    before: Files = field(default_factory=dict)
    after: Files = field(default_factory=dict)
    edits: list[dict[str, Any]] = field(default_factory=list)


def changed_memory(job: Job, workspace: Workspace) -> Files:
    paths = [path for path in workspace.memory.rglob("*") if path.is_file() and not path.is_symlink()]
    files = {
        path.relative_to(workspace.memory).as_posix(): path.read_bytes().decode(errors="replace")
        for path in paths
    }
    return {name: text for name, text in files.items() if text != job.memory.get(name)}


def patch_and_prove(records: Records, job: Job, workspace: Workspace, session: PytestSession) -> Patch:
    """The patch of the heals that stand. A test whose heal does not stand is marked in `records`."""
    outcomes = records.outcomes
    healed = {name: seen for name, seen in outcomes.items() if seen.passed and seen.reported("qagpt_heal")}
    # A suite's patch is made by compiling it again, so only its proof needs this one.
    if not healed or (job.suite and not job.prove):
        return Patch()
    from qagpt.documents.guard.weakenings import weakenings

    edits = {
        name: [edit for heal in outcome.reported("qagpt_heal") for edit in heal["edits"]]
        for name, outcome in healed.items()
    }
    names = {edit["file"] for own in edits.values() for edit in own}
    files = {name: (workspace.root / name).read_bytes().decode() for name in names if workspace.holds(name)}
    for name, own in edits.items():
        findings = weakenings(files, files | patched_files(files, own))
        records.tests[name].refused_heal = findings[0].message if findings else ""
        records.tests[name].proof, records.tests[name].proof_note = "not_run", NOT_REPEATED

    def standing() -> Patch:
        kept = [edit for name in healed if not records.tests[name].refused_heal for edit in edits[name]]
        after = patched_files(files, kept)
        return Patch({name: files[name] for name in after}, after, kept)

    repeatable = [
        name
        for name, outcome in healed.items()
        if outcome.may_be_repeated(job.prove)
        and not records.tests[name].refused_heal
        and all(heal["edits"] for heal in outcome.reported("qagpt_heal"))
    ]
    if repeatable:
        _repeat_on(standing(), repeatable, records, workspace, session)
    return standing()


def _repeat_on(
    patch: Patch, names: list[str], records: Records, workspace: Workspace, session: PytestSession
) -> None:
    write_files(workspace.root, patch.after)
    again = session.run(names, heal=False)
    write_files(workspace.root, patch.before)
    records.proof_ms += again.proof_ms
    # A test that now fails without the patch too, as on data that it left behind, says nothing of the heal.
    failed = [name for name in names if not again.tests[name].has_passed]
    control = session.run(failed, heal=True) if failed else Records()
    for name in names:
        record, patched = records.tests[name], again.tests[name]
        if patched.outcome and patched.outcome.passed:
            record.proof, record.proof_note, record.faults = patched.proof, patched.proof_note, patched.faults
        elif control.tests[name].has_passed:
            failure = patched.outcome and patched.outcome.failure
            problem = first_line(failure.message) if failure else "it did not run"
            record.refused_heal = f"With the new locator in its source, the test fails: {problem}"
