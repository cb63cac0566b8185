"""Optional: the approved tests as a pull or merge request, and the result in the ticket's status comment."""

from typing import TYPE_CHECKING

from qagpt.errors import QaGptError
from qagpt.knowledge.profile import Delivery
from qagpt.settings import Settings
from qagpt.stages.comment import write_comment
from qagpt.stages.joining import parcel_of
from qagpt.stages.tested import approved_code
from qagpt.stages.work import Work
from qagpt.state import RunState
from qagpt.ticket import Ticket

if TYPE_CHECKING:
    from qagpt.trackers.client import Access


def deliver(work: Work) -> RunState:
    delivery, origin = work.request.project.delivery, work.request.ticket.origin
    if work.request.suite or work.run.rerun_of:
        return work.state
    if delivery:
        url = _propose(work, delivery) if delivery.tracker != "jira" else ""
        work.services.runs.update(work.state, delivery_url=url, delivery_error="")
    if origin and work.request.has_comment:
        write_comment(work.services, work.run.team, origin, work.run.run_id)
    return work.state


def code_host(delivery: Delivery, ticket: Ticket, settings: Settings) -> tuple["Access", str]:
    """The tracker and the repository that a ticket's tests go to."""
    # Most runs deliver nothing, and needn't import an HTTP client.
    from qagpt.trackers.delivery import access_for

    access = access_for(delivery.tracker, settings)
    if access is None:
        raise QaGptError(f"Delivery needs {delivery.tracker.upper()}_TOKEN. Set it, and resume the run.")
    repository = delivery.repository or (ticket.origin.project if ticket.origin else "")
    if not repository:
        raise QaGptError("Delivery needs a repository. Name one under [delivery] in qagpt.toml.")
    return access, repository


def _propose(work: Work, delivery: Delivery) -> str:
    from qagpt.trackers.delivery import open_request

    ticket, report = work.request.ticket, work.objects.report.get()
    access, repository = code_host(delivery, ticket, work.services.settings_with_secrets())
    parcel = parcel_of(work, approved_code(work))
    return open_request(access, repository, delivery.base_branch, ticket, report, parcel)
