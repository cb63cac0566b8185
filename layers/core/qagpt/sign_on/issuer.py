"""What an issuer publishes, and whether a token is really its own."""

import time
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

import httpx2
from joserfc import jwt
from joserfc.errors import (
    BadSignatureError,
    ClaimError,
    ExpiredTokenError,
    InvalidKeyIdError,
    JoseError,
)
from joserfc.jwk import KeySet
from joserfc.jws import JWSRegistry
from pydantic import BaseModel

from qagpt.errors import TransientError, UnauthorizedError
from qagpt.sign_on.setup import is_protected
from qagpt.waiting import waiting_for_outside

M = TypeVar("M", bound=BaseModel)

TIMEOUT_S = 5
KEYS_LIFE_S = 600
# Anyone can send a token with an unknown key, and each must not cost the issuer a request.
RELOAD_PAUSE_S = 1
CLOCK_SKEW_S = 30
# Public keys only: with a shared one, whoever can verify a token can also make one.
ALGORITHMS = [f"{family}{bits}" for family in ("RS", "PS", "ES") for bits in (256, 384, 512)]
SIGNATURES = JWSRegistry(algorithms=ALGORITHMS, strict_check_header=False)
WRONG_CLAIMS = {"iss": "is from another issuer", "aud": "is meant for another audience"}


class Endpoints(BaseModel):
    issuer: str
    authorization_endpoint: str
    token_endpoint: str
    jwks_uri: str
    userinfo_endpoint: str = ""
    token_endpoint_auth_methods_supported: list[str] = ["client_secret_basic"]


class PublicKeys(BaseModel):
    keys: list[Any]


@dataclass(frozen=True)
class Published:
    endpoints: Endpoints
    keys: KeySet
    read_at: float


class Issuer:
    def __init__(self, url: str) -> None:
        self._url = url.rstrip("/")
        self._known: Published | None = None
        self._next_reload = 0.0

    @property
    def endpoints(self) -> Endpoints:
        return self._published().endpoints

    def verified(self, token: str, audience: str) -> jwt.Token:
        try:
            signed = self._signed(token)
            jwt.JWTClaimsRegistry(
                leeway=CLOCK_SKEW_S,
                iss={"essential": True, "value": self.endpoints.issuer},
                aud={"essential": True, "value": audience},
                sub={"essential": True},
                exp={"essential": True},
            ).validate(signed.claims)
        except (JoseError, ValueError, TypeError) as error:
            raise refusal_of(error) from None
        return signed

    def _signed(self, token: str) -> jwt.Token:
        try:
            return jwt.decode(token, self._published().keys, registry=SIGNATURES)
        except (InvalidKeyIdError, BadSignatureError):
            if time.monotonic() < self._next_reload:
                raise
        # The issuer may have rotated its key.
        self._next_reload = time.monotonic() + RELOAD_PAUSE_S
        self._known = self._read()
        return jwt.decode(token, self._known.keys, registry=SIGNATURES)

    def _published(self) -> Published:
        if self._known is None or time.monotonic() > self._known.read_at + KEYS_LIFE_S:
            self._known = self._read()
        return self._known

    def _read(self) -> Published:
        try:
            endpoints = _fetch(f"{self._url}/.well-known/openid-configuration", Endpoints)
            if endpoints.issuer.rstrip("/") != self._url:
                raise unusable(f"it calls itself {endpoints.issuer}, and OIDC_ISSUER is {self._url}")
            if not all(map(is_protected, (endpoints.token_endpoint, endpoints.jwks_uri))):
                raise unusable("its endpoints are not under https://")
            keys = KeySet.import_key_set({"keys": _fetch(endpoints.jwks_uri, PublicKeys).keys})
        except (JoseError, ValueError):
            raise unusable("what it publishes is not OpenID Connect's") from None
        return Published(endpoints, keys, time.monotonic())


@cache
def issuer_at(url: str) -> Issuer:
    """Kept for warm invocations, with its keys."""
    return Issuer(url)


def unusable(reason: str) -> TransientError:
    return TransientError(
        f"The sign-on provider can't be used: {reason}. Try again, or tell whoever runs this instance."
    )


def refusal_of(error: Exception) -> UnauthorizedError:
    if isinstance(error, ExpiredTokenError):
        fault = "has expired"
    elif isinstance(error, ClaimError):
        fault = WRONG_CLAIMS.get(error.claim, f'has no valid claim "{error.claim}"')
    else:
        fault = "is not signed by this instance's issuer"
    return UnauthorizedError(f"The token {fault}. Sign in again for a new one.")


def _fetch(url: str, shape: type[M]) -> M:
    try:
        with waiting_for_outside():
            reply = httpx2.get(url, timeout=TIMEOUT_S).raise_for_status()
    except httpx2.HTTPError:
        raise unusable(f"{url} did not answer") from None
    return shape.model_validate_json(reply.content)
