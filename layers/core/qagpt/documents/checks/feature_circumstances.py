"""A requirement's roles and flows reach its scenarios."""

from collections.abc import Iterator

from qagpt.documents.checks.rule import Basis, Rule, listed
from qagpt.documents.circumstances import circumstances_of, words_of
from qagpt.documents.features import Scenario
from qagpt.documents.findings import Finding

DROPPED = Rule(
    "dropped-role-or-flow",
    "error",
    'Write `Given the user is signed in as NAME`, or `Given the flow "NAME" has run`.',
)


def check(scenarios: list[Scenario], basis: Basis) -> Iterator[Finding]:
    for requirement in basis.spec.requirements if basis.spec else ():
        wanted = circumstances_of(requirement, basis.context.target)
        own = [
            each for each in scenarios if wanted and each.is_automated and requirement.id in each.requirements
        ]
        said = "\n".join(map(words_of, own))
        if own and (lost := [each for each in wanted if not each.is_named_in(said)]):
            message = f"{requirement.id} names {listed(lost)}, which none of its scenarios has."
            yield DROPPED.at(own[0].file, own[0].line, message, sure=basis.binds_values)
