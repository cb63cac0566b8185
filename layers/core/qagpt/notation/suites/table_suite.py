"""A suite from the cases of a table, unless they were written in plain words for a person to follow."""

import re
from collections import Counter
from collections.abc import Callable
from pathlib import PurePath

from qagpt.errors import InputError
from qagpt.notation.steps import StepLine
from qagpt.notation.suites.cells import LIST_MARKER, names_action, steps_in
from qagpt.notation.suites.plan import Case, Suite, written_at
from qagpt.notation.suites.table_cases import WrittenCase

# A bare line names a control to click, and "Add to cart" or "Sign in with Google" may well be one.
_SENTENCE = re.compile(
    r"(?i)(click|tap|enter|navigate|verify|ensure|observe|launch|when) \S"
    r"|\w+ ((in|to|on) )?the \S|(log ?|sign ?)in as \S|(open|visit|go to) (/|https?:)"
    r"|(\S+ ){5}\S|(\S+ ){2,4}\w+\.$"
)


def plan_table(written: list[WrittenCase], file: str) -> Suite:
    cases = [plan_case(each, file) for each in written]
    if all(re.fullmatch(r"\d+\.0", case.tc_id) for case in cases):
        # Some exporters write every number as a decimal.
        for case in cases:
            case.tc_id, case.req_id = case.tc_id.removesuffix(".0"), case.req_id.removesuffix(".0")
    req_ids = {case.req_id for case in cases}
    req_id = req_ids.pop() if len(req_ids) == 1 else PurePath(file).stem
    return Suite(req_id=req_id, file=file, cases=_numbered(cases))


def plan_case(written: WrittenCase, file: str) -> Case:
    first, columns, steps = written.first, written.columns, []
    url = first["URL"]
    for entry in written.entries:
        if entry["URL"] not in ("", url):
            url = entry["URL"]
            steps.append(StepLine("open", url, line=entry.row.line))
        steps += steps_in(entry.cells, entry.row.place, entry.lines, file, not columns.has_requirement_ids)
    tc_id = first["REQ_ID"] or ("" if columns.has_requirement_ids else first["TITLE"])
    with written_at(first.row.place, file, first.row.line):
        if not tc_id:
            raise InputError("REQ_ID is empty.", "Give the first row of every case its id.")
        if not steps:
            raise InputError("STEPS and EXPECTED are both empty.", "Fill one in, or remove the row.")
    references = [] if columns.has_requirement_ids else re.findall(r"[^\s,;]+", first["REFERENCES"])
    where = {"place": first.row.place, "line": first.row.line}
    req_id = next(iter(references), tc_id)
    said = {"title": first["TITLE"], "preconditions": written.notes.get("Preconditions", "")}
    return Case(tc_id=tc_id, req_id=req_id, url=first["URL"], steps=steps, **said, **where)


def _numbered(cases: list[Case]) -> list[Case]:
    totals = Counter(case.tc_id for case in cases)
    numbers: Counter[str] = Counter()
    for case in cases:
        shared = case.tc_id
        while totals[shared] > 1 and case.tc_id in totals:
            numbers[shared] += 1
            case.tc_id = f"{shared}_{numbers[shared]}"
    return cases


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
