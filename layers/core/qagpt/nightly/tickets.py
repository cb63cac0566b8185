"""Which tickets are watched: each from the day that its tests are approved, until it is retired."""

from qagpt.nightly.history import add_approved, listed
from qagpt.nightly.projects import WatchedProject, watch_of
from qagpt.runs.start import TITLE_CHARS
from qagpt.services import Services
from qagpt.stages.work import Work
from qagpt.store.history import History
from qagpt.store.records import Run, Status
from qagpt.store.watch import Watched, ticket_id_of

PAGE = 100


def enrol(services: Services, run: Run) -> None:
    """Safe to repeat, in any order of runs."""
    work = Work.at_checkpoint(services, run)
    if run.status != Status.COMPLETED or run.rerun_of or run.is_patch or work.request.aim is None:
        return
    project, watch = work.request.aim.project_key, watch_of(services, run.team)
    ticket_id, key = _id_of(work), work.request.ticket.key[:TITLE_CHARS]
    watch.enrol(
        Watched(
            ticket_id=ticket_id,
            project=project,
            key=key,
            title=run.title,
            run_id=run.run_id,
            started_at=run.created_at,
        )
    )
    ticket = watch.ticket(ticket_id)
    if ticket and ticket.run_id == run.run_id:
        _show(WatchedProject.holding(services, run.team, project), ticket, add_approved(watch, ticket, work))
        _retire_what_it_revises(services, run, ticket_id)


def enrol_earlier_runs(services: Services, team: str) -> None:
    """Once for a team: the runs that it completed before there were schedules."""
    watch = watch_of(services, team)
    if watch.has_earlier_runs:
        return
    runs, cursor = services.runs.page(team, PAGE, status=Status.COMPLETED)
    while cursor:
        older, cursor = services.runs.page(team, PAGE, cursor, Status.COMPLETED)
        runs += older
    known = {ticket.run_id for ticket in watch.tickets()}
    for run in reversed(runs):
        if run.run_id not in known:
            enrol(services, run)
    watch.note_earlier_runs()


def retire(project: WatchedProject, ticket: Watched, retired: bool = True) -> Watched:
    """Its history is kept, and goes on if it is brought back."""
    changed = project.store.change(ticket.ticket_id, retired=retired) or ticket
    _show(project, changed, project.store.history(ticket.ticket_id).find() or History())
    return changed


def _id_of(work: Work) -> str:
    return ticket_id_of(work.request.aim.project_key if work.request.aim else "", work.request.ticket.key)


def _retire_what_it_revises(services: Services, run: Run, ticket_id: str) -> None:
    """A ticket with no key is known by its title, which a revision may change."""
    while run.revises and (older := services.runs.find(run.revises)):
        run = older
        ticket = watch_of(services, run.team).ticket(_id_of(Work.at_checkpoint(services, run)))
        if ticket and ticket.ticket_id != ticket_id and ticket.run_id == run.run_id:
            retire(WatchedProject.holding(services, run.team, ticket.project), ticket)


def _show(project: WatchedProject, ticket: Watched, history: History) -> None:
    """Two of these at once may lose one's line, until the next night writes the whole board."""
    board = project.board()
    board.tickets[ticket.ticket_id] = listed(ticket, history)
    project.store.board(project.key).put(board)
