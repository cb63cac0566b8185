"""Each of the strategy's cases has a well-formed scenario."""

import re

from qagpt.documents.checks.rule import Basis, Findings, Rule, listed
from qagpt.documents.checks.wording import UNOBSERVABLE, observes_nothing
from qagpt.documents.expectations import PLACEHOLDER
from qagpt.documents.features import Examples, Scenario, Step, parts_of
from qagpt.documents.strategy import TYPES, Case

MISSING_TAG = Rule("missing-tag", "error", 'Tag the scenario like "@TC_LOGIN_001 @functional @P0 @FR-001".')
WRONG_TAG = Rule(
    "wrong-tag", "error", "Use the type, priority and requirements that the strategy gives the case."
)
MISSING = Rule("missing-scenario", "error", "Write it, and tag it @not_automated if it can't be automated.")
EXTRA = Rule("extra-scenario", "error", "Keep one scenario for each of the strategy's cases.")
MISSING_STEP = Rule(
    "missing-step", "error", "Write Given, When and Then, each with a capital and on its own line."
)
DUPLICATE = Rule("duplicate-scenario", "warning", "Remove one, or make their steps differ.")
EMPTY = Rule(
    "empty-outline", "error", "Add Examples with a header and at least one row, or make it a Scenario."
)
UNBOUND = Rule(
    "unbound-placeholder", "error", "Add the column to Examples, or correct the placeholder's name."
)
UNUSED = Rule("unused-column", "error", "Use it as a <placeholder> in a step, or remove the column.")

_ACTION = re.compile(
    r"(?i)(I|we|they|the (user|client|admin\w*|visitor)) "
    r"(click|press|type|enter|fill|submit|open|navigate|send|post|call|select|wait)(e?s)?\b"
)

_LABEL = re.compile(r"(?i)(row[ _]?)?id|case|description|note|comment|why|reason|scenario|example|label")
_HTML_TAG = re.compile(r"(?i)script|b|i|u|p|br|hr|em|div|span|img|h\d|html|svg")
# Words, perhaps with a unit in brackets. An address, a header file, markup and a comparison are none.
_NAME = re.compile(r"(?!.*\.(h|hpp)$)\w+([ .-]\w+)*( ?\([^()]*\)|[?#%])?")


def check_cases(scenarios: list[Scenario], basis: Basis) -> Findings:
    """There is one scenario for each of the strategy's cases, and its tags agree with the case."""
    if not basis.is_ours:
        return
    cases = {case.id: case for case in basis.strategy.cases} if basis.strategy else {}
    written: dict[str, Scenario] = {}
    for scenario in scenarios:
        place = scenario.file, scenario.line
        if missing := _missing_tags(scenario, cases.get(scenario.tc_id)):
            yield MISSING_TAG.at(*place, f"The scenario has no {' and no '.join(missing)} tag.")
        if len(scenario.case_tags) > 1:
            yield EXTRA.at(*place, f"The scenario is tagged as several cases: {listed(scenario.case_tags)}.")
        elif scenario.tc_id and (first := written.setdefault(scenario.tc_id, scenario)) is not scenario:
            yield EXTRA.at(*place, f"{scenario.tc_id} already has a scenario, at {first.file}:{first.line}.")
        elif case := cases.get(scenario.tc_id):
            yield from _disagreements(scenario, case)
        elif scenario.tc_id and basis.strategy:
            yield EXTRA.at(*place, f"The strategy has no {scenario.tc_id}.")
    for case in cases.values():
        if case.id not in written and scenarios:
            message = f'{case.id} "{case.title}" has no scenario.'
            yield MISSING.at(scenarios[-1].file, scenarios[-1].line, message)


def _missing_tags(scenario: Scenario, case: Case | None) -> list[str]:
    has_type = scenario.type or (case and case.type not in TYPES)
    tags = {
        "case": scenario.tc_id,
        "type": has_type,
        "priority": scenario.priority,
        "requirement": scenario.requirements,
    }
    return [name for name, tag in tags.items() if not tag]


def _disagreements(scenario: Scenario, case: Case) -> Findings:
    place = scenario.file, scenario.line
    if scenario.requirements and not set(case.requirements) <= set(scenario.requirements):
        message = (
            f"{case.id} covers {listed(case.requirements)}, but is tagged {listed(scenario.requirements)}."
        )
        yield WRONG_TAG.at(*place, message)
    tags = {tag.lower() for tag in scenario.tags}
    for tagged, planned in ((scenario.type, case.type), (scenario.priority, case.priority)):
        if tagged and planned.lower() not in tags:
            message = f"{case.id} is {planned}, but is tagged @{tagged}."
            yield WRONG_TAG.at(*place, message, sure=case.type in TYPES)


def check_steps(scenarios: list[Scenario], basis: Basis) -> Findings:
    """A scenario sets up, acts and observes."""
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


def check_outlines(scenarios: list[Scenario], basis: Basis) -> Findings:
    """An outline has rows to run, and its placeholders and columns match."""
    for scenario in (each for each in scenarios if each.is_outline):
        if not scenario.examples:
            message = "The outline has no Examples, so it would run nothing."
            yield EMPTY.at(scenario.file, scenario.line, message)
        for examples in scenario.examples:
            if examples.rows:
                yield from _placeholders(scenario, examples, basis)
            else:
                message = "These Examples have no rows, so they run nothing."
                yield EMPTY.at(scenario.file, examples.line, message)


def _placeholders(scenario: Scenario, examples: Examples, basis: Basis) -> Findings:
    columns = set(examples.header)
    for step in scenario.steps:
        names = [name for name in PLACEHOLDER.findall(step.text) if f"</{name}>" not in step.text]
        names = [name for name in names if _NAME.fullmatch(name) and not _HTML_TAG.fullmatch(name)]
        if unbound := [f"<{name}>" for name in names if name not in columns]:
            message = f"Examples has no column for {listed(unbound)}."
            yield UNBOUND.at(scenario.file, step.line, message, sure=basis.can_invent)
    texts = [scenario.name, *parts_of(scenario.steps)]
    used = columns & {name for text in texts for name in PLACEHOLDER.findall(text)}
    if unused := [
        column for column in examples.header if column not in used and not _LABEL.fullmatch(column)
    ]:
        sure = not used and basis.can_invent
        yield UNUSED.at(scenario.file, examples.line, f"No step uses the column {listed(unused)}.", sure=sure)
