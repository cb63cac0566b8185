"""Turns Gherkin steps back into the actions that they were written from."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from qagpt.authors.rules import phrases
from qagpt.authors.rules.phrases import slots
from qagpt.documents.features import Step
from qagpt.errors import InputError
from qagpt.notation.examples import Action
from qagpt.notation.http import (
    REQUEST_LINE,
    STATUS_LINE,
    Exchange,
    Header,
    Message,
    Request,
    Response,
    check_exchange,
)
from qagpt.notation.pycon import Statement, check_statement
from qagpt.notation.steps import parse_step

_CONTEXT = (phrases.APPLICATION, phrases.CODE, phrases.NO_ERROR)
_Message = TypeVar("_Message", bound=Message)


def read_actions(steps: Sequence[Step], file: str, is_fixture: bool = False) -> tuple[Action, ...]:
    actions: list[Action] = []
    for step in (step for step in steps if step.text not in _CONTEXT):
        if actions and not step.table and (extended := _extended(actions[-1], step)):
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
        is_bare = step.doc_string is None
        return (
            Exchange(
                Request(
                    method=sent[0] if "{" in sent[0] else sent[0].upper(), target=sent[1], line=step.line
                ),
                None,
            )
            if is_bare
            else None
        )
    if (source := _code(phrases.RUNS, step)) is not None:
        return Statement(source, step.doc_string_line or step.line)
    if step.text == phrases.VERBATIM_STEP:
        return parse_step(step.doc_string or "", file, step.line)
    if browser_step := phrases.step_in(step.text, step.line):
        # Parsed only to be refused as it would be in a ticket.
        parse_step(str(browser_step), file, step.line)
        return browser_step
    return None


def _extended(action: Action, step: Step) -> Action | None:
    """The action with what this step adds to it, or None when the step is about something else."""
    if isinstance(action, Statement) and not action.expected:
        for phrase in (phrases.RESULT, phrases.RAISES):
            if (expected := _code(phrase, step)) is not None:
                return replace(action, expected=expected, raises=phrase == phrases.RAISES)
    if not isinstance(action, Exchange):
        return None
    if action.response:
        bodies = (phrases.RESPONSE_JSON, phrases.RESPONSE_TEXT)
        response = _with(action.response, step, phrases.RESPONSE_HEADER, bodies)
        return replace(action, response=response) if response else None
    if (status := slots(phrases.STATUS, step.text)) and (line := STATUS_LINE.fullmatch(f"HTTP {status[0]}")):
        return replace(action, response=Response(status=line["status"], line=step.line))
    request = _with(action.request, step, phrases.REQUEST_HEADER, (phrases.REQUEST_BODY,))
    return replace(action, request=request) if request else None


def _with(message: _Message, step: Step, header_phrase: str, body_phrases: Sequence[str]) -> _Message | None:
    if header := slots(header_phrase, step.text):
        return replace(message, headers=(*message.headers, Header(header[0], header[1], step.line)))
    if step.text in body_phrases and step.doc_string and not message.body:
        return replace(message, body=step.doc_string, body_line=step.doc_string_line)
    return None


def _code(phrase: str, step: Step) -> str | None:
    if inline := slots(f"{phrase} `{{}}`", step.text):
        return inline[0]
    return step.doc_string if step.text == f"{phrase}:" else None
