"""Optional: the approved tests as a pull or merge request, and one status comment on the ticket."""

from qagpt.errors import QaGptError
from qagpt.knowledge.profile import Delivery
from qagpt.results import Report
from qagpt.settings import Settings
from qagpt.stages.execute import approved_code
from qagpt.stages.work import Work
from qagpt.state import RunState


def deliver(work: Work) -> RunState:
    delivery, origin = work.request.project.delivery, work.request.ticket.origin
    if delivery is None or work.request.suite or work.run.rerun_of:
        return work.state

    # Most runs deliver nothing, and needn't import an HTTP client.
    from qagpt.trackers.delivery import access_for, report_status

    settings, report = work.services.settings_with_secrets(), work.objects.report.get()
    url = _propose(work, delivery, settings, report) if delivery.tracker != "jira" else ""
    work.services.runs.update(work.state, delivery_url=url, delivery_error="")
    if origin and (access := access_for(origin.tracker, settings)):
        report_status(access, origin, "The tests have run.", report, url)
    return work.state


def _propose(work: Work, delivery: Delivery, settings: Settings, report: Report) -> str:
    from qagpt.trackers.delivery import access_for, open_request

    ticket = work.request.ticket
    access = access_for(delivery.tracker, settings)
    if access is None:
        raise QaGptError(f"Delivery needs {delivery.tracker.upper()}_TOKEN. Set it, and resume the run.")
    repository = delivery.repository or (ticket.origin.project if ticket.origin else "")
    if not repository:
        raise QaGptError("Delivery needs a repository. Name one under [delivery] in qagpt.toml.")
    return open_request(access, repository, delivery.base_branch, ticket, report, approved_code(work))
