"""Holds the flows that an example asks for to those of the team."""

from collections.abc import Iterator
from difflib import get_close_matches

from qagpt.errors import InputError
from qagpt.notation.binding import flow
from qagpt.notation.examples import Example, Given
from qagpt.notation.flows import Flows, flows_of, known_flows, needed_by
from qagpt.notation.given import asked_in, sentence_for
from qagpt.notation.known_roles import role_mistakes
from qagpt.notation.mistakes import Mistakes
from qagpt.notation.steps import StepLine
from qagpt.target import Target

MOST_LISTED = 10


def flow_mistakes(example: Example, setup: Example, flows: Flows, file: str) -> Iterator[InputError]:
    mentioned = {use.name for use in example.uses}
    for given in example.given:
        if given.key not in flows:
            problem = f'the team has no flow named "{given.name}".'
            yield InputError(problem, _remedy(given, flows), file=file, line=given.line)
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


def _remedy(given: Given, flows: Flows) -> str:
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
