"""One run: its history, documents and results, and what can be done to it."""

from collections import Counter
from datetime import datetime

from aws_lambda_powertools.event_handler.router import APIGatewayRouter

from qagpt.errors import NotFoundError
from qagpt.runs import control
from qagpt.runs.artifacts import artifacts
from qagpt.runs.intake import rerun_tests
from qagpt.runs.start import new_run_id, run_id_for
from qagpt.stages.work import Work
from qagpt.store.records import AuditEntry, Version
from qagpt.web import progress
from qagpt.web.dashboard.member import Member, for_members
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
        steps=progress.steps(run),
        activity=progress.activity(run),
        timeline=_timeline(work),
        verdicts=Counter(test.verdict for test in work.objects.report.get().tests) if run.verdict else {},
        files=list(artifacts(services, run)),
        nonce=new_run_id(),
    )


@for_members(router, "GET", "/dashboard/runs/<run_id>/documents")
def documents(member: Member, run_id: str) -> Reply:
    run = member.run(run_id)
    work = Work.at_checkpoint(member.services, run)
    newest = {version.kind: version.number for version in work.versions.values()}
    reading = Reading(work, newest | work.state.approved, member.query)
    if path := member.query.get("download"):
        return download(path, reading.file(path))
    return member.page("documents", run=run, steps=progress.steps(run), reading=reading)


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


@for_members(router, "POST", "/dashboard/runs/<run_id>/cancel")
def cancel(member: Member, run_id: str) -> Reply:
    reason = member.form["reason"][:REASON_CHARS]
    control.cancel(member.services, member.run(run_id), by=member.caller.name, reason=reason)
    return redirect(f"/dashboard/runs/{run_id}")


@for_members(router, "POST", "/dashboard/runs/<run_id>/resume")
def resume(member: Member, run_id: str) -> Reply:
    control.resume(member.services, member.run(run_id), by=member.caller.name)
    return redirect(f"/dashboard/runs/{run_id}")


@for_members(router, "POST", "/dashboard/runs/<run_id>/rerun")
def rerun(member: Member, run_id: str) -> Reply:
    # The form's nonce makes a double click start one run.
    new_id = run_id_for(run_id, member.form["nonce"] or new_run_id())
    rerun_tests(member.services, member.run(run_id), new_id, by=member.caller.name)
    return redirect(f"/dashboard/runs/{new_id}")


def _timeline(work: Work) -> list[tuple[datetime, AuditEntry | Version]]:
    entries = [(entry.at, entry) for entry in work.services.runs.audit_trail(work.run.run_id)]
    drafts = [] if work.run.rerun_of else [(each.created_at, each) for each in work.versions.values()]
    return sorted([*entries, *drafts], key=lambda event: event[0])
