"""The roles and the flows that a text binds its cases to."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from qagpt.documents.features import Scenario, parts_of
from qagpt.documents.spec import Requirement
from qagpt.notation.flows import fixture_for, flows_of, known_flows
from qagpt.notation.given import asked_in
from qagpt.notation.roles import NOBODY
from qagpt.notation.variables import name_of

if TYPE_CHECKING:
    from qagpt.target import Target

_ROLE = re.compile(
    r"(?im)\(as (?:(?:an?|the) )?([\w `-]{1,60})\)|@as[ :=]+([\w -]{1,60})|^[ >]*([\w -]{1,60})\| *as *\|? *$"
)


@dataclass(frozen=True)
class Circumstance:
    # "role" or "flow".
    kind: str
    name: str
    # How the name of each of its fixtures ends.
    fixture: str

    def __str__(self) -> str:
        return f'the {self.kind} "{self.name}"'

    def is_named_in(self, text: str) -> bool:
        return f"_{name_of(self.name)}_" in f"_{name_of(text)}_"


def circumstances_in(text: str, target: "Target | None") -> list[Circumstance]:
    """Only those that the profile has."""
    if not (target and (target.roles or target.flows)):
        return []
    names = dict.fromkeys(name_of("".join(groups)) for groups in _ROLE.findall(text))
    found = [Circumstance("role", name, f"_as_{name}") for name in names if name in (*target.roles, NOBODY)]
    known = known_flows(flows_of(target))
    asked = (given for given in asked_in(text, known) if given.key in known)
    return found + [Circumstance("flow", given.name, fixture_for(given)) for given in asked]


def circumstances_of(requirement: Requirement, target: "Target | None") -> list[Circumstance]:
    """What a spec quotes is the ticket's prose, and binds nothing."""
    own = re.sub(r"(?m)^ *>.*", "", requirement.acceptance)
    clauses = "\n".join(line for line in own.split("\n") if not line.startswith("##"))
    roles = circumstances_in(f"{requirement.title}\n{requirement.text}", target)
    return list(
        dict.fromkeys([*(each for each in roles if each.kind == "role"), *circumstances_in(clauses, target)])
    )


def words_of(scenario: Scenario) -> str:
    """Its steps and rows. Its title does nothing."""
    return "\n".join(parts_of(scenario.background + scenario.steps) + scenario.cells)
