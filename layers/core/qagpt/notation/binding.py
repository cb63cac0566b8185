"""Where each variable gets its value: the data row, a capture or the environment."""

import re
from collections.abc import Collection, Container, Iterator, Sequence
from dataclasses import dataclass

from qagpt.errors import InputError
from qagpt.notation.examples import Example, uses_of
from qagpt.notation.http import Exchange, Request, Response
from qagpt.notation.http_checks import check_exchange, refuse_non_values
from qagpt.notation.matchers import whole_variables
from qagpt.notation.mistakes import Mistakes
from qagpt.notation.variables import ANY, MATCHER, UNIQUE, Use, environment_name, names_in

_EXPECTATION = re.compile(r"(^|_)(expect(s|ed)?|status|result|response|returns|output|error|raises)(_|$)")


@dataclass(frozen=True)
class Flow:
    """One example's variables, each with its first mention."""

    captures: dict[str, Use]
    # What it needs from elsewhere.
    inputs: dict[str, Use]
    # The captures that it mentions again.
    reused: set[str]


def flow(example: Example, bound: Container[str] = ()) -> Flow:
    """Only a variable that is not bound, and is first mentioned in a response, is a capture."""
    found = Flow({}, {}, set())
    for use in example.uses:
        if use.name in (ANY, UNIQUE, *example.provided) or (use.name in example.columns and not use.in_cell):
            continue
        if use.name in found.captures:
            found.reused.add(use.name)
        elif use.name not in found.inputs:
            is_capture = use.in_response and use.name not in bound
            (found.captures if is_capture else found.inputs)[use.name] = use
    return found


def text_captures(example: Example, bound: Container[str] = ()) -> set[str]:
    """The captures that come from a header or from part of a text, and so have no type."""
    captures, typed = flow(example, bound).captures, set()
    for action in example.actions:
        if isinstance(action, Exchange) and (response := action.response) and response.body:
            first_here = {use.name for use in action.uses if captures.get(use.name) == use}
            in_body = {name for name in first_here if captures[name].line >= response.body_line}
            typed |= in_body.intersection(whole_variables([part.json for part in response.parts]))
    return captures.keys() - typed


def environment_of(
    cases: Sequence[Example], setup: Example, cleanup: Example, declared: Collection[str] = ()
) -> dict[str, Use]:
    """The variables that must come from the environment, given those that are known to."""
    before = flow(setup, declared)
    flows = [flow(case, {*declared, *before.captures, *before.inputs}) for case in cases]
    needed = dict(before.inputs)
    for name, use in (entry for case in flows for entry in case.inputs.items()):
        if name not in before.captures:
            needed.setdefault(name, use)
    from_cases = {*before.captures, *(name for case in flows for name in case.captures)}
    from_cases |= {name for case in cases for name in (*case.columns, *case.provided)}
    after = flow(cleanup, {*declared, *from_cases, *needed})
    return needed | {
        name: use for name, use in after.inputs.items() if name not in from_cases and name not in needed
    }


def check_variables(
    cases: Sequence[Example], setup: Example, cleanup: Example, environment: Collection[str], file: str
) -> None:
    """Refuses a misplaced {{any}}, and a capture that nothing uses, which is most likely a typo."""
    before = flow(setup, environment)
    bound = {*environment, *before.captures}
    from_cases = {name for case in cases for name in flow(case, bound).captures}
    from_cases |= {name for case in cases for name in (*case.columns, *case.provided)}
    with Mistakes() as mistakes:
        for fixture in (setup, cleanup):
            with mistakes.noted():
                _refuse_misplaced_any(fixture, file)
        mistakes.found += _unused(
            before, {use.name for later in (*cases, cleanup) for use in later.uses}, file
        )
        mistakes.found += _unused(flow(cleanup, bound | from_cases), set(), file)
        for case in cases:
            with mistakes.noted():
                check_case(case, bound, cleanup, file)
            with mistakes.noted():
                _refuse_unchecked_column(case, cleanup, file)


def check_case(case: Example, bound: Container[str], cleanup: Example, file: str) -> None:
    with Mistakes() as mistakes:
        mistakes.found += _unused(flow(case, bound), {use.name for use in cleanup.uses}, file)
        _refuse_misplaced_any(case, file)
        _check_matchers_in_cells(case, file)


def _unused(found: Flow, used_later: set[str], file: str) -> Iterator[InputError]:
    for name, use in found.captures.items():
        if name not in found.reused and name not in used_later:
            problem = f"{{{{{name}}}}} captures a value that is never used, so it would match anything."
            remedy = f"Correct its name, write {{{{{ANY}}}}}, or set {environment_name(name)}."
            yield InputError(problem, remedy, file=file, line=use.line)


def _check_matchers_in_cells(case: Example, file: str) -> None:
    if not case.table:
        return
    sent = {use.name for action in case.actions for use in uses_of(action) if not use.in_response}
    for row in case.table.rows:
        for name, cell in zip(case.columns, row.cells, strict=True):
            if MATCHER.search(cell) and name in sent:
                refuse_non_values(cell, file, row.line)
            elif MATCHER.search(cell):
                response = Response(status="200", line=row.line, body=cell, body_line=row.line)
                check_exchange(
                    Exchange(Request(method="GET", target="/", line=row.line), response), file, True
                )


def _refuse_unchecked_column(case: Example, cleanup: Example, file: str) -> None:
    """A column that nothing uses is a remark, and its rows would pass whatever it says."""
    if not case.table:
        return
    used = {use.name for example in (case, cleanup) for use in example.uses}
    used.update(name for row in case.table.rows for name in names_in(" ".join(row.cells)))
    for name in case.columns:
        if name not in used and _EXPECTATION.search(name):
            problem = f"the example does not use the column {name}, so nothing would check it."
            remedy = f"Write {{{{{name}}}}} where its value belongs. If it is a remark, call it note."
            raise InputError(problem, remedy, file=file, line=case.table.line)


def _refuse_misplaced_any(example: Example, file: str) -> None:
    for use in example.uses:
        if use.name == ANY and not use.in_response:
            remedy = "Write the value itself. In `pycon` output the wildcard is three dots."
            raise InputError("{{any}} is only for an expected response.", remedy, file=file, line=use.line)
