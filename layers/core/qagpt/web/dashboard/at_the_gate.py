"""Who is at a gate. A link names a reviewer, and a sign-in says who really holds it."""

from dataclasses import replace

from aws_lambda_powertools.utilities.data_classes.common import BaseProxyEvent

from qagpt.auth import is_token, key_in, token_holder
from qagpt.errors import ForbiddenError
from qagpt.mail import NOBODY_IN_PARTICULAR
from qagpt.review.links import Visit
from qagpt.services import Services
from qagpt.sign_on.person import Person
from qagpt.stages.work import Work
from qagpt.web.dashboard.asking import ask_to_sign_in, wanted_by
from qagpt.web.dashboard.sessions import is_from_another_site, signed_in
from qagpt.web.forms import read_form
from qagpt.web.responses import Reply

NO_SIGN_ON = (
    "This team requires its reviewers to sign in, and this instance has no single sign-on. "
    "Tell whoever runs QA-GPT for your team."
)


class TurnedAwayError(Exception):
    """Carries the page to show in place of the gate's."""

    def __init__(self, reply: Reply) -> None:
        self.reply = reply


def admitted(here: Visit, request: BaseProxyEvent) -> Visit:
    """The visit, in the name of whoever is signed in."""
    work, reviewer = here.work, here.link.reviewer
    person = _person(work.services, request)
    if here.is_open and requires_sign_in(work):
        _refuse_others(person, reviewer, work, request)
    if person is None or person.has_address(reviewer):
        return here
    return replace(here, link=here.link.model_copy(update={"reviewer": person.name}))


def place_among(reviewers: list[str], person: Person | None) -> str | None:
    """The reviewer whom this person is. Where the team has named nobody, any of its people will do."""
    if person is None:
        return None
    return next(
        (each for each in reviewers if person.has_address(each) or each == NOBODY_IN_PARTICULAR), None
    )


def requires_sign_in(work: Work) -> bool:
    """By today's profile, so that it also holds for the gates that are already open."""
    profile, aim = work.services.profile(work.run.team), work.request.aim
    return profile.project(aim.project_key if aim else "").signed_in_reviewers


def _person(services: Services, request: BaseProxyEvent) -> Person | None:
    if not services.settings.oidc_issuer:
        return None
    if is_token(token := key_in(request.headers)):
        return token_holder(services, token)
    # Whoever holds a forwarded link must not get its reviewer's browser to send the form.
    if request.http_method == "POST" and is_from_another_site(request):
        return None
    caller = signed_in(services, request)
    return caller.person if caller else None


def _refuse_others(person: Person | None, reviewer: str, work: Work, request: BaseProxyEvent) -> None:
    if not work.services.settings.oidc_issuer:
        raise ForbiddenError(NO_SIGN_ON)
    if person is None:
        status, error = 401, ""
    elif work.run.team not in person.teams:
        status, error = 403, f"You are signed in as {person.name}, who is not in this run's team."
    elif place_among([reviewer], person) is None:
        status, error = 403, f"You are signed in as {person.name}, and this link is someone else's."
    else:
        return
    named = "a member of its team" if reviewer == NOBODY_IN_PARTICULAR else reviewer
    if request.http_method == "POST":
        raise TurnedAwayError(ask_to_sign_in(request.path, read_form(request), status, error, named))
    raise TurnedAwayError(ask_to_sign_in(wanted_by(request), None, status, error, named))
