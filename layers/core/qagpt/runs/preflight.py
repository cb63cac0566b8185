"""What is refused, or warned of, before a ticket's run starts."""

from collections.abc import Collection

from qagpt.notation.http import Exchange
from qagpt.notation.outside import refuse_unavailable
from qagpt.notation.parsed_ticket import parse_ticket
from qagpt.notation.sign_in import captured_by
from qagpt.notation.steps import StepLine
from qagpt.notation.variables import environment_name
from qagpt.store.objects import RunRequest
from qagpt.target import Target
from qagpt.ticket import Ticket

NO_ADDRESS = (
    "This run has no base URL, so its tests of an API or a page can't run, and it will end as incomplete. "
    "Its documents are still written, and its tests can then be run again with an address."
)


def check_ticket(ticket: Ticket, target: Target, environment: Collection[str], will_run: bool) -> None:
    """`environment` names the QAGPT_VAR_ secrets that are set. They are needed only if tests will run."""
    from_sign_in = map(environment_name, captured_by(target.sign_in))
    parsed = parse_ticket(ticket.description, ticket.file, {*environment, *from_sign_in})
    refuse_unavailable(parsed, target.allowed.allows, will_run)


def lacks_address(request: RunRequest) -> bool:
    """Tests of a repository's own code need none."""
    project = request.project
    if project.base_url or project.api_url or request.suite or not request.execute:
        return False
    if not (project.repo or request.source_key):
        return True
    examples = parse_ticket(request.ticket.description, environment=request.environment).examples
    return any(isinstance(action, Exchange | StepLine) for example in examples for action in example.actions)
