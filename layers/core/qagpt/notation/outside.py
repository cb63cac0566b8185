"""What a ticket needs from outside itself, so that it can be refused before anything runs."""

import re
from collections.abc import Iterator

from qagpt.errors import InputError
from qagpt.notation.examples import Example, files_of
from qagpt.notation.flows import FILE, flows_of, needed_by
from qagpt.notation.http import Exchange
from qagpt.notation.known_names import flow_mistakes, role_mistakes
from qagpt.notation.parsed_ticket import ParsedTicket, environment_variables
from qagpt.notation.roles import DEFAULT, acting, roles_meant
from qagpt.notation.sign_in import SIGN_IN_FILE, SIGNED_OUT, sign_in_example
from qagpt.notation.steps import StepLine
from qagpt.notation.variables import Variable, environment_name, fill, names_in, split
from qagpt.target import Target


def outside_mistakes(ticket: ParsedTicket, target: Target, will_run: bool) -> Iterator[InputError]:
    for each in with_flows(ticket, target):
        yield from unavailable(each, target, will_run)
    if will_run:
        yield from _unbound_in_sign_ins(ticket, target)
    yield from unknown_flows(ticket, target)
    yield from unknown_roles(ticket, target)


def unavailable(ticket: ParsedTicket, target: Target, will_run: bool) -> Iterator[InputError]:
    """For a ticket, an answer and an edit alike. Variables are needed only if the tests will run."""
    for url, line in absolute_urls(ticket):
        if not target.allowed.allows(url):
            remedy = "Write a path, or add the address to allowed_urls in qagpt.toml."
            yield InputError(f"{url} is not on the allow-list.", remedy, file=ticket.file, line=line)
    if will_run:
        yield from unbound(ticket)


def unbound(ticket: ParsedTicket) -> Iterator[InputError]:
    addresses = {part for url, _ in _addresses(ticket) for part in split(url)[:1]}
    for name, use in environment_variables(ticket).items():
        if environment_name(name) not in ticket.environment:
            remedy = f"Set {environment_name(name)}, or correct the name."
            if Variable(name) in addresses:
                remedy += " If it is the application's address, leave it out: a path goes to the base URL."
            yield InputError(f"{{{{{name}}}}} has no value.", remedy, file=ticket.file, line=use.line)


def _unbound_in_sign_ins(ticket: ParsedTicket, target: Target) -> Iterator[InputError]:
    """Those that its examples are sure to use. The team's own fixture may stand in for the top level's."""
    sign_ins = {name: role.sign_in for name, role in target.roles.items()}
    sign_ins[DEFAULT] = None if target.fixtures.sign_in else target.sign_in
    examples = [each.example for each in ticket.criteria if not SIGNED_OUT.search(each.text)]
    used = {
        name
        for example in examples
        for role, action in acting(example)
        if isinstance(action, Exchange | StepLine)
        for name in roles_meant(role, example)
    }
    for sign_in in filter(None, map(sign_ins.get, sorted(used))):
        yield from unbound(_as_ticket(SIGN_IN_FILE, sign_in_example(sign_in), Example(), ticket))


def unknown_roles(ticket: ParsedTicket, target: Target) -> Iterator[InputError]:
    for fixture in (ticket.setup, ticket.cleanup):
        yield from role_mistakes(fixture, target, ticket.file)
    for criterion in ticket.criteria:
        yield from role_mistakes(criterion.example, target, ticket.file, criterion.line)


def unknown_flows(ticket: ParsedTicket, target: Target) -> Iterator[InputError]:
    flows = flows_of(target)
    for example in (ticket.setup, *(criterion.example for criterion in ticket.criteria)):
        yield from flow_mistakes(example, ticket.setup, flows, ticket.file)


def with_flows(ticket: ParsedTicket, target: Target) -> list[ParsedTicket]:
    """The flows that it uses need their addresses and variables as it does its own."""
    flows = needed_by(ticket.all_examples, flows_of(target))
    return [ticket, *(_as_ticket(FILE, each.example, each.cleanup, ticket) for each in flows)]


def _as_ticket(file: str, setup: Example, cleanup: Example, user: ParsedTicket) -> ParsedTicket:
    return ParsedTicket("", file, (), setup, cleanup, (), (), user.environment)


def exchanges_of(ticket: ParsedTicket) -> Iterator[Exchange]:
    return (action for each in ticket.all_examples for action in each.actions if isinstance(action, Exchange))


def named_files(ticket: ParsedTicket) -> Iterator[tuple[str, int]]:
    """Each file that a body or a step names, with its line. Data rows are filled in."""
    for example in ticket.all_examples:
        for line, name in (each for action in example.actions for each in files_of(action)):
            yield from _for_each_row(name, line, example)


def absolute_urls(ticket: ParsedTicket) -> list[tuple[str, int]]:
    """Each request or page that names a host of its own, with its line. Data rows are filled in."""
    return [
        (url, line) for url, line in _addresses(ticket) if re.match(r"\s*([A-Za-z][\w+.-]*:|[/\\]{2})", url)
    ]


def _addresses(ticket: ParsedTicket) -> Iterator[tuple[str, int]]:
    for example in ticket.all_examples:
        for action in example.actions:
            if isinstance(action, Exchange):
                yield from _for_each_row(action.request.target, action.line, example)
            elif isinstance(action, StepLine) and action.action == "open":
                yield from _for_each_row(action.target, action.line, example)


def _for_each_row(target: str, line: int, example: Example) -> Iterator[tuple[str, int]]:
    if not example.table or not {*names_in(target)} & {*example.columns}:
        yield target, line
        return
    for row in example.table.rows:
        yield fill(target, dict(zip(example.columns, row.cells, strict=True))), row.line
