"""The authorization code flow, with PKCE."""

from dataclasses import dataclass
from typing import Any

import httpx2
from authlib.integrations.httpx_client import OAuth2Client, OAuthError
from authlib.oidc.core import CodeIDToken
from joserfc.errors import JoseError

from qagpt.errors import UnauthorizedError
from qagpt.settings import Settings
from qagpt.sign_on.issuer import CLOCK_SKEW_S, TIMEOUT_S, Endpoints, issuer_at, refusal_of, unusable
from qagpt.sign_on.person import Person, person_in, teams_in
from qagpt.waiting import waiting_for_outside


@dataclass(frozen=True)
class PendingSignOn:
    """What ties the provider's answer to the browser that asked."""

    callback: str
    state: str
    nonce: str
    verifier: str


def address_to_sign_in(settings: Settings, attempt: PendingSignOn) -> str:
    endpoints = issuer_at(settings.oidc_issuer).endpoints
    with _client(settings, endpoints, attempt) as client:
        address, _ = client.create_authorization_url(
            endpoints.authorization_endpoint, attempt.state, attempt.verifier, nonce=attempt.nonce
        )
    return str(address)


def redeem(settings: Settings, attempt: PendingSignOn, code: str) -> Person:
    endpoints = issuer_at(settings.oidc_issuer).endpoints
    try:
        with _client(settings, endpoints, attempt) as client:
            with waiting_for_outside():
                tokens = client.fetch_token(
                    endpoints.token_endpoint, code=code, code_verifier=attempt.verifier
                )
            claims = _id_claims(settings, attempt, tokens)
            if endpoints.userinfo_endpoint and not ("email" in claims and teams_in(claims, settings)):
                claims = _user_info(client, endpoints, claims["sub"]) | claims
    except OAuthError as error:
        if error.error == "invalid_grant":
            raise UnauthorizedError("This sign-in has expired, or was already used. Start again.") from None
        raise unusable(f"it refused this instance's client id or secret ({error.error})") from None
    except (httpx2.HTTPError, ValueError):
        raise unusable("it did not answer") from None
    return person_in(claims, settings)


def _id_claims(settings: Settings, attempt: PendingSignOn, tokens: dict[str, Any]) -> dict[str, Any]:
    if "id_token" not in tokens:
        raise unusable('it sent no ID token, which takes the scope "openid"')
    token = issuer_at(settings.oidc_issuer).verified(tokens["id_token"], settings.oidc_client_id)
    expected = {
        "nonce": attempt.nonce,
        "client_id": settings.oidc_client_id,
        "access_token": tokens.get("access_token"),
    }
    try:
        CodeIDToken(token.claims, token.header, params=expected).validate(leeway=CLOCK_SKEW_S)
    except JoseError as error:
        raise refusal_of(error) from None
    return token.claims


def _user_info(client: Any, endpoints: Endpoints, subject: str) -> dict[str, Any]:
    """Some providers keep their ID tokens small, and give the other claims here."""
    with waiting_for_outside():
        claims: dict[str, Any] = client.get(endpoints.userinfo_endpoint).raise_for_status().json()
    return claims if claims.get("sub") == subject else {}


def _client(settings: Settings, endpoints: Endpoints, attempt: PendingSignOn) -> Any:
    secret = settings.oidc_client_secret.get_secret_value()
    takes_basic = "client_secret_basic" in endpoints.token_endpoint_auth_methods_supported
    method = "client_secret_basic" if takes_basic else "client_secret_post"
    return OAuth2Client(
        settings.oidc_client_id,
        secret or None,
        token_endpoint_auth_method=method if secret else "none",
        scope=settings.oidc_scopes,
        redirect_uri=attempt.callback,
        code_challenge_method="S256",
        timeout=TIMEOUT_S,
    )
