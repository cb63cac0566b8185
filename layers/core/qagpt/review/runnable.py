"""Examples that come in an answer or an edit are held to what a ticket's are, when they are sent."""

from collections.abc import Iterable
from dataclasses import replace

from qagpt.attachments import encoded_source, read_attachments
from qagpt.errors import InputError
from qagpt.limits import MOST_VARIABLES
from qagpt.notation.binding import check_variables
from qagpt.notation.examples import Example
from qagpt.notation.mistakes import refuse
from qagpt.notation.outside import named_files, unavailable, unknown_flows, unknown_roles, with_flows
from qagpt.notation.parsed_ticket import Criterion, ParsedTicket, environment_variables
from qagpt.notation.sign_in import provided_names
from qagpt.notation.variables import environment_name
from qagpt.stages.work import Work

# The ticket's own remedies name a file and an environment, which a reviewer can't reach.
NOT_ALLOWED = "Write a path, or ask someone on the team to allow the address."
NO_FILE = "Use a file that the ticket names. For another, change the ticket."
NO_VALUE = "Write the value, or correct the name. If it is a secret, ask someone on the team to set it."


def refuse_unrunnable(
    work: Work, examples: Iterable[Example], setup: Example, cleanup: Example, file: str = ""
) -> None:
    criteria = tuple(Criterion("", 0, "", example) for example in examples if example)
    ticket = ParsedTicket("", file, criteria, setup, cleanup, (), ())
    ticket = replace(ticket, environment=_environment(work, ticket))
    refuse(unknown_flows(ticket, work.target))
    check_variables(ticket.examples, setup, cleanup, environment_variables(ticket), file)
    refuse(unknown_roles(ticket, work.target))
    read_attachments(named_files(ticket), [encoded_source(work.request.ticket.files)], file, NO_FILE)
    project = work.request.project
    will_run = work.request.execute and bool(project.base_url or project.api_url or project.repo)
    for needs_values, remedy in ((False, NOT_ALLOWED), (will_run, NO_VALUE)):
        try:
            for each in with_flows(ticket, work.target):
                refuse(unavailable(each, work.target, needs_values))
        except InputError as error:
            raise InputError(error.problem, remedy, file=error.file, line=error.line) from None


def _environment(work: Work, ticket: ParsedTicket) -> set[str]:
    """A secret counts even if it was set since the run began, or if the ticket didn't name it."""
    parts = with_flows(ticket, work.target)
    wanted = [name.upper() for each in parts for name in environment_variables(each)][:MOST_VARIABLES]
    provided = provided_names(work.request.environment, work.target)
    return provided | set(map(environment_name, work.services.test_variables(work.run.team, wanted)))
