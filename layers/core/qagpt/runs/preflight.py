"""What is refused before a ticket's run starts."""

from collections.abc import Collection

from qagpt.notation.outside import refuse_unavailable
from qagpt.notation.parsed_ticket import parse_ticket
from qagpt.notation.sign_in import captured_by
from qagpt.notation.variables import environment_name
from qagpt.target import Target
from qagpt.ticket import Ticket


def check_ticket(ticket: Ticket, target: Target, environment: Collection[str], will_run: bool) -> None:
    """`environment` names the QAGPT_VAR_ secrets that are set. They are needed only if tests will run."""
    from_sign_in = map(environment_name, captured_by(target.sign_in))
    parsed = parse_ticket(ticket.description, ticket.file, {*environment, *from_sign_in})
    refuse_unavailable(parsed, target.allowed.allows, will_run)
