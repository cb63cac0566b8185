"""The scenarios keep the spec's roles, flows and values."""

from collections import defaultdict
from collections.abc import Iterator

from qagpt.documents.checks.rule import Basis, Findings, Rule, listed
from qagpt.documents.circumstances import circumstances_of, words_of
from qagpt.documents.examples import example_values
from qagpt.documents.expectations import texts_of, values_of
from qagpt.documents.features import Scenario, parts_of
from qagpt.documents.spec import Requirement
from qagpt.documents.values import Haystack, Value, values_in

DROPPED_CIRCUMSTANCE = Rule(
    "dropped-role-or-flow",
    "error",
    'Write `Given the user is signed in as NAME`, or `Given the flow "NAME" has run`.',
)
DROPPED = Rule("dropped-value", "error", "Write the spec's value, unchanged, in a step or in Examples.")
INVENTED = Rule("invented-value", "error", "Expect only what the spec states.")
UNAUTOMATED = Rule("example-not-automated", "error", "Write the example's steps, and remove @not_automated.")


def check_circumstances(scenarios: list[Scenario], basis: Basis) -> Findings:
    """A requirement's roles and flows reach its scenarios."""
    for requirement in basis.spec.requirements if basis.spec else ():
        wanted = circumstances_of(requirement, basis.context.target)
        own = [
            each for each in scenarios if wanted and each.is_automated and requirement.id in each.requirements
        ]
        said = "\n".join(map(words_of, own))
        if own and (lost := [each for each in wanted if not each.is_named_in(said)]):
            message = f"{requirement.id} names {listed(lost)}, which none of its scenarios has."
            yield DROPPED_CIRCUMSTANCE.at(own[0].file, own[0].line, message, sure=basis.binds_values)


def check_values(scenarios: list[Scenario], basis: Basis) -> Findings:
    """The values that the spec expects reach the scenarios, and the scenarios expect no others."""
    if not basis.spec:
        return
    covering = defaultdict(list)
    for scenario in scenarios:
        for named in scenario.requirements:
            covering[named].append(scenario)
    for requirement in basis.spec.requirements:
        if covering[requirement.id]:
            yield from _dropped(requirement, covering[requirement.id], basis)
    if basis.can_invent:
        specified = Haystack(block.text for block in basis.spec.blocks)
        for scenario in (each for each in scenarios if each.is_automated):
            yield from _invented(scenario, specified, basis)


def _dropped(requirement: Requirement, scenarios: list[Scenario], basis: Basis) -> Findings:
    first = next((each for each in scenarios if each.is_automated), None)
    from_examples = dict(_example_values(requirement))
    if first is None:
        if from_examples:
            message = f"{requirement.id} has an example, but none of its scenarios is automated."
            yield UNAUTOMATED.at(scenarios[0].file, scenarios[0].line, message, sure=basis.binds_values)
        return
    wanted = (dict(_prose_values(requirement)) if basis.can_invent else {}) | from_examples
    backgrounds = {step for scenario in scenarios for step in scenario.background}
    said = Haystack([text for each in scenarios for text in texts_of(each)] + parts_of(backgrounds))
    if lost := [value for value in wanted if value not in said]:
        sure = basis.binds_values and any(wanted[value] for value in lost)
        message = f"{requirement.id} gives {listed(lost)}, which none of its scenarios has."
        yield DROPPED.at(first.file, first.line, message, sure=sure)


def _example_values(requirement: Requirement) -> Iterator[tuple[Value, bool]]:
    """Each value of the examples and their data rows, and whether it must be kept."""
    has_example = False
    for block in requirement.blocks:
        if block.is_example:
            has_example = True
            for each in sorted(example_values(block.language, block.text), key=lambda each: each.is_expected):
                yield each.value, each.is_expected or each.value.kind != "path"
        elif block.kind == "row" and has_example:
            yield from ((Value("text", cell), True) for cell in block.cells)


def _prose_values(requirement: Requirement) -> Iterator[tuple[Value, bool]]:
    """What both the requirement and its Then state is binding. Sample data may be replaced."""
    stated = Haystack([requirement.text])
    samples = Haystack([*requirement.given, *requirement.when])
    for value in (value for text in requirement.given + requirement.when for value in values_in(text)):
        if value.kind == "number" and value in stated:
            yield value, False
    for value in (value for text in requirement.then for value in values_in(text)):
        if value.kind == "status" or (value.is_message and (value in stated or value not in samples)):
            yield value, True
        elif value in stated:
            yield value, value.kind == "number" and value.text not in ("0", "1")


def _invented(scenario: Scenario, specified: Haystack, basis: Basis) -> Findings:
    inputs = Haystack(parts_of(step for step in scenario.background + scenario.steps if step.type != "then"))
    echoed = set(values_of(scenario, "given", "when"))
    invented = [
        value
        for value in values_of(scenario, "then")
        if (value.kind == "status" or (value.is_message and value not in inputs and value not in echoed))
        and value not in specified
    ]
    if invented:
        sure = basis.binds_values and any(value.kind == "status" for value in invented)
        message = f"The scenario expects {listed(invented)}, which the spec doesn't give."
        yield INVENTED.at(scenario.file, scenario.line, message, sure=sure)
