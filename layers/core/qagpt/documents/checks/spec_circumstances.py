"""The roles and flows that a ticket names reach the spec."""

from collections.abc import Iterator

from qagpt.documents.checks.rule import Basis, Rule, listed
from qagpt.documents.circumstances import circumstances_in, circumstances_of
from qagpt.documents.findings import Finding
from qagpt.documents.spec import Spec

DROPPED = Rule(
    "dropped-role-or-flow",
    "error",
    'End the requirement\'s heading with (as NAME), or write `the flow "NAME" has run` in its Given.',
)


def check(spec: Spec, basis: Basis) -> Iterator[Finding]:
    if not basis.can_invent:
        return
    target, test_data = basis.context.target, spec.sections.get("Test Data")
    kept = {each for requirement in spec.requirements for each in circumstances_of(requirement, target)}
    kept.update(circumstances_in(test_data.text, target) if test_data else ())
    if lost := [each for each in circumstances_in(basis.context.ticket, target) if each not in kept]:
        message = f"The ticket names {listed(lost)}, which no requirement has."
        yield DROPPED.at(spec.file, 1, message, sure=basis.binds_values)
