"""Signing in as oneself: the way to the provider, and the way back."""

import hmac
import secrets
from datetime import timedelta
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote

from aws_lambda_powertools.event_handler.router import APIGatewayRouter

from qagpt.auth import Caller
from qagpt.errors import ForbiddenError, NotFoundError, TransientError, UnauthorizedError
from qagpt.services import Services, current_services
from qagpt.sign_on.setup import CALLBACK, PATH
from qagpt.web.dashboard.asking import ask_to_sign_in, on_to
from qagpt.web.dashboard.sessions import begin_session, cookie, cookie_in, digest
from qagpt.web.responses import Reply, leave_for, status_of

# The libraries of sign-on are imported by the requests that use them, which keeps cold starts short.
if TYPE_CHECKING:
    from qagpt.sign_on.flow import PendingSignOn

router = APIGatewayRouter()
ATTEMPT_LIFE = timedelta(minutes=15)
WANTED_CHARS = 1000


@router.get(PATH)
def leave() -> Reply:
    from qagpt.sign_on.flow import address_to_sign_in

    services, secret = _services(), secrets.token_urlsafe(32)
    wanted = router.current_event.query_string_parameters.get("next", "")[:WANTED_CHARS]
    attempt = _attempt(services, secret)
    try:
        reply = leave_for(address_to_sign_in(services.settings, attempt))
    except TransientError as error:
        return ask_to_sign_in(wanted, status=status_of(error), error=str(error))
    held = f"{secret}.{quote(wanted, safe='')}"
    reply.cookies.append(cookie(services, _cookie_name(attempt.state), held, PATH, ATTEMPT_LIFE))
    return reply


@router.get(CALLBACK)
def come_back() -> Reply:
    services, request = _services(), router.current_event
    answer = request.query_string_parameters
    name = _cookie_name(answer.get("state", ""))
    secret, _, wanted = cookie_in(request, name).partition(".")
    try:
        caller = _caller(services, secret, answer)
    except (UnauthorizedError, ForbiddenError, TransientError) as error:
        return ask_to_sign_in(unquote(wanted), status=status_of(error), error=str(error))
    reply = on_to(unquote(wanted))
    reply.cookies += [*begin_session(services, caller), cookie(services, name, "", PATH, None)]
    return reply


def _caller(services: Services, secret: str, answer: dict[str, str]) -> Caller:
    from qagpt.sign_on.flow import redeem

    attempt = _attempt(services, secret)
    if not (secret and hmac.compare_digest(attempt.state.encode(), answer.get("state", "").encode())):
        raise UnauthorizedError(
            "This sign-in has expired, was already used, or began in another browser. Start again."
        )
    if not answer.get("code"):
        reason = answer.get("error_description") or answer.get("error", "no reason given")
        raise UnauthorizedError(f"The provider did not sign you in ({reason[:200]}).")
    return Caller.of(redeem(services.settings_with_secrets(), attempt, answer["code"]))


def _services() -> Services:
    services = current_services()
    if not services.settings.oidc_issuer:
        raise NotFoundError("This instance has no single sign-on. Sign in with a team key.")
    return services


def _attempt(services: Services, secret: str) -> "PendingSignOn":
    """All of it follows from a secret in the browser's cookie, so a stranger's visit stores nothing."""
    from qagpt.sign_on.flow import PendingSignOn

    state, nonce, verifier = (digest(secret, purpose) for purpose in ("state", "nonce", "verifier"))
    return PendingSignOn(services.public_url + CALLBACK, state, nonce, verifier)


def _cookie_name(state: str) -> str:
    """Each tab has its own."""
    return f"qagpt_sign_on_{state[:12]}"
