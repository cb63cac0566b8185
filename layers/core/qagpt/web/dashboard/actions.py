"""What can be done to a run. Doing it twice leads to the same page as doing it once."""

from aws_lambda_powertools.event_handler.router import APIGatewayRouter

from qagpt.errors import ConflictError
from qagpt.review import gate
from qagpt.runs import control
from qagpt.runs.intake import rerun_tests
from qagpt.runs.start import new_run_id, run_id_for
from qagpt.store.records import Link, Status, now
from qagpt.web.dashboard.at_the_gate import place_among
from qagpt.web.dashboard.member import Member, for_members
from qagpt.web.dashboard.run import show
from qagpt.web.dashboard.sessions import SESSION_LIFE
from qagpt.web.responses import Reply, redirect

router = APIGatewayRouter()
REASON_CHARS = 1000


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
