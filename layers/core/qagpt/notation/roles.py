"""Who takes each action: `(as reader)` in a criterion, `# @as reader` above a request, and the `as` step."""

import re
from collections.abc import Collection, Iterator
from typing import TypeGuard

from qagpt.errors import InputError
from qagpt.notation.examples import Action, Example
from qagpt.notation.http import Exchange
from qagpt.notation.steps import StepLine
from qagpt.notation.variables import name_of, sole_variable

# Two roles that every profile has: its own top level, and a visitor who has not signed in.
DEFAULT, NOBODY = "default", "nobody"
# In "(as before)" and "(as JSON)" these name no role.
ORDINARY_WORDS = frozenset(
    re.findall(
        r"\w+",
        "above agreed always applicable appropriate before below csv currently defined described designed "
        "discussed documented expected follows html intended is json markdown necessary needed normal now "
        "pdf planned previously requested required shown specified stated text today usual utc well xml yaml",
    )
)
_AS = re.compile(
    r"(?i)\( ?as +(?P<article>(?:an?|the) +)?(?P<name>`?\w[\w -]{0,60}`?|\{\{[\w -]{1,60}\}\})\)"
)


def role_key(written: str) -> str:
    """One spelling of a role's name, or of the column that holds one."""
    column = sole_variable(written)
    return f"{{{{{column}}}}}" if column else name_of(written)


def role_in(text: str, file: str = "", line: int = 0) -> str:
    """The role that a criterion's words name, if any."""
    words = (found["name"].strip() for found in _AS.finditer(text) if not found["article"])
    names = (role_key(each) for each in words if " " not in each or sole_variable(each))
    roles = list(dict.fromkeys(name for name in names if name not in ORDINARY_WORDS))
    if len(roles) > 1:
        problem = f"the criterion says both (as {roles[0]}) and (as {roles[1]})."
        remedy = "Name one role throughout. To change it within the case, use `# @as` or the `as` step."
        raise InputError(problem, remedy, file=file, line=line)
    return roles[0] if roles else ""


def without_role(text: str) -> str:
    return _AS.sub(lambda found: "" if role_in(found[0]) else found[0], text)


def plainly(text: str, known: Collection[str]) -> str:
    """With "(as a team lead)" as "(as team_lead)". "(as a list)" stays prose, unless a role has that name."""

    def spelt(found: re.Match[str]) -> str:
        key = role_key(found["name"])
        return f"(as {key})" if key in known and not role_in(found[0]) else found[0]

    return _AS.sub(spelt, text)


def is_switch(action: Action) -> TypeGuard[StepLine]:
    return isinstance(action, StepLine) and action.verb.target == "role"


def acting(example: Example) -> Iterator[tuple[str, Action]]:
    """Each action with the role that takes it."""
    current = example.role or DEFAULT
    for action in example.actions:
        current = role_key(action.target) if is_switch(action) else current
        own = action.request.role if isinstance(action, Exchange) else ""
        yield role_key(own) if own else current, action


def roles_meant(role: str, example: Example) -> list[str]:
    """Itself, or for a column the role of each row."""
    column = sole_variable(role)
    if column and example.table and column in example.columns:
        return list(dict.fromkeys(map(role_key, example.table.column(column))))
    return [role]


def roles_of(example: Example) -> set[str]:
    return {each for role, _ in acting(example) for each in roles_meant(role, example)}


def on_a_page(example: Example) -> set[str]:
    """The roles whose page it opens."""
    return {role for role, action in acting(example) if isinstance(action, StepLine)}
