"""Tells cases that were written for a person to follow from those in the notation of steps."""

import re
from collections.abc import Callable

from qagpt.errors import InputError
from qagpt.notation.suites.cells import LIST_MARKER, names_action
from qagpt.notation.suites.table_cases import WrittenCase

# A bare line names a control to click, and "Add to cart" or "Sign in with Google" may well be one.
_SENTENCE = re.compile(
    r"(?i)(click|tap|enter|navigate|verify|ensure|observe|launch|when) \S"
    r"|\w+ ((in|to|on) )?the \S|(log ?|sign ?)in as \S|(open|visit|go to) (/|https?:)"
    r"|(\S+ ){5}\S|(\S+ ){2,4}\w+\.$"
)


def in_plain_words(cases: list[WrittenCase], file: str) -> list[bool]:
    """For each case. Where no case names an action, one sentence shows how all were written."""
    lines = [_steps(case, file) for case in cases]
    has_action = [any(map(names_action, each)) for each in lines]
    has_sentence = [any(map(_is_sentence, each)) for each in lines]
    if not any(has_action):
        return [any(has_sentence)] * len(cases)
    return [sentence and not action for action, sentence in zip(has_action, has_sentence, strict=True)]


def refuse_plain_words(cases: list[WrittenCase], file: str, warn: Callable[[str], object]) -> None:
    """A table with our own headings, or with some cases that can be run, only gets a warning."""
    plain = [case for case, is_plain in zip(cases, in_plain_words(cases, file), strict=True) if is_plain]
    found = ((case, step) for case in plain for step in _steps(case, file) if _is_sentence(step))
    case, step = next(found, (None, ""))
    if case is None:
        return
    problem = (
        f'{case.first.row.place}: "{step[:60]}" is in plain words, where a suite needs an element\'s name.'
    )
    remedy = (
        f"To have a model automate such cases, set LLM_PROVIDER and use `qagpt run {file}`. "
        "Or write each step as `target | action | value`."
    )
    if len(plain) == len(cases) and not case.columns.has_requirement_ids:
        raise InputError(problem, remedy, file=file, line=case.first.row.line)
    warn(f"{file}:{case.first.row.line}: warning: {problem} {remedy}")


def _is_sentence(step: str) -> bool:
    """One that starts with "Given" may name a flow."""
    return not step.lower().startswith("given ") and bool(_SENTENCE.match(step))


def _steps(case: WrittenCase, file: str) -> list[str]:
    lines = (line for cells in case.step_cells(file) for line in cells.get("STEPS", "").splitlines())
    bare = (line[marker.end() :] if (marker := LIST_MARKER.match(line)) else line for line in lines)
    return [" ".join(line.split()) for line in bare]
