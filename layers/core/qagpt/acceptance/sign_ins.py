"""The part of the profile that says how a ticket's tests sign in."""

from pydantic import Field

from qagpt.datamodel import DataModel
from qagpt.target import Role, SignIn, Target, TeamFixtures


class SignIns(DataModel):
    top_level: SignIn | None = None
    roles: dict[str, SignIn] = {}
    fixtures: TeamFixtures = Field(default_factory=TeamFixtures)

    @classmethod
    def of(cls, target: Target) -> "SignIns":
        return cls(
            top_level=_without_session(target.sign_in) if target.sign_in else None,
            roles={
                name: _without_session(role.sign_in) for name, role in target.roles.items() if role.sign_in
            },
            fixtures=target.fixtures,
        )

    def in_place_of_those_in(self, target: Target) -> Target:
        roles = {
            name: Role(sign_in=self.roles.get(name), headers=target.roles.get(name, Role()).headers)
            for name in {**target.roles, **self.roles}
        }
        return target.model_copy(
            update={"sign_in": self.top_level, "roles": roles, "fixtures": self.fixtures}
        )


def _without_session(sign_in: SignIn) -> SignIn:
    """A saved session is a secret, and the code depends only on there being one."""
    return sign_in.model_copy(update={"browser_state": sign_in.browser_state and "{}"})
