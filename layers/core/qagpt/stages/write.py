"""Stages 2, 4, 6, 8 and 10: write a document's next version."""

from qagpt.acceptance.memory import Home
from qagpt.documents.code import SEALED, is_copied
from qagpt.documents.kinds import PLAN_FILE, Files, Kind
from qagpt.documents.plan import parse_plan
from qagpt.observability import measure
from qagpt.stages.authoring import RULES, Meter, authoring
from qagpt.stages.briefing import brief_for_rewriting
from qagpt.stages.work import Work
from qagpt.state import RunState
from qagpt.store.documents import digest
from qagpt.store.objects import FileSet
from qagpt.store.records import AuditEntry
from qagpt.trackers.changes import dropped_with_an_edit


def write(kind: Kind, work: Work) -> RunState:
    meter = Meter(work, work.state.next_version(kind))
    with authoring(meter) as author:
        files = author.write(kind, brief_for_rewriting(work, kind))
    return _store(kind, work, files, meter)


def write_code(work: Work) -> RunState:
    """One file for each invocation, so that none outlasts a Lambda."""
    state, number = work.state, work.state.next_version(Kind.CODE)
    paths = [path for path in _planned(work) if not _is_supplied(path, work)]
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
    files = _completed(work, files)
    if state.mending and (refusal := _refusal_of_patch(work, files)):
        entry = AuditEntry(action="patch_refused", by="qagpt", gate=Kind.CODE, note=refusal)
        work.services.runs.record(state.run_id, f"patch#{state.step}", entry)
        return state.but(files_written=0, files_left=0, resume_at="report")
    if work.knowledge.home and not state.mending:
        _note_what_it_replaces(work, work.knowledge.home, files, meter)
    return _store(Kind.CODE, work, files, meter).but(files_written=0, files_left=0)


def _planned(work: Work) -> list[str]:
    if work.state.mending:
        return list(work.approved[Kind.CODE])
    return list(dict.fromkeys(parse_plan(work.approved[Kind.CODE_PLAN][PLAN_FILE]).new_files))


def _is_supplied(path: str, work: Work) -> bool:
    """Whether the file is none that an author writes, or mends."""
    home = work.knowledge.home
    if home is None or not path.startswith(f"{home.root}/"):
        return is_copied(path)
    is_sealed = bool(work.state.mending) and work.approved[Kind.CODE][path].startswith(SEALED)
    return is_copied(path) or is_sealed or path.endswith("/__init__.py") or path == f"{home.root}/conftest.py"


def _completed(work: Work, files: Files) -> Files:
    """With what the tests need beside them, whether or not the plan lists it."""
    if work.state.mending:
        return work.approved[Kind.CODE] | files
    from qagpt.codegen.carried import attached_files, support_files
    from qagpt.codegen.scaffold import joined
    from qagpt.codegen.tidy import tidy

    home, ticket = work.knowledge.home, work.request.ticket
    if home and any(path.startswith(f"{home.root}/") for path in files):
        return joined(files, home, ticket)
    support = tidy(support_files(files, _planned(work)))
    return files | support | attached_files(support, ticket.files)


def _note_what_it_replaces(work: Work, home: Home, files: Files, meter: Meter) -> None:
    if work.request.is_kept and (lost := [path for path in home.edited if path not in files]):
        raise dropped_with_an_edit(lost[0])
    # A model's later drafts are edits of its first.
    if meter.version == 1 or meter.author_name == RULES:
        replaced = {
            path: text for path, text in home.code.items() if path in files or path not in home.shared
        }
        work.objects.drafted_on.put(FileSet(files=replaced))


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
    work.add_version(kind, meter.version, files, author=meter.author_name, usage=meter.usage)
    changed = last is None or last.sha256 != digest(files)
    return state.with_version(kind, meter.version).but(attempt=state.attempt + 1, changed=changed)
