"""Stages 2, 4, 6, 8 and 10: write a document's next version."""

from qagpt.documents.code import is_copied
from qagpt.documents.kinds import PLAN_FILE, Files, Kind
from qagpt.documents.plan import parse_plan
from qagpt.observability import measure
from qagpt.stages.authoring import Meter, authoring
from qagpt.stages.briefing import brief_for_rewriting
from qagpt.stages.work import Work
from qagpt.state import RunState
from qagpt.store.documents import digest
from qagpt.store.objects import FileSet
from qagpt.store.records import AuditEntry


def write(kind: Kind, work: Work) -> RunState:
    meter = Meter(work, work.state.next_version(kind))
    with authoring(meter) as author:
        files = author.write(kind, brief_for_rewriting(work, kind))
    return _store(kind, work, files, meter)


def write_code(work: Work) -> RunState:
    """One file for each invocation, so that none outlasts a Lambda."""
    state, number = work.state, work.state.next_version(Kind.CODE)
    paths = [path for path in _planned(work) if not is_copied(path)]
    done = state.files_written
    files = work.objects.unfinished_code(number, done).get().files if done else {}
    meter = Meter(work, number)
    if paths:
        with authoring(meter) as author:
            brief = brief_for_rewriting(work, Kind.CODE)
            files[paths[done]] = author.write_code_file(paths[done], dict(files), brief)
    if len(files) < len(paths):
        work.objects.unfinished_code(number, len(files)).put(FileSet(files=files))
        return state.but(files_written=len(files), files_left=len(paths) - len(files))
    files |= _carried(work, files)
    if state.mending and (refusal := _refusal_of_patch(work, files)):
        entry = AuditEntry(action="patch_refused", by="qagpt", gate=Kind.CODE, note=refusal)
        work.services.runs.record(state.run_id, f"patch#{state.step}", entry)
        return state.but(files_written=0, files_left=0, resume_at="report")
    return _store(Kind.CODE, work, files, meter).but(files_written=0, files_left=0)


def _planned(work: Work) -> list[str]:
    if work.state.mending:
        return list(work.approved[Kind.CODE])
    return list(dict.fromkeys(parse_plan(work.approved[Kind.CODE_PLAN][PLAN_FILE]).new_files))


def _carried(work: Work, files: Files) -> Files:
    """What the tests need beside them, whether or not the plan lists it."""
    if work.state.mending:
        return {path: text for path, text in work.approved[Kind.CODE].items() if is_copied(path)}
    from qagpt.codegen.carried import attached_files, support_files
    from qagpt.codegen.tidy import tidy

    support = tidy(support_files(files, _planned(work)))
    return support | attached_files(support, work.request.ticket.files)


def _refusal_of_patch(work: Work, patched: Files) -> str:
    from qagpt.documents.guard.weakenings import weakenings

    approved = work.approved[Kind.CODE]
    if patched == approved:
        return "The patch changed nothing."
    return " ".join(str(finding) for finding in weakenings(approved, patched)[:5])


def _store(kind: Kind, work: Work, files: Files, meter: Meter) -> RunState:
    services, state = work.services, work.state
    last = work.versions.get((kind, meter.version - 1))
    if last and state.attempt:
        # Only the judge's Choice state leads back here within one count of attempts.
        services.documents.annotate(state.run_id, kind, last.number, result="FAIL")
        measure(services.wiring.environment, {"JudgeLoops": 1}, document=kind)
    services.documents.add(
        state.run_id,
        kind,
        meter.version,
        services.documents.put_content(state.run_id, files),
        author=meter.author_name,
        inputs={earlier: state.approved[earlier] for earlier in kind.earlier},
        usage=meter.usage,
    )
    changed = last is None or last.sha256 != digest(files)
    return state.with_version(kind, meter.version).but(attempt=state.attempt + 1, changed=changed)
