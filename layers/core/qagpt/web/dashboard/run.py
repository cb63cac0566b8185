"""One run: what it has made, and what can be done to it. An action done twice leads to the same page."""

from collections import Counter
from datetime import datetime

from aws_lambda_powertools.event_handler.router import APIGatewayRouter

from qagpt.errors import ConflictError, NotFoundError
from qagpt.review import gate
from qagpt.runs import control
from qagpt.runs.artifacts import artifacts
from qagpt.runs.intake import rerun_tests
from qagpt.runs.preflight import lacks_address
from qagpt.runs.start import new_run_id, run_id_for
from qagpt.stages.work import Work
from qagpt.store.records import AuditEntry, Link, Status, Version, now
from qagpt.web.dashboard.at_the_gate import place_among
from qagpt.web.dashboard.member import Member, for_members
from qagpt.web.dashboard.sessions import SESSION_LIFE
from qagpt.web.reading import Reading
from qagpt.web.responses import Reply, download, redirect, stored_report

router = APIGatewayRouter()
REASON_CHARS = 1000


@for_members(router, "GET", "/dashboard/runs/<run_id>")
def show(member: Member, run_id: str) -> Reply:
    services, run = member.services, member.run(run_id)
    work = Work.at_checkpoint(services, run)
    return member.page(
        "run",
        run=run,
        request=work.request,
        project=work.request.aim.project_key if work.request.aim else "",
        lacks_address=lacks_address(work.request),
        is_theirs=place_among(run.waiting_for, member.caller.person) is not None,
        timeline=_timeline(work),
        verdicts=Counter(test.verdict for test in work.objects.report.get().tests) if run.verdict else {},
        files=list(artifacts(services, run)),
    )


@for_members(router, "GET", "/dashboard/runs/<run_id>/documents")
def documents(member: Member, run_id: str) -> Reply:
    run = member.run(run_id)
    work = Work.at_checkpoint(member.services, run)
    newest = {version.kind: version.number for version in work.versions.values()}
    reading = Reading(work, newest | work.state.approved, member.query)
    if path := member.query.get("download"):
        return download(path, reading.file(path))
    return member.page("documents", run=run, reading=reading)


@for_members(router, "GET", "/dashboard/runs/<run_id>/report")
def report(member: Member, run_id: str) -> Reply:
    outputs = member.services.objects(member.run(run_id).run_id).outputs.find()
    if outputs is None:
        raise NotFoundError("This run has no report yet. It gets one once its tests have run.")
    return stored_report(outputs.files["report.html"], f"/dashboard/runs/{run_id}")


@for_members(router, "GET", "/dashboard/runs/<run_id>/file")
def file(member: Member, run_id: str) -> Reply:
    files, name = artifacts(member.services, member.run(run_id)), member.query.get("name", "")
    if name not in files:
        raise NotFoundError("This run has no such file. Its page lists those that it has.")
    return download(name, files[name])


@for_members(router, "POST", "/dashboard/runs/<run_id>/cancel", again=show)
def cancel(member: Member, run_id: str) -> Reply:
    reason = member.form["reason"][:REASON_CHARS]
    try:
        control.cancel(member.services, member.run(run_id), by=member.caller.name, reason=reason)
    except ConflictError:
        if member.run(run_id).status != Status.CANCELLED:
            raise
    return redirect(f"/dashboard/runs/{run_id}")


@for_members(router, "POST", "/dashboard/runs/<run_id>/resume", again=show)
def resume(member: Member, run_id: str) -> Reply:
    try:
        control.resume(member.services, member.run(run_id), by=member.caller.name)
    except ConflictError:
        if member.run(run_id).status == Status.CANCELLED:
            raise ConflictError("This run was cancelled, so it can't be resumed. Start a new one.") from None
    return redirect(f"/dashboard/runs/{run_id}")


@for_members(router, "POST", "/dashboard/runs/<run_id>/rerun", again=show)
def rerun(member: Member, run_id: str) -> Reply:
    base_url = member.form["base_url"].strip()
    # The form's nonce makes a double click start one run.
    new_id = run_id_for(run_id, member.form["nonce"] or new_run_id(), base_url)
    rerun_tests(member.services, member.run(run_id), new_id, by=member.caller.name, base_url=base_url)
    return redirect(f"/dashboard/runs/{new_id}")


@for_members(router, "POST", "/dashboard/runs/<run_id>/resend", again=show)
def resend(member: Member, run_id: str) -> Reply:
    gate.resend(member.services, member.run(run_id), by=member.caller.name)
    return redirect(f"/dashboard/runs/{run_id}", resent="yes")


@for_members(router, "POST", "/dashboard/runs/<run_id>/review", again=show)
def open_gate(member: Member, run_id: str) -> Reply:
    """A reviewer who is signed in needs no mail."""
    run = member.run(run_id)
    reviewer = place_among(run.waiting_for, member.caller.person)
    if reviewer is None:
        raise ConflictError("No gate of this run waits for you now. The timeline says what has been decided.")
    number = run.checkpoint.gates_closed + 1
    link = Link(run_id=run.run_id, gate=number, reviewer=reviewer, expires_at=now() + SESSION_LIFE)
    return redirect(f"/review/{member.services.gates.issue(link)}")


def _timeline(work: Work) -> list[tuple[datetime, AuditEntry | Version]]:
    entries = [(entry.at, entry) for entry in work.services.runs.audit_trail(work.run.run_id)]
    drafts = [] if work.run.rerun_of else [(each.created_at, each) for each in work.versions.values()]
    return sorted([*entries, *drafts], key=lambda event: event[0])
