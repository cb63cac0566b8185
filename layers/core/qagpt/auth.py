"""Who is calling."""

import hmac
from collections.abc import Mapping
from dataclasses import dataclass

from qagpt.errors import ForbiddenError, UnauthorizedError
from qagpt.services import Services
from qagpt.sign_on.person import Person, person_in
from qagpt.store.teams import team_named_in

TEAM_HEADER = "X-QAGPT-Team"


@dataclass(frozen=True)
class Caller:
    team: str
    # How the audit trail names them.
    name: str
    # The instance's own key, QAGPT_API_KEY, also makes the first key of other teams.
    is_admin: bool = False
    # Empty for the instance's own key.
    key_id: str = ""
    # Set for whoever came by single sign-on, and not with a key.
    person: Person | None = None

    @classmethod
    def of(cls, person: Person, team: str = "") -> "Caller":
        if team not in ("", *person.teams):
            raise ForbiddenError(f"The token is not of that team. Its teams are {', '.join(person.teams)}.")
        return cls(team or person.teams[0], person.name, person=person)

    @property
    def teams(self) -> list[str]:
        return self.person.teams if self.person else [self.team]


def authenticate(services: Services, headers: Mapping[str, str]) -> Caller:
    key = key_in(headers)
    if services.settings.oidc_issuer and is_token(key):
        return Caller.of(token_holder(services, key), headers.get(TEAM_HEADER, ""))
    return key_holder(services, key)


def key_holder(services: Services, key: str) -> Caller:
    settings = services.settings_with_secrets()
    admin_key = settings.qagpt_api_key.get_secret_value()
    if admin_key and hmac.compare_digest(admin_key.encode(), key.encode()):
        return Caller(settings.team_id, "the instance's key", is_admin=True)
    found = services.team(team_named_in(key)).key_for(key) if key else None
    if found is None:
        raise UnauthorizedError(
            "The key is missing, unknown or revoked. Send it as Authorization: Bearer KEY."
        )
    return Caller(found.team, f"key {found.name}", key_id=found.key_id)


def token_holder(services: Services, token: str) -> Person:
    # Only a request with a token should wait for the libraries of sign-on to load.
    from qagpt.sign_on.issuer import issuer_at

    settings = services.settings
    audience = settings.oidc_audience or settings.oidc_client_id
    return person_in(issuer_at(settings.oidc_issuer).verified(token, audience).claims, settings)


def is_token(text: str) -> bool:
    """A JWT has three parts, of which the first is a JSON object in base64."""
    return text.startswith("eyJ") and text.count(".") == 2


def key_in(headers: Mapping[str, str]) -> str:
    """`headers` ignores case."""
    scheme, _, value = headers.get("authorization", "").partition(" ")
    return (value if scheme.lower() == "bearer" else headers.get("x-api-key", "")).strip()


def webhook_secret(services: Services, team: str) -> str:
    """Each further team's secret is derived from the instance's, so that none can sign for another."""
    settings = services.settings_with_secrets()
    secret = settings.qagpt_webhook_secret.get_secret_value()
    if not secret or team == settings.team_id:
        return secret
    return hmac.new(secret.encode(), team.encode(), "sha256").hexdigest()
