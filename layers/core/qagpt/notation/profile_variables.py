"""The secrets that the team's profile names."""

from collections.abc import Container

from qagpt.notation.variables import names_in
from qagpt.target import Role, Target


def profile_variables(target: Target, roles: Container[str]) -> set[str]:
    """The NAME of each QAGPT_VAR_<NAME> in the sign-ins and headers of the top level and of these roles."""
    users: list[Target | Role] = [target, *(role for name, role in target.roles.items() if name in roles)]
    texts = [text for user in users for text in user.headers.values()]
    texts += [f"{user.sign_in.steps}\n{user.sign_in.http}" for user in users if user.sign_in]
    return {name.upper() for name in names_in("\n".join(texts))}
