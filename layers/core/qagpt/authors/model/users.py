"""What a prompt says of the team's roles and flows. It never holds a secret that the profile gives openly."""

from dataclasses import dataclass

from qagpt.documents.circumstances import Circumstance
from qagpt.notation.examples import Example
from qagpt.notation.flows import NamedFlow, flows_of, needed_by
from qagpt.notation.given import sentence_for
from qagpt.notation.role_headers import RoleHeaders, headers_of, headers_variable, state_variable
from qagpt.notation.roles import NOBODY, roles_of
from qagpt.notation.sign_in import captured_by
from qagpt.notation.variables import names_in
from qagpt.target import Role, SignIn, Target


@dataclass(frozen=True)
class RoleFacts:
    name: str
    sign_in: SignIn | None
    headers: RoleHeaders
    headers_variable: str
    state_variable: str


@dataclass(frozen=True)
class Users:
    # All that the team has, for the documents that choose among them.
    role_names: list[str]
    flow_sentences: list[str]
    # Those that the approved documents name, for the code.
    roles: list[RoleFacts]
    flows: list[NamedFlow]
    # The top level's headers that wait for what its sign-in captures.
    captured_headers: dict[str, str]


def users_in(text: str, target: Target) -> Users:
    def is_named(name: str) -> bool:
        return Circumstance("", name, "").is_named_in(text)

    every, captures = flows_of(target), captured_by(target.sign_in)
    asked = tuple(each.given for each in every.values() if is_named(each.given.name))
    flows = needed_by([Example(given=asked)], every)
    of_flows = {role for each in flows for part in (each.example, each.cleanup) for role in roles_of(part)}
    names = [name for name in target.roles if is_named(name) or name in of_flows]
    names += [NOBODY] if is_named(f"as {NOBODY}") or is_named(f"{NOBODY} as") or NOBODY in of_flows else []
    return Users(
        role_names=list(target.roles),
        flow_sentences=[sentence_for(each.given) for each in every.values()],
        roles=[_facts(name, target) for name in names],
        flows=flows,
        captured_headers={
            name: each for name, each in target.headers.items() if captures & {*names_in(each)}
        },
    )


def _facts(name: str, target: Target) -> RoleFacts:
    role = target.roles.get(name, Role())
    return RoleFacts(
        name, role.sign_in, headers_of(role, target), headers_variable(name), state_variable(name)
    )
