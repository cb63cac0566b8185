"""Reads the examples back from the approved Gherkin."""

from collections.abc import Sequence
from dataclasses import replace

from qagpt.authors.rules import phrases
from qagpt.authors.rules.phrases import slots
from qagpt.codegen.cases import Case, Scenarios
from qagpt.documents.features import Scenario, Step, parse_features
from qagpt.documents.kinds import Files
from qagpt.errors import InputError
from qagpt.notation.binding import check_case, flow
from qagpt.notation.directives import seconds_in
from qagpt.notation.examples import Action, DataTable, Example, Given, data_table
from qagpt.notation.given import stated_in
from qagpt.notation.http import (
    FILE_LINE,
    REQUEST_LINE,
    STATUS_LINE,
    Exchange,
    Header,
    Request,
    Response,
)
from qagpt.notation.http_checks import check_exchange
from qagpt.notation.matchers import from_words
from qagpt.notation.parsed_ticket import refuse_if_unchecked
from qagpt.notation.pycon import Statement, check_statement
from qagpt.notation.roles import role_key
from qagpt.notation.steps import parse_step
from qagpt.notation.variables import name_of, names_in
from qagpt.runtime.secrets import VARIABLE_PREFIX

_CONTEXT = (phrases.APPLICATION, phrases.CODE, phrases.NO_ERROR)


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
    from_sign_in = (step.text for step in first.background if slots(phrases.FROM_SIGN_IN, step.text))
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
        elif secret := slots(phrases.SECRET, step.text):
            declared.add(name_of(secret[0].removeprefix(VARIABLE_PREFIX)))
        elif not slots(phrases.FROM_SIGN_IN, step.text):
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
        elif not role and (named := slots(phrases.AS_ROLE, step.text)):
            role = role_key(named[0])
        elif step.text not in (phrases.APPLICATION, phrases.CODE):
            break
        at += 1
    return Example(_read_actions(steps[at:], file, is_fixture), role=role, given=tuple(given))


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


def _read_actions(steps: Sequence[Step], file: str, is_fixture: bool) -> tuple[Action, ...]:
    """The actions that the steps were written from."""
    actions: list[Action] = []
    for step in (step for step in steps if step.text not in _CONTEXT):
        if actions and not step.table and (extended := _extended(actions[-1], step, file)):
            actions[-1] = extended
        elif not step.table and (action := _started(step, file)):
            actions.append(action)
        else:
            raise InputError(
                f'the rules author does not know the step "{step.text}" in this place.',
                "Word it like the steps that it wrote, or tag the scenario @not_automated.",
                file=file,
                line=step.line,
            )
    for action in actions:
        if isinstance(action, Exchange):
            check_exchange(action, file, needs_response=not is_fixture)
        elif isinstance(action, Statement):
            check_statement(action, file)
    return tuple(actions)


def _started(step: Step, file: str) -> Action | None:
    if (sent := slots(phrases.SENDS, step.text)) and REQUEST_LINE.fullmatch(" ".join(sent)):
        method = sent[0] if "{" in sent[0] else sent[0].upper()
        request = Request(method=method, target=sent[1], line=step.line)
        return Exchange(request, None) if step.doc_string is None else None
    if (source := _code(phrases.RUNS, step)) is not None:
        return Statement(source, step.doc_string_line or step.line)
    if step.text == phrases.VERBATIM_STEP:
        return parse_step(step.doc_string or "", file, step.line)
    if browser_step := phrases.step_in(step.text, step.line):
        # Parsed only to be refused as it would be in a ticket.
        parse_step(str(browser_step), file, step.line)
        return browser_step
    return None


def _extended(action: Action, step: Step, file: str) -> Action | None:
    """The action with what this step adds to it, or None when the step is about something else."""
    if isinstance(action, Statement) and not action.expected:
        for phrase in (phrases.RESULT, phrases.RAISES):
            if (expected := _code(phrase, step)) is not None:
                return replace(action, expected=expected, raises=phrase == phrases.RAISES)
    if not isinstance(action, Exchange):
        return None
    if action.response:
        response = _expecting(action.response, step, file)
        return replace(action, response=response) if response else None
    if (status := slots(phrases.STATUS, step.text)) and (line := STATUS_LINE.fullmatch(f"HTTP {status[0]}")):
        return replace(action, response=Response(status=line["status"], line=step.line))
    request = _sending(action.request, step, file)
    return replace(action, request=request) if request else None


def _sending(request: Request, step: Step, file: str) -> Request | None:
    if header := slots(phrases.REQUEST_HEADER, step.text):
        return replace(request, headers=(*request.headers, Header(header[0], header[1], step.line)))
    if step.text == phrases.REQUEST_BODY and step.doc_string and not request.body:
        return replace(request, body=step.doc_string, body_line=step.doc_string_line)
    if repeated := slots(phrases.REPEATED, step.text):
        return replace(request, within=seconds_in(repeated[0], file, step.line))
    role = slots(phrases.SENT_AS, step.text)
    return replace(request, role=role[0]) if role else None


def _expecting(response: Response, step: Step, file: str) -> Response | None:
    if header := slots(phrases.RESPONSE_HEADER_IS, step.text):
        name, said = header
        is_quoted = len(said) > 1 and said[0] == said[-1] == '"'
        added = Header(name, said[1:-1] if is_quoted else from_words(said), step.line)
        return replace(response, headers=(*response.headers, added)) if is_quoted or added.value else None
    if not (text := _body_in(step)):
        return None
    line = step.doc_string_line or step.line
    body, body_line = (f"{response.body}\n{text}", response.body_line) if response.body else (text, line)
    extended = replace(response, body=body, body_line=body_line)
    # Such a doc string would be taken for a text to look for. Broken JSON is refused later, with its cause.
    if step.text == phrases.RESPONSE_JSON and not text.lstrip().startswith(("{", "[")):
        remedy = f'Correct it, or write "{phrases.RESPONSE_TEXT}" for a text.'
        raise InputError("the expected body is no JSON object or array.", remedy, file=file, line=line)
    return extended if len(extended.parts) > len(response.parts) else None


def _body_in(step: Step) -> str:
    """The lines of an expected body that the step stands for."""
    if step.text in (phrases.RESPONSE_JSON, phrases.RESPONSE_TEXT):
        return step.doc_string or ""
    if unwanted := slots(phrases.RESPONSE_LACKS, step.text):
        return f"{{{{$not {unwanted[0]}}}}}"
    if name := slots(phrases.RESPONSE_FILE, step.text):
        return f"< {name[0]}" if FILE_LINE.fullmatch(f"< {name[0]}") else f"< ./{name[0]}"
    said = slots(phrases.RESPONSE_BODY_IS, step.text)
    return from_words(said[0]) if said else ""


def _code(phrase: str, step: Step) -> str | None:
    if inline := slots(f"{phrase} `{{}}`", step.text):
        return inline[0]
    return step.doc_string if step.text == f"{phrase}:" else None
