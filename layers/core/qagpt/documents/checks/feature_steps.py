"""A scenario sets up, acts and observes."""

import re
from collections.abc import Iterator

from qagpt.documents.checks.rule import Basis, Rule
from qagpt.documents.checks.wording import UNOBSERVABLE, observes_nothing
from qagpt.documents.features import Scenario, Step
from qagpt.documents.findings import Finding

MISSING_STEP = Rule(
    "missing-step", "error", "Write Given, When and Then, each with a capital and on its own line."
)
DUPLICATE = Rule("duplicate-scenario", "warning", "Remove one, or make their steps differ.")

_ACTION = re.compile(
    r"(?i)(I|we|they|the (user|client|admin\w*|visitor)) "
    r"(click|press|type|enter|fill|submit|open|navigate|send|post|call|select|wait)(e?s)?\b"
)


def check(scenarios: list[Scenario], basis: Basis) -> Iterator[Finding]:
    seen: dict[object, Scenario] = {}
    for scenario in (each for each in scenarios if each.is_automated):
        if missing := _missing_steps(scenario, is_ours=basis.in_pipeline or bool(scenario.tc_id)):
            message = f"The scenario has no {' and no '.join(missing)}."
            yield MISSING_STEP.at(scenario.file, scenario.line, message)
        outcomes = [step for step in scenario.steps if step.type == "then"]
        if outcomes and all(map(_is_hollow, outcomes)):
            message = f'"{outcomes[0].keyword} {outcomes[0].text}" observes nothing.'
            yield UNOBSERVABLE.at(scenario.file, outcomes[0].line, message, sure=basis.can_invent)
        if outcomes and (first := seen.setdefault(_content(scenario), scenario)) is not scenario:
            yield DUPLICATE.at(scenario.file, scenario.line, f'This has the same steps as "{first.name}".')


def _missing_steps(scenario: Scenario, is_ours: bool) -> list[str]:
    types = {step.type for step in scenario.steps}
    if scenario.background:
        types.add("given")
    if not scenario.steps:
        return ["steps"]
    if is_ours:
        return [each.title() for each in ("given", "when", "then") if each not in types]
    return ["Then"] if "then" not in types and all(step.keyword != "*" for step in scenario.steps) else []


def _is_hollow(step: Step) -> bool:
    has_argument = bool(step.doc_string or step.table)
    return not has_argument and (
        ("<" not in step.text and observes_nothing(step.text)) or bool(_ACTION.match(step.text))
    )


def _content(scenario: Scenario) -> object:
    steps = tuple(tuple(step.parts) for step in scenario.steps)
    setting = (scenario.file, scenario.background[-1].line) if scenario.background else None
    return setting, steps, tuple(examples.rows for examples in scenario.examples)
