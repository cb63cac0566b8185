"""A ticket's criteria and their examples."""

import re
from collections.abc import Callable, Collection, Container, Iterable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from qagpt.errors import InputError
from qagpt.limits import TICKET_BYTES, refuse_if_larger
from qagpt.notation.binding import check_case, check_variables, environment_of, flow
from qagpt.notation.blocks import refuse_misspelt
from qagpt.notation.criteria import divide
from qagpt.notation.examples import Action, Example, Given, read_example
from qagpt.notation.given import Known, asked_in, listed_in, without_brackets
from qagpt.notation.mistakes import Mistakes
from qagpt.notation.outline import Fence, Heading, Node, Text, outline, words_in
from qagpt.notation.pycon import Statement
from qagpt.notation.roles import plainly, role_in
from qagpt.notation.sections import FIXTURES, Role, Section, plain, role_of
from qagpt.notation.sign_in import SIGNED_OUT
from qagpt.notation.steps import StepLine
from qagpt.notation.variables import Use, environment_name

if TYPE_CHECKING:
    from qagpt.target import Target


@dataclass(frozen=True)
class Criterion:
    text: str
    line: int
    # The prose under it, as Markdown.
    details: str
    example: Example


@dataclass(frozen=True)
class Passage:
    """Prose that belongs to no criterion."""

    heading: str
    role: Role | None
    text: str


@dataclass(frozen=True)
class ParsedTicket:
    title: str
    file: str
    criteria: tuple[Criterion, ...]
    setup: Example
    cleanup: Example
    passages: tuple[Passage, ...]
    # The headings under which an example only illustrates; an empty one for the opening text.
    illustrated: tuple[str, ...]
    environment: Container[str] = field(default=(), compare=False)

    @property
    def examples(self) -> list[Example]:
        return [criterion.example for criterion in self.criteria if criterion.example]

    @property
    def all_examples(self) -> list[Example]:
        """With the Setup and the Cleanup."""
        return [self.setup, *self.examples, self.cleanup]


def parse_ticket(
    text: str,
    file: str = "ticket",
    environment: Container[str] = (),
    also_check: Callable[[ParsedTicket], object] = lambda _: None,
    target: "Target | None" = None,
) -> ParsedTicket:
    """`environment` holds the QAGPT_VAR_ names that are set: in a response they compare, not capture.

    All mistakes are reported at once, with those that `also_check` finds in the parts that could be read.
    """
    refuse_if_larger(len(text.encode(errors="replace")), TICKET_BYTES, "ticket", "Split it up.", file)
    with Mistakes() as mistakes:
        ticket = replace(_read(text, file, mistakes, target), environment=environment)
        with mistakes.noted():
            if mistakes.found:
                # Setup and Cleanup may share their variables with a criterion that could not be read.
                bound = {*environment_variables(ticket), *flow(ticket.setup).captures}
                cleanup, ticket = ticket.cleanup, replace(ticket, cleanup=Example())
                for example in ticket.examples:
                    with mistakes.noted():
                        check_case(example, bound, cleanup, file)
            else:
                check_variables(
                    ticket.examples, ticket.setup, ticket.cleanup, environment_variables(ticket), file
                )
        also_check(ticket)
    return ticket


def environment_variables(ticket: ParsedTicket) -> dict[str, Use]:
    """The variables that the ticket takes from the environment, each with its first mention."""
    mentioned = {use.name for example in ticket.all_examples for use in example.uses}
    declared = {name for name in mentioned if environment_name(name) in ticket.environment}
    return environment_of(ticket.examples, ticket.setup, ticket.cleanup, declared)


def _read(text: str, file: str, mistakes: Mistakes, target: "Target | None") -> ParsedTicket:
    nodes = outline(text, file, reads_quotes=True)
    if not nodes:
        remedy = "Describe the feature, and list its acceptance criteria."
        raise InputError("the ticket is empty.", remedy, file=file, line=1)
    roles = target.roles if target else {}
    nodes = [_with_plain_roles(node, roles) for node in nodes] if roles else nodes
    title = _title(nodes)
    headed, others = divide(nodes[1:] if title and isinstance(nodes[0], Heading) else nodes)
    if not headed:
        headed = [
            Section(title or "The ticket's description holds", nodes[0].line, None, nodes=others[0].nodes)
        ]
        others = others[1:]
    known = _known_flows(target)
    for_every_case = list(filter(_is_for_every_case, others))
    everywhere = [each for section in for_every_case for each in _given(section, known)]
    shared = [title, *(each.heading for each in for_every_case if each.role is not Role.SETUP)]
    criteria, fixtures = [], []
    for section in headed:
        with mistakes.noted():
            section.heading += _role_from_around(section, shared, file) if roles else ""
            criteria.append(_criterion(section, file, known, everywhere))
    for node in (node for section in others for node in section.nodes):
        with mistakes.noted():
            refuse_misspelt(node, file)
    for role in FIXTURES:
        with mistakes.noted():
            fixtures.append(_take_fixture(others, role, file, bool(roles)))
    if len(fixtures) < len(FIXTURES):
        # Without them, nothing can be said of any variable.
        raise mistakes.found[-1]
    setup, cleanup = fixtures
    setup = replace(setup, given=tuple(everywhere)) if setup else setup
    if any(isinstance(action, Statement) for each in criteria for action in each.example.actions):
        _refuse_plain_python((node for each in others if each.role in FIXTURES for node in each.nodes), file)
    passages = tuple(
        Passage(other.heading, other.role, _prose(other.nodes)) for other in others if other.nodes
    )
    illustrated = tuple(other.heading for other in others if other.has_example)
    return ParsedTicket(title, file, tuple(criteria), setup, cleanup, passages, illustrated)


def _with_plain_roles(node: Node, roles: Collection[str]) -> Node:
    return replace(node, text=plainly(node.text, roles)) if isinstance(node, Text | Heading) else node


def _role_from_around(section: Section, shared: list[str], file: str) -> str:
    """The words to add to a criterion that names no role, from the prose under it or a heading above it."""
    if role_in(section.heading, file, section.line) or SIGNED_OUT.search(section.heading):
        return ""
    texts = (words_in(section.nodes), section.context, *reversed(shared))
    roles = (role_in(text, file, section.line) for text in texts)
    return next((f" (as {role})" for role in roles if role), "")


def _known_flows(target: "Target | None") -> Known:
    if not (target and target.flows):
        return {}
    from qagpt.notation.flows import flows_of, known_flows

    return known_flows(flows_of(target))


def _is_for_every_case(section: Section) -> bool:
    roles = (Role.SETUP, Role.CRITERIA, Role.REQUIREMENTS)
    return section.role in roles or section.heading.casefold() in ("", "background", "preconditions")


def _given(section: Section, known: Known) -> list[Given]:
    """A ticket's words are prose unless the team has flows."""
    texts = [section.context, section.heading, words_in(section.nodes)]
    read = listed_in if _is_for_every_case(section) and section.heading else asked_in
    return read("\n".join(texts), known, section.line) if known else []


def _take_fixture(others: list[Section], role: Role, file: str, has_roles: bool) -> Example:
    """Leaves only their prose in the sections."""
    sections = [section for section in others if section.role is role]
    nodes = [node for section in sections for node in section.nodes]
    user = role_in(sections[0].heading, file, sections[0].line) if sections and has_roles else ""
    example, prose = read_example(nodes, file, is_fixture=True, role=user)
    left = set(prose)
    for section in sections:
        section.nodes = [node for node in section.nodes if node in left]
    return example


def refuse_if_unchecked(example: Example, file: str) -> None:
    if not any(map(_checks, example.actions)):
        remedy = "Add the expected output under a statement, or a step such as `Saved | expect_text`."
        raise InputError("the example checks nothing.", remedy, file=file, line=example.actions[-1].line)


def _refuse_plain_python(prose: Iterable[Node], file: str) -> None:
    """Beside blocks that are run, one that is not would be taken to have been."""
    for node in prose:
        if isinstance(node, Fence) and node.language in ("python", "py"):
            remedy = 'Start each statement with ">>> ". If it only illustrates, move it under "Notes".'
            raise InputError("this Python block would not be run.", remedy, file=file, line=node.line)


def _checks(action: Action) -> bool:
    if isinstance(action, StepLine):
        return action.is_assertion
    return not isinstance(action, Statement) or action.checks


def _title(nodes: list[Node]) -> str:
    first = nodes[0]
    if isinstance(first, Heading):
        has_peers = first.level > 1 and any(
            type(node) is Heading and node.level <= first.level for node in nodes[1:]
        )
        announces = any(type(node) is Heading and role_of(node.text) is Role.CRITERIA for node in nodes)
        is_section = (first.level > 1 and role_of(first.text)) or role_of(first.text) is Role.CRITERIA
        return "" if is_section or (has_peers and not announces) else plain(first.text)
    return plain(first.text) if type(first) is Text and not role_of(first.text) else ""


def _criterion(section: Section, file: str, known: Known, everywhere: list[Given]) -> Criterion:
    role = role_in(section.heading, file, section.line)
    example, prose = read_example(section.nodes, file, role=role)
    if example:
        refuse_if_unchecked(example, file)
        _refuse_plain_python((node for node in prose if re.search(r"(?m)^\s*assert\b", node.source)), file)
    details = f"{section.context}\n\n{_prose(prose)}".strip()
    example = replace(example, given=tuple(dict.fromkeys([*everywhere, *_given(section, known)])))
    return Criterion(without_brackets(section.heading, known), section.line, details, example)


def _prose(nodes: list[Node]) -> str:
    margin = min((node.indent for node in nodes if isinstance(node, Text)), default=0)
    lines, next_line = [], 0
    for node in nodes:
        indent = " " * (node.indent - margin) if isinstance(node, Text) else ""
        lines += [indent + node.source] if node.line == next_line else ["", indent + node.source]
        next_line = node.line + node.source.count("\n") + 1
    return "\n".join(lines).strip()
