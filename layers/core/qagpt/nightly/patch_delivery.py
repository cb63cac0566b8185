"""What follows the decision on a night's patch. Safe to repeat."""

from collections import defaultdict
from dataclasses import replace

from qagpt.documents.kinds import Files, Kind
from qagpt.nightly.projects import watch_of
from qagpt.stages.deliver import code_host
from qagpt.stages.joining import parcel_of
from qagpt.stages.work import Work
from qagpt.state import RunState
from qagpt.store.history import Patch
from qagpt.store.records import AuditEntry, Gate
from qagpt.ticket import Ticket
from qagpt.trackers.changes import Parcel
from qagpt.trackers.repository import Change


def deliver_patch(work: Work) -> RunState:
    services, state, watch = work.services, work.state, watch_of(work.services, work.run.team)
    patch = watch.patch(work.run.run_id).get()
    watched = {each.run_id: watch.ticket(each.ticket_id) for each in patch.tickets}
    # A ticket that has been revised since has other tests by now.
    current = [(each, t) for each in patch.tickets if (t := watched[each.run_id]) and t.run_id == each.run_id]
    if state.approved[Kind.CODE] == state.tested_version:
        for each, ticket in current:
            watch.change(ticket.ticket_id, rejected_heals=sorted({*ticket.rejected_heals, *each.heals}))
        return state
    before, after = work.files(Kind.CODE, state.tested_version), work.approved[Kind.CODE]
    changes = {name: Change(file.path, before[name], after[name]) for name, file in patch.files.items()}
    mended = []
    for each, _ in current:
        own = [changes[name] for name, file in patch.files.items() if each.run_id in file.run_ids]
        original = Work.at_checkpoint(services, services.runs.get(each.run_id))
        parcel = parcel_of(original, _amend(original, own, work.gates[-1]))
        seen = parcel.seen | {change.path: change.before or "" for change in own}
        mended.append((original.request.ticket, replace(parcel, seen=seen)))
    services.runs.update(state, delivery_url=_propose(work, patch, mended, changes), delivery_error="")
    return state


def _amend(original: Work, changes: list[Change], decided: Gate) -> Files:
    """The patch becomes the ticket's approved code, under the decision that was made on it."""
    services, state, run_id = original.services, original.state, original.run.run_id
    approved = original.approved[Kind.CODE]
    files = approved | {each.path: each.after or "" for each in changes if approved[each.path] == each.before}
    if files == approved:
        return files
    assert decided.outcome is not None
    number, by = state.next_version(Kind.CODE), decided.outcome.by
    content_hash = services.documents.put_content(run_id, files)
    inputs = {kind: state.approved[kind] for kind in Kind.CODE.earlier}
    services.documents.add(
        run_id, Kind.CODE, number, content_hash, author="healer", inputs=inputs, approved_by=by
    )
    outcome = decided.outcome.model_copy(update={"sha256": content_hash})
    own = {"run_id": run_id, "number": state.gates_closed + 1, "version": number, "state": state}
    services.gates.enter(decided.model_copy(update={**own, "outcome": outcome}))
    note = f"As part of the patch in run {decided.run_id}."
    entry = AuditEntry(action="approve", by=by, gate=Kind.CODE, version=number, note=note, at=outcome.at)
    services.runs.record(run_id, f"patch#{decided.run_id}", entry)
    amended = state.with_version(Kind.CODE, number).but(
        approved={**state.approved, Kind.CODE: number}, gates_closed=state.gates_closed + 1
    )
    services.runs.change(original.run, (original.run.status,), checkpoint=amended)
    return files


def _propose(
    work: Work, patch: Patch, mended: list[tuple[Ticket, Parcel]], changes: dict[str, Change]
) -> str:
    delivery = work.request.project.delivery
    if delivery is None or delivery.tracker == "jira":
        return ""
    from qagpt.trackers.delivery import open_patch_request

    settings = work.services.settings_with_secrets()
    by_repository = defaultdict(list)
    for ticket, parcel in mended:
        by_repository[code_host(delivery, ticket, settings)].append((ticket, parcel))
    teams_own = [changes[name] for name, file in patch.files.items() if not file.run_ids]
    urls = [
        open_patch_request(
            access,
            repository,
            delivery.base_branch,
            work.request.ticket,
            work.objects.report.get(),
            tickets,
            teams_own,
        )
        for (access, repository), tickets in by_repository.items()
    ]
    return next(filter(None, urls), "")
