"""A night's heals as one patch: a run of the pipeline that begins at the code gate."""

from collections import defaultdict
from contextlib import suppress

from qagpt.authors.base import Assessment
from qagpt.documents.guard.weakenings import weakenings
from qagpt.documents.kinds import Files, Kind
from qagpt.errors import ConflictError
from qagpt.execution.job import JobResult
from qagpt.execution.shards import merged_heals
from qagpt.nightly.drift import seen_in
from qagpt.nightly.projects import WatchedProject
from qagpt.results import CaseResult, Report, run_verdict
from qagpt.runs.control import cancel
from qagpt.runs.start import first_state, launch, new_run, run_id_for
from qagpt.stages import judge
from qagpt.stages.tested import shard_results
from qagpt.stages.work import Work
from qagpt.store.documents import digest
from qagpt.store.history import Patch, PatchedFile, PatchedTicket
from qagpt.store.objects import RunRequest
from qagpt.store.records import ACTIVE
from qagpt.store.watch import Watched
from qagpt.ticket import Ticket
from qagpt.trackers.names import slug

BEFORE, AFTER = 1, 2
QUESTION = "Do the healed locators find the elements that these tests mean?"


def propose_patch(project: WatchedProject, healed: list[tuple[Watched, str]], by: str) -> str:
    """Takes each healed ticket with its rerun. Gives the id of the run that waits, if one does."""
    services = project.services
    reruns = [(ticket, Work.at_checkpoint(services, services.runs.get(run_id))) for ticket, run_id in healed]
    # A suite has no approved code to patch: its heals live in its memory.
    reruns = [(t, work) for t, work in reruns if not work.run.is_suite and not _has_rejected_heal(t, work)]
    files, before, after = _merged(reruns)
    if not files:
        return ""
    # The same heals are the same run, so nobody is asked about them twice.
    approved = sorted(work.run.rerun_of for _, work in reruns)
    run_id = run_id_for(project.team, project.key, approved, digest(before), digest(after))
    if services.runs.find(run_id) is None:
        tickets = [_patched(ticket, work) for ticket, work in reruns]
        project.store.patch(run_id).put(Patch(project=project.key, files=files, tickets=tickets))
        _store_documents(project, run_id, before, after, _healed_tests(reruns))
    _withdraw_older(project, run_id)
    return run_id if _launch(project, run_id, reruns, by) else ""


def _heals(work: Work) -> list[str]:
    return sorted({heal for test in work.objects.report.get().tests for heal in seen_in(test).heals})


def _has_rejected_heal(ticket: Watched, work: Work) -> bool:
    return bool(ticket.rejected_heals) and not set(ticket.rejected_heals).isdisjoint(_heals(work))


def _patched(ticket: Watched, work: Work) -> PatchedTicket:
    return PatchedTicket(ticket_id=ticket.ticket_id, run_id=work.run.rerun_of, heals=_heals(work))


def _merged(reruns: list[tuple[Watched, Work]]) -> tuple[dict[str, PatchedFile], Files, Files]:
    """A file that several tickets have alike stands once, with the heals of all."""
    alike: dict[tuple[str, str], list[tuple[Watched, Work, list[JobResult]]]] = defaultdict(list)
    for ticket, work in reruns:
        results, tested = shard_results(work), work.approved[Kind.CODE]
        sources = {path: text for each in results for path, text in each.repository_files.items()} | tested
        for path in merged_heals(tested, results).keys() & sources.keys():
            alike[path, sources[path]].append((ticket, work, results))
    files: dict[str, PatchedFile] = {}
    before, after = {}, {}
    for (path, text), sharers in sorted(alike.items(), key=lambda item: item[0]):
        name = f"{slug(sharers[0][0].key)}-{len(files)}/{path}" if path in files else path
        owners = [work.run.rerun_of for _, work, _ in sharers if path in work.approved[Kind.CODE]]
        files[name] = PatchedFile(path=path, run_ids=owners)
        before[name] = text
        after[name] = merged_heals({path: text}, [each for *_, results in sharers for each in results])[path]
    return files, before, after


def _healed_tests(reruns: list[tuple[Watched, Work]]) -> list[CaseResult]:
    return [
        test.model_copy(update={"tc_id": f"{ticket.key} {test.tc_id}", "requirements": []})
        for ticket, work in reruns
        for test in work.objects.report.get().tests
        if test.heals
    ]


def _store_documents(
    project: WatchedProject, run_id: str, before: Files, after: Files, tests: list[CaseResult]
) -> None:
    """As a run leaves them that has healed its own tests."""
    documents, objects = project.services.documents, project.services.objects(run_id)
    evaluation = judge.evaluate(Kind.CODE, weakenings(before, after), Assessment(question=QUESTION), "")
    objects.evaluation(Kind.CODE, AFTER).put(evaluation)
    documents.add(
        run_id, Kind.CODE, BEFORE, documents.put_content(run_id, before), author="the approved tests"
    )
    content_hash = documents.put_content(run_id, after)
    documents.add(run_id, Kind.CODE, AFTER, content_hash, author="healer", score=evaluation.score)
    objects.shard_result(1, 0).put(JobResult(tests=tests, healed_files=after))
    ticket = _ticket(project, "")
    objects.report.put(
        Report(req_id=ticket.req_id, title=ticket.title, verdict=run_verdict(tests), tests=tests)
    )


def _ticket(project: WatchedProject, description: str) -> Ticket:
    title = f"Healed locators in {project.key}"
    return Ticket(title=title, description=description, req_id=f"heals-{slug(project.key)}")


def _launch(project: WatchedProject, run_id: str, reruns: list[tuple[Watched, Work]], by: str) -> bool:
    """Whether it has yet to be decided."""
    names = sorted(f"- {ticket.key}\n" for ticket, _ in reruns)
    description = "A scheduled run healed locators in the tests of these tickets:\n\n" + "".join(names)
    request = RunRequest(ticket=_ticket(project, description), project=project.settings)
    state = first_state(project.services, run_id, "gate_code").but(
        versions={Kind.CODE: AFTER},
        approved={Kind.CODE: BEFORE},
        tested_version=BEFORE,
        test_runs=1,
        shards=[0],
        mending="locators",
        result="NEEDS_HUMAN",
    )
    run = new_run(project.team, request, state).model_copy(update={"is_patch": True})
    return launch(project.services, run, request, None, by).status in ACTIVE


def _withdraw_older(project: WatchedProject, run_id: str) -> None:
    services = project.services
    patches = (each.patch_run_id for each in reversed(project.board().nights) if each.patch_run_id)
    older = next(patches, run_id)
    if older != run_id and (run := services.runs.get(older)).waiting_for:
        with suppress(ConflictError):
            cancel(services, run, by="qagpt", reason=f"Run {run_id} has a later night's heals in its place.")
