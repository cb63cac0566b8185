"""The form that starts a run from a ticket or a suite."""

from aws_lambda_powertools.event_handler.router import APIGatewayRouter

from qagpt.errors import InputError
from qagpt.notation.suites.load import load_suite
from qagpt.notation.suites.plan import Suite
from qagpt.runs.intake import submit, ticket_of
from qagpt.runs.start import new_run_id, run_id_for
from qagpt.ticket import Ticket
from qagpt.web.dashboard.member import Member, for_members
from qagpt.web.forms import Form, saved
from qagpt.web.responses import Reply, redirect

router = APIGatewayRouter()


@for_members(router, "GET", "/dashboard/new")
def ask(member: Member) -> Reply:
    return member.page("new_run", profile=member.services.profile(member.caller.team))


@for_members(router, "POST", "/dashboard/new", again=ask)
def start(member: Member) -> Reply:
    form, team = member.form, member.caller.team
    if form["team"] not in ("", team):
        raise InputError(
            f"This form was opened for another team, and you are now in {team}.", "Check it first."
        )
    run = submit(
        member.services,
        team,
        # The same form sent twice, as by a double click, starts one run.
        run_id_for(team, form["nonce"] or new_run_id(), form),
        _ticket_or_suite(form),
        by=member.caller.name,
        title=form["title"],
        project_key=form["project"],
        base_url=form["base_url"].strip(),
        domain=form["domain"].strip(),
        prove=True if form["prove"] else None,
    )
    return redirect(f"/dashboard/runs/{run.run_id}")


def _ticket_or_suite(form: Form) -> Ticket | Suite:
    upload = form.uploads.get("suite")
    if upload is None:
        return ticket_of(form["title"], form["description"])
    if form["description"].strip():
        raise InputError("The form has both a ticket and a suite.", "Send one of them.")
    with saved(upload) as path:
        return load_suite(path).model_copy(update={"file": path.name})
