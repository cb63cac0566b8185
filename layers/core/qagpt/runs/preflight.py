"""What is refused before a ticket's run starts."""

from collections.abc import Collection

from qagpt.errors import InputError
from qagpt.notation.outside import absolute_urls, refuse_unbound
from qagpt.notation.parsed_ticket import parse_ticket
from qagpt.notation.sign_in import captured_by
from qagpt.notation.variables import environment_name
from qagpt.target import Target
from qagpt.ticket import Ticket


def check_ticket(ticket: Ticket, target: Target, environment: Collection[str], will_run: bool) -> None:
    """`environment` names the QAGPT_VAR_ secrets that are set. They are needed only if tests will run."""
    from_sign_in = map(environment_name, captured_by(target.sign_in))
    parsed = parse_ticket(ticket.description, ticket.file, {*environment, *from_sign_in})
    if will_run:
        refuse_unbound(parsed)
    for url, line in absolute_urls(parsed):
        if not target.allowed.allows(url):
            raise InputError(
                f"{url} is not on the allow-list.",
                "Write a path, or add the address to allowed_urls in qagpt.toml.",
                file=ticket.file,
                line=line,
            )
