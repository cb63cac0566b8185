"""Holds the flows and the roles that an example names to those of the team's profile."""

from collections.abc import Iterator
from difflib import get_close_matches

from qagpt.errors import InputError
from qagpt.notation.binding import flow
from qagpt.notation.examples import Example, Given, uses_of
from qagpt.notation.flows import Flows, flows_of, known_flows, needed_by
from qagpt.notation.given import asked_in, sentence_for
from qagpt.notation.http import Exchange
from qagpt.notation.mistakes import Mistakes
from qagpt.notation.roles import DEFAULT, NOBODY, acting, is_switch, role_key, roles_meant
from qagpt.notation.sign_in import captures_by_role
from qagpt.notation.steps import StepLine
from qagpt.notation.variables import sole_variable
from qagpt.target import Target

MOST_LISTED = 10


def flow_mistakes(example: Example, setup: Example, flows: Flows, file: str) -> Iterator[InputError]:
    mentioned = {use.name for use in example.uses}
    for given in example.given:
        if given.key not in flows:
            problem = f'the team has no flow named "{given.name}".'
            yield InputError(problem, _flow_remedy(given, flows), file=file, line=given.line)
            continue
        real = flows[given.key].given
        if {*given.provides} - {*real.provides} or (mentioned & {*real.provides}) - {*example.provided}:
            problem = f'this does not say what the flow "{real.name}" gives.'
            yield InputError(problem, f"Write: {sentence_for(real)}", file=file, line=given.line)
    yield from _clashes(example, setup, flows, file)
    for step in (each for each in example.actions if isinstance(each, StepLine)):
        if flows_asked_by(step, flows):
            problem = f'"{step.target}" would be taken for something to click.'
            yield InputError(problem, "Move the line up, above the steps.", file=file, line=step.line)


def refuse_bad_flows(target: Target, file: str) -> None:
    flows = flows_of(target, file)
    with Mistakes() as mistakes:
        for each in flows.values():
            mistakes.found += flow_mistakes(each.example, Example(), flows, file)
            for example in (each.example, each.cleanup):
                mistakes.found += role_mistakes(example, target, file, each.given.line)


def flows_asked_by(step: StepLine, flows: Flows) -> list[Given]:
    """A line with no action that says "Given" and a flow's name."""
    is_said = step.action == "click" and step.target.lower().startswith("given")
    return asked_in(step.target, known_flows(flows), step.line) if is_said else []


def _flow_remedy(given: Given, flows: Flows) -> str:
    if not flows:
        return "Name the file of its flows as `flows` in qagpt.toml."
    nearest = get_close_matches(given.key, flows, n=MOST_LISTED, cutoff=0)
    names = ", ".join(f'"{flows[key].given.name}"' for key in nearest)
    return f"Its flows {'include' if len(flows) > MOST_LISTED else 'are'} {names}."


def _clashes(example: Example, setup: Example, flows: Flows, file: str) -> Iterator[InputError]:
    """One value would replace the other, and a clean-up would then remove the wrong thing."""
    owners = {} if example is setup else dict.fromkeys(flow(setup).captures, "the Setup")
    for each in needed_by([example], flows):
        for name in (name for name in each.given.provides if name not in each.example.provided):
            if name in owners or name in example.columns:
                other = owners.get(name, "a column")
                problem = f'the flow "{each.given.name}" and {other} both give {{{{{name}}}}}.'
                yield InputError(problem, "Rename one of the two.", file=file, line=example.given[0].line)
            owners[name] = f'the flow "{each.given.name}"'


def role_mistakes(example: Example, target: Target, file: str, line: int = 0) -> Iterator[InputError]:
    """`line` is that of the words which give the whole example its role."""
    for role, at in _named(example, line or example.actions[0].line if example else line):
        if sole_variable(role):
            problem = f"{role} is no column of the example's table, so it names no role."
            yield InputError(problem, "Write the role's name, or add that column.", file=file, line=at)
        elif role not in (*target.roles, DEFAULT, NOBODY):
            problem = f"the profile has no role named {role}."
            yield InputError(problem, _role_remedy(role, target), file=file, line=at)
    yield from _ambiguous(example, captures_by_role(target), file)


def _named(example: Example, line: int) -> Iterator[tuple[str, int]]:
    written = [(example.role, line)]
    for action in example.actions:
        if isinstance(action, Exchange):
            directives = (at for at, text in action.request.comments if "@as" in text.lower())
            written.append((action.request.role, max(directives, default=action.line)))
        elif is_switch(action):
            written.append((action.target, action.line))
    for role, at in (each for each in written if each[0]):
        column = sole_variable(role)
        if column and example.table and column in example.columns:
            cells = zip(example.table.column(column), example.table.rows, strict=True)
            yield from ((role_key(cell), row.line) for cell, row in cells)
        else:
            yield role_key(role), at


def _role_remedy(role: str, target: Target) -> str:
    adding = f"add [roles.{role}] to qagpt.toml"
    if not target.roles:
        return f"It has no roles yet: {adding}, or remove the name."
    close = get_close_matches(role, target.roles, n=1)
    known = f"Its roles are {', '.join(target.roles)}."
    return f"{known} Did you mean {close[0]}?" if close else f"{known} Use one of those, or {adding}."


def _ambiguous(example: Example, captures: dict[str, set[str]], file: str) -> Iterator[InputError]:
    for role, action in acting(example):
        for use in (use for use in uses_of(action) if use.name not in example.columns):
            owners = [name for name, captured in captures.items() if use.name in captured]
            if len(owners) > 1 and DEFAULT not in owners and not {*roles_meant(role, example)} <= {*owners}:
                problem = f"{{{{{use.name}}}}} is captured by the sign-ins of {' and '.join(owners)}."
                remedy = f"Use it as one of those, or give each its own name, such as {owners[0]}_{use.name}."
                yield InputError(problem, remedy, file=file, line=use.line)
