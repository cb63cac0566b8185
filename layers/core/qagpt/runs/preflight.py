"""What is refused, or warned of, before a ticket's run starts."""

from collections.abc import Callable, Collection, Sequence

from qagpt.attachments import Source, encoded_source, read_attachments
from qagpt.notation.directives import remarks_on
from qagpt.notation.http import Exchange
from qagpt.notation.mistakes import Mistakes
from qagpt.notation.outside import exchanges_of, named_files, outside_mistakes
from qagpt.notation.parsed_ticket import ParsedTicket, parse_ticket
from qagpt.notation.sign_in import provided_names
from qagpt.notation.steps import StepLine
from qagpt.store.objects import RunRequest
from qagpt.target import Target
from qagpt.ticket import Ticket

NO_ADDRESS = (
    "This run has no base URL, so its tests of an API or a page can't run, and it will end as incomplete. "
    "Its documents are still written, and its tests can then be run again with an address."
)


def check_ticket(
    ticket: Ticket,
    target: Target,
    environment: Collection[str],
    will_run: bool,
    sources: Sequence[Source] = (),
    warn: Callable[[str], object] = str,
) -> Ticket:
    """The ticket with the files that it names, which are its own or come from `sources`.

    `environment` names the QAGPT_VAR_ secrets that are set. They are needed only if tests will run.
    """
    files: dict[str, str] = {}

    def check(parsed: ParsedTicket) -> None:
        with Mistakes() as mistakes:
            mistakes.found += outside_mistakes(parsed, target, will_run)
            every_source = [encoded_source(ticket.files), *sources]
            files.update(read_attachments(named_files(parsed), every_source, ticket.file))

    parsed = parse_ticket(ticket.description, ticket.file, provided_names(environment, target), check, target)
    for remark in (remark for exchange in exchanges_of(parsed) for remark in remarks_on(exchange)):
        warn(f"{ticket.file}:{remark.line}: warning: {remark.problem} {remark.remedy}")
    return ticket.model_copy(update={"files": files})


def lacks_address(request: RunRequest) -> bool:
    """Tests of a repository's own code need none."""
    project = request.project
    if project.base_url or project.api_url or request.suite or not request.execute:
        return False
    if not (project.repo or request.source_key):
        return True
    target = project.target()
    provided = provided_names(request.environment, target)
    examples = parse_ticket(request.ticket.description, environment=provided, target=target).examples
    return any(isinstance(action, Exchange | StepLine) for example in examples for action in example.actions)
