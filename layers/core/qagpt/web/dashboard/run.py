"""One run: its history, documents and results."""

from collections import Counter
from datetime import datetime

from aws_lambda_powertools.event_handler.router import APIGatewayRouter

from qagpt.errors import NotFoundError
from qagpt.runs.artifacts import artifacts
from qagpt.runs.preflight import lacks_address
from qagpt.runs.start import new_run_id
from qagpt.stages.work import Work
from qagpt.store.records import AuditEntry, Version
from qagpt.web import progress
from qagpt.web.dashboard.at_the_gate import place_among
from qagpt.web.dashboard.member import Member, for_members
from qagpt.web.reading import Reading
from qagpt.web.responses import Reply, download, stored_report

router = APIGatewayRouter()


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


def _timeline(work: Work) -> list[tuple[datetime, AuditEntry | Version]]:
    entries = [(entry.at, entry) for entry in work.services.runs.audit_trail(work.run.run_id)]
    drafts = [] if work.run.rerun_of else [(each.created_at, each) for each in work.versions.values()]
    return sorted([*entries, *drafts], key=lambda event: event[0])
