"""The team's named flows: a Markdown file with a heading and an example for each."""

from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING

from qagpt.errors import InputError
from qagpt.notation.binding import check_variables, environment_of, flow
from qagpt.notation.examples import Example, Given, files_of, read_example
from qagpt.notation.given import LONGEST_NAME, Known, asked_in
from qagpt.notation.mistakes import Mistakes
from qagpt.notation.outline import Node, Table, outline, words_in
from qagpt.notation.pycon import Statement
from qagpt.notation.roles import NOBODY, plainly, role_in, without_role
from qagpt.notation.sections import Role, Section, by_heading
from qagpt.notation.sign_in import SIGNED_OUT, captured_by_anyone
from qagpt.notation.variables import Use, name_of

if TYPE_CHECKING:
    from qagpt.target import Target

FILE = "the team's flows"


@dataclass(frozen=True)
class NamedFlow:
    # Its name, with its own captures and those of the flows that it builds on.
    given: Given
    example: Example
    cleanup: Example
    # What it takes from the environment.
    inputs: dict[str, Use]

    @property
    def fixture(self) -> str:
        return fixture_for(self.given)


Flows = dict[str, NamedFlow]


def fixture_for(given: Given) -> str:
    return "given_" + "".join(char for char in given.key if f"_{char}".isidentifier())


def flows_of(target: "Target", file: str = FILE) -> Flows:
    """By `Given.key`."""
    if not target.flows:
        return {}
    return _read(target.flows, file, frozenset(captured_by_anyone(target)), frozenset(target.roles))


def known_flows(flows: Flows) -> Known:
    return {key: each.given for key, each in flows.items()}


def needed_by(examples: list[Example], flows: Flows) -> list[NamedFlow]:
    """Those that the examples ask for, each after those that it builds on."""
    keys = {given.key for example in examples for given in example.given}
    for key, each in reversed(flows.items()):
        keys |= {given.key for given in each.example.given if key in keys}
    return [each for key, each in flows.items() if key in keys]


@lru_cache(maxsize=8)
def _read(text: str, file: str, signed_in: frozenset[str], roles: frozenset[str]) -> Flows:
    flows: Flows = {}
    sections = by_heading(outline(text, file, reads_quotes=True))
    starts = [at for at, each in enumerate(sections) if not at or _names_a_flow(each)]
    with Mistakes() as mistakes:
        for start, stop in pairwise([*starts, len(sections)]):
            head, *parts = sections[start:stop]
            with mistakes.noted():
                head.heading = plainly(head.heading, roles)
                if named := _flow(head, parts, flows, signed_in, file):
                    flows[named.given.key] = named
    if not flows:
        remedy = "Give each a heading, such as `## A repository`, and an `http` or `steps` block under it."
        raise InputError("there is no flow in it.", remedy, file=file, line=1)
    return flows


def _names_a_flow(section: Section) -> bool:
    return bool(section.level) and section.role not in (Role.SETUP, Role.CLEANUP)


def _flow(
    head: Section, parts: list[Section], earlier: Flows, signed_in: frozenset[str], file: str
) -> NamedFlow | None:
    """None for a heading that has only prose, such as the file's title."""
    own = [node for each in (head, *parts) if each.role is not Role.CLEANUP for node in each.nodes]
    undoing = [node for each in parts if each.role is Role.CLEANUP for node in each.nodes]
    role = role_in(head.heading, file, head.line) or NOBODY * bool(SIGNED_OUT.search(head.heading))
    example, cleanup = (read_example(nodes, file, is_fixture=True, role=role)[0] for nodes in (own, undoing))
    if not (example or cleanup):
        return None
    name = " ".join(SIGNED_OUT.sub("", without_role(head.heading)).split()).rstrip(".")
    _refuse_unusable(name, head.line, example, earlier, file)
    _refuse_what_a_flow_lacks([*own, *undoing], [example, cleanup], file)
    before = tuple(asked_in(words_in(own), known_flows(earlier), head.line))
    example, cleanup = replace(example, given=before), replace(cleanup, given=before)
    for unknown in (each for each in before if each.key not in earlier):
        problem = f'no flow above this one is named "{unknown.name}".'
        raise InputError(problem, "Correct the name, or move that flow up.", file=file, line=head.line)
    needed = environment_of([], example, cleanup, signed_in)
    captures = flow(example, signed_in).captures
    # Whether a capture is used is for the tickets to say.
    check_variables([], replace(example, given=(*before, Given("", tuple(captures)))), cleanup, needed, file)
    given = Given(name, tuple(dict.fromkeys([*example.provided, *captures])), head.line)
    return NamedFlow(
        given, example, cleanup, {key: use for key, use in needed.items() if key not in signed_in}
    )


def _refuse_unusable(name: str, line: int, example: Example, earlier: Flows, file: str) -> None:
    if not any(map(str.isalnum, name)) or len(name) > LONGEST_NAME or set(name) & set('"()<>{}'):
        problem = "a flow needs a heading that names it."
        remedy = f"Use up to {LONGEST_NAME} characters with no quotes or brackets, as in `## A repository`."
    elif name_of(name) in earlier:
        problem, remedy = f'two flows are named "{name}".', "Rename one."
    elif not example:
        problem, remedy = f'the flow "{name}" has only a Cleanup.', "Add an `http` or `steps` block above it."
    else:
        return
    raise InputError(problem, remedy, file=file, line=line)


def _refuse_what_a_flow_lacks(nodes: list[Node], examples: list[Example], file: str) -> None:
    lines = [node.line for node in nodes if isinstance(node, Table)]
    actions = (action for example in examples for action in example.actions)
    lines += [action.line for action in actions if files_of(action) or isinstance(action, Statement)]
    if lines:
        problem = "a flow can hold no file, table or `pycon` block."
        raise InputError(problem, "Move that into the ticket that needs it.", file=file, line=min(lines))
