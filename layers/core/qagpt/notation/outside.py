"""What a ticket needs from outside itself, so that it can be refused before anything runs."""

import re
from collections.abc import Callable, Iterator

from qagpt.errors import InputError
from qagpt.notation.examples import Example
from qagpt.notation.http import Exchange
from qagpt.notation.parsed_ticket import ParsedTicket, environment_variables
from qagpt.notation.steps import StepLine
from qagpt.notation.variables import Variable, environment_name, fill, names_in, split


def refuse_unavailable(ticket: ParsedTicket, is_allowed: Callable[[str], bool], will_run: bool) -> None:
    """For a ticket, an answer and an edit alike. Variables are needed only if the tests will run."""
    if will_run:
        refuse_unbound(ticket)
    for url, line in absolute_urls(ticket):
        if not is_allowed(url):
            remedy = "Write a path, or add the address to allowed_urls in qagpt.toml."
            raise InputError(f"{url} is not on the allow-list.", remedy, file=ticket.file, line=line)


def refuse_unbound(ticket: ParsedTicket) -> None:
    for name, use in environment_variables(ticket).items():
        if environment_name(name) not in ticket.environment:
            remedy = f"Set {environment_name(name)}, or correct the name."
            if any(_opens_with(name, url) for url, _ in _all(ticket)):
                remedy += " If it is the application's address, leave it out: a path goes to the base URL."
            raise InputError(f"{{{{{name}}}}} has no value.", remedy, file=ticket.file, line=use.line)


def absolute_urls(ticket: ParsedTicket) -> list[tuple[str, int]]:
    """Each request or page that names a host of its own, with its line. Data rows are filled in."""
    return [(url, line) for url, line in _all(ticket) if re.match(r"\s*([A-Za-z][\w+.-]*:|[/\\]{2})", url)]


def _opens_with(name: str, url: str) -> bool:
    return split(url)[:1] == [Variable(name)]


def _all(ticket: ParsedTicket) -> Iterator[tuple[str, int]]:
    for example in (ticket.setup, *ticket.examples, ticket.cleanup):
        yield from _addresses(example)


def _addresses(example: Example) -> Iterator[tuple[str, int]]:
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
