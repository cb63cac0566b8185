"""Signing in with a team's key, changing teams, and signing out."""

from aws_lambda_powertools.event_handler.router import APIGatewayRouter

from qagpt.auth import key_holder
from qagpt.errors import ForbiddenError, UnauthorizedError
from qagpt.services import current_services
from qagpt.web.dashboard.asking import ask_to_sign_in, forged_form, on_to
from qagpt.web.dashboard.member import Member, for_members
from qagpt.web.dashboard.sessions import begin_session, end_session, is_from_another_site
from qagpt.web.forms import read_form
from qagpt.web.responses import Reply, redirect

router = APIGatewayRouter()
UNKNOWN_KEY = "That key is unknown or revoked. Ask whoever runs QA-GPT for your team for a new one."


@router.get("/")
def home() -> Reply:
    return redirect("/dashboard")


@router.get("/dashboard/sign-in")
def ask() -> Reply:
    return ask_to_sign_in(router.current_event.query_string_parameters.get("next", ""))


@router.post("/dashboard/sign-in")
def sign_in() -> Reply:
    services, request = current_services(), router.current_event
    if is_from_another_site(request):
        return forged_form()
    form = read_form(request)
    key = form["key"].strip()
    try:
        caller = key_holder(services, key)
    except UnauthorizedError:
        return ask_to_sign_in(form["next"], form if form["unsent"] else None, 401, UNKNOWN_KEY)
    reply = on_to(form["next"])
    if form["unsent"]:
        # The browser sends the fields on. They have no token, so their form comes back to be checked.
        reply.status_code = 307
    reply.cookies += begin_session(services, caller, key)
    return reply


@for_members(router, "POST", "/dashboard/team")
def change_team(member: Member) -> Reply:
    if member.form["team"] not in member.caller.teams:
        raise ForbiddenError("You are not in that team. If you joined it today, sign out and in again.")
    member.services.sessions.move(member.secret, member.form["team"])
    return redirect("/dashboard")


@for_members(router, "POST", "/dashboard/sign-out")
def sign_out(member: Member) -> Reply:
    reply = redirect("/dashboard/sign-in")
    reply.cookies += end_session(member.services, member.caller, member.secret)
    return reply
