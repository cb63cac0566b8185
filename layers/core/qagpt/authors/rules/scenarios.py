"""Reads the examples back from the approved Gherkin."""

from collections.abc import Sequence
from dataclasses import replace

from qagpt.authors.rules import phrases
from qagpt.authors.rules.sentences import read_actions
from qagpt.codegen.cases import Case, Scenarios
from qagpt.documents.features import Scenario, Step, parse_features
from qagpt.documents.kinds import Files
from qagpt.errors import InputError
from qagpt.notation.binding import check_case, flow
from qagpt.notation.examples import DataTable, Example, Given, data_table
from qagpt.notation.given import stated_in
from qagpt.notation.parsed_ticket import refuse_if_unchecked
from qagpt.notation.roles import role_key
from qagpt.notation.variables import ENVIRONMENT_PREFIX, name_of, names_in


def read_scenarios(files: Files) -> Scenarios:
    every = parse_features(files)
    automated = [scenario for scenario in every if scenario.is_automated]
    if not automated:
        return Scenarios(every[0].feature if every else "", [], Example(), Example(), set())
    first = automated[0]
    for scenario in automated:
        if scenario.background is not first.background and _said(scenario) != _said(first):
            problem = "this scenario has another Background than the first."
            raise InputError(problem, "Give them all the same one.", file=scenario.file, line=scenario.line)
    setup, cleanup, declared = _background(first)
    cases = [_case(scenario) for scenario in automated]
    bound = {*declared, *flow(setup).captures, *flow(setup).inputs}
    from_sign_in = (step.text for step in first.background if phrases.slots(phrases.FROM_SIGN_IN, step.text))
    bound.update(*map(names_in, from_sign_in))
    for scenario, case in zip(automated, cases, strict=True):
        check_case(case.example, bound, cleanup, scenario.file)
    return Scenarios(first.feature, cases, setup, cleanup, declared)


def _said(scenario: Scenario) -> list[list[str]]:
    return [step.parts for step in scenario.background]


def _background(scenario: Scenario) -> tuple[Example, Example, set[str]]:
    steps: dict[str, list[Step]] = {phrases.SETUP: [], phrases.CLEANUP: []}
    part, declared = phrases.SETUP, set()
    for step in scenario.background:
        if step.text in steps:
            part = step.text
        elif secret := phrases.slots(phrases.SECRET, step.text):
            declared.add(name_of(secret[0].removeprefix(ENVIRONMENT_PREFIX)))
        elif not phrases.slots(phrases.FROM_SIGN_IN, step.text):
            steps[part].append(step)
    setup, cleanup = (_example(each, scenario.file, is_fixture=True) for each in steps.values())
    return setup, cleanup, declared


def _case(scenario: Scenario) -> Case:
    headers = scenario.examples[0].header if scenario.examples else ()
    steps = [_with_variables(step, headers) for step in scenario.steps if step.text != phrases.SIGNED_OUT]
    signed_out = len(steps) < len(scenario.steps)
    example = replace(_example(steps, scenario.file), table=_table(scenario))
    if not example or not scenario.tc_id:
        remedy = "Give it steps and a @TC_ tag, or tag it @not_automated."
        raise InputError("this scenario can't become a test.", remedy, file=scenario.file, line=scenario.line)
    refuse_if_unchecked(example, scenario.file)
    return Case(scenario.tc_id, scenario.name, scenario.requirements, example, signed_out)


def _example(steps: list[Step], file: str, is_fixture: bool = False) -> Example:
    """Its flows and its role come before its actions."""
    given: list[Given] = []
    role, at = "", 0
    for step in steps:
        if step.text.lower().startswith("the flow ") and (stated := stated_in(step.text, step.line)):
            given += stated
        elif not role and (named := phrases.slots(phrases.AS_ROLE, step.text)):
            role = role_key(named[0])
        elif step.text not in (phrases.APPLICATION, phrases.CODE):
            break
        at += 1
    return Example(read_actions(steps[at:], file, is_fixture), role=role, given=tuple(given))


def _with_variables(step: Step, headers: Sequence[str]) -> Step:
    for header in headers:
        placeholder, variable = f"<{header}>", f"{{{{{name_of(header)}}}}}"
        doc_string = step.doc_string and step.doc_string.replace(placeholder, variable)
        step = replace(step, text=step.text.replace(placeholder, variable), doc_string=doc_string)
    return step


def _table(scenario: Scenario) -> DataTable | None:
    if not scenario.examples:
        return None
    first = scenario.examples[0]
    rows = [(first.line + 1, first.header)]
    for examples in scenario.examples:
        if examples.header != first.header:
            problem = "these Examples have other columns than the first."
            raise InputError(problem, "Use the same columns.", file=scenario.file, line=examples.line)
        rows += enumerate(examples.rows, examples.line + 2)
    return data_table(rows, scenario.file)
