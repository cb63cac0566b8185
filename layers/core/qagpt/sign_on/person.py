"""From a token's claims to a person and their teams."""

import re
from collections.abc import Mapping
from typing import Any

from qagpt.datamodel import DataModel
from qagpt.errors import ForbiddenError
from qagpt.settings import Settings

TEAM_NAME = re.compile(r"[A-Za-z0-9_-]{1,40}")

Claims = Mapping[str, Any]


class Person(DataModel):
    issuer: str
    subject: str
    # Empty when the provider gives none, or says that it has not verified it.
    email: str
    teams: list[str]

    @property
    def name(self) -> str:
        """People can often choose their display name, so the audit trail doesn't use it."""
        return self.email or f"subject {self.subject}"

    def has_address(self, address: str) -> bool:
        return bool(self.email) and self.email.lower() == address.lower()


def person_in(claims: Claims, settings: Settings) -> Person:
    # Cognito sends the flag as text.
    is_verified = str(claims.get("email_verified", True)).lower() == "true"
    person = Person(
        issuer=settings.oidc_issuer,
        subject=claims["sub"],
        email=str(claims.get("email") or "") if is_verified else "",
        teams=teams_in(claims, settings),
    )
    if not person.teams:
        raise ForbiddenError(
            f'The provider knows {person.name}, but its claim "{settings.oidc_team_claim}" names no team. '
            "Ask whoever manages your accounts to add you to one."
        )
    return person


def teams_in(claims: Claims, settings: Settings) -> list[str]:
    given, prefix = claims.get(settings.oidc_team_claim), settings.oidc_team_prefix
    values = given if isinstance(given, list) else [given]
    names = (
        each.removeprefix(prefix) for each in values if isinstance(each, str) and each.startswith(prefix)
    )
    return list(dict.fromkeys(filter(TEAM_NAME.fullmatch, names)))
