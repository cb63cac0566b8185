"""A run in a repository that keeps a suite: what it takes from there, and what it hands back."""

from qagpt.acceptance.criteria import demands_of
from qagpt.acceptance.memory import Home, Notes, document_files, home_in
from qagpt.acceptance.places import is_shared, root_of
from qagpt.acceptance.sign_ins import SignIns
from qagpt.authors.base import Baseline
from qagpt.documents.kinds import SPEC_FILE, Files, Kind
from qagpt.hashing import hashed
from qagpt.knowledge.code.page_objects import team_pages
from qagpt.knowledge.context import TeamContext
from qagpt.stages.work import Work
from qagpt.state import RunState
from qagpt.store.objects import FileSet, RunRequest
from qagpt.store.records import AuditEntry
from qagpt.ticket import Ticket
from qagpt.trackers.changes import Parcel
from qagpt.trackers.names import delivery_name, slug

REPOSITORY = "the repository"


def home_for(request: RunRequest, context: TeamContext) -> Home | None:
    """None for tests that are going nowhere, or only to a repository that has no tests."""
    ticket, kept = request.ticket, context.kept
    paths = context.repository.codebase.paths if context.repository else ()
    if not (request.is_kept or kept.tickets or any(path.startswith("tests/") for path in paths)):
        return None
    # The first release named the record of a ticket from a file after its title.
    by_key, by_title = slug(ticket.key), delivery_name(ticket)
    earlier = None if by_key in kept.tickets else kept.tickets.get(by_title)
    is_by_title = ticket.origin or (earlier and not earlier.notes)
    home = home_in(kept, by_title if is_by_title else by_key, paths)
    modules = context.repository.modules if context.repository else []
    home.team_pages = team_pages([module for module in modules if not is_shared(module.path, home.root)])
    return home


def kept_baseline(home: Home | None) -> Baseline | None:
    """The ticket as the repository has it, with whatever people have changed there."""
    own = home and home.own
    if not (home and own and (notes := own.notes)) or own.documents.keys() != set(Kind.CODE.earlier):
        return None
    shared = {path: text for path, text in home.shared.items() if path in own.record}
    approved = own.documents | {Kind.CODE: own.code | shared}
    return Baseline.model_validate({**notes.model_dump(), "approved": approved})


def take_if_unchanged(work: Work, home: Home | None) -> RunState | None:
    """What was merged stands approved, so an unchanged ticket goes straight to its tests."""
    baseline = None if work.run.revises or work.state.gates_closed else kept_baseline(home)
    if not (home and home.own and baseline) or _words(baseline.ticket) != _words(_noted(work.request.ticket)):
        return None
    # A checkout without the profile has no sign-ins, and runs the tests as they are.
    if baseline.sign_ins and SignIns.of(work.request.project.target()) not in (baseline.sign_ins, SignIns()):
        return None
    if home.own.record.keys() - home.own.files.keys() - home.shared.keys():
        return None
    approved = baseline.approved | {Kind.CODE: baseline.approved[Kind.CODE] | _since_needed(home)}
    documents, run_id = work.services.documents, work.run.run_id
    for kind, files in approved.items():
        facts = {"author": REPOSITORY, "approved_by": REPOSITORY, "inputs": dict.fromkeys(kind.earlier, 1)}
        documents.add(run_id, kind, 1, documents.put_content(run_id, files), **facts)
    note = f"The ticket is unchanged, so its approved documents were taken from {home.folder}."
    entry = AuditEntry(action="unchanged", by="qagpt", automatic=True, note=note)
    work.services.runs.record(run_id, "unchanged", entry)
    first = dict.fromkeys(Kind, 1)
    return work.state.but(versions=first, approved=first, resume_at="execute")


def code_in_repository(work: Work) -> Files:
    """Its files as they were when this run's code was written."""
    if drafted_on := work.objects.drafted_on.find():
        return drafted_on.files
    return work.knowledge.home.code if work.knowledge.home else {}


def replaceable(work: Work, code: Files) -> list[str]:
    """The repository's files that give way to this code, in the copy where it runs."""
    home, root = work.knowledge.home, root_of(code)
    own = home.own.code if home and home.own else {}
    return sorted({*own, *(path for path in code if root and path.startswith(f"{root}/"))})


def locators_of(work: Work) -> Files:
    """What its elements were like on a green run. The repository has that too, so any checkout can heal."""
    home = work.knowledge.home
    remembered = work.team.memory(work.run.req_id).find() or FileSet()
    return (home.own.locators if home and home.own else {}) | remembered.files


def parcel_of(work: Work, code: Files) -> Parcel:
    ticket, home = work.request.ticket, work.knowledge.home
    if home is None:
        return Parcel(delivery_name(ticket), code)
    documents = document_files(home.folder, work.approved, _notes(work, home), locators_of(work))
    seen = code_in_repository(work)
    if home.own and kept_baseline(home):
        seen = {path: text for path, text in home.own.files.items() if path not in home.own.code} | seen
    else:
        # Edits are taken in from the documents that they were made to, and the repository has none.
        seen = {path: text for path, text in seen.items() if is_shared(path, home.root)}
    return Parcel(home.name, code | documents, seen, is_remembered=True)


def _since_needed(home: Home) -> Files:
    """A person's edit may have brought in more of the shared files."""
    from qagpt.acceptance.needs import needed

    return needed(home.own.code, home.shared, home.root) if home.own and home.own.changed else {}


def _notes(work: Work, home: Home) -> Notes:
    earlier = home.own.notes if home.own else None
    if earlier and work.versions[Kind.CODE, work.state.approved[Kind.CODE]].author == REPOSITORY:
        return earlier
    analysis = work.analysis.model_dump() if work.analysis else earlier and earlier.analysis
    answers = [*(earlier.answers if earlier else []), *(answer.model_dump() for answer in work.answers)]
    return Notes(
        key=work.request.ticket.key,
        ticket=_noted(work.request.ticket),
        analysis=analysis or None,
        answers=[answer for at, answer in enumerate(answers) if answer not in answers[:at]],
        criteria=demands_of(work.approved[Kind.SPEC][SPEC_FILE]),
        edited=home.edited,
        sign_ins=SignIns.of(work.request.project.target()),
    )


def _noted(ticket: Ticket) -> Ticket:
    """Without its file's path, which differs between checkouts."""
    files = {name: hashed(content) for name, content in ticket.files.items()}
    return ticket.model_copy(update={"file": "ticket", "files": files})


def _words(ticket: Ticket) -> tuple[str, str, Files]:
    return ticket.title, ticket.description.strip(), ticket.files
