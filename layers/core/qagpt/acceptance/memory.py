"""What a repository remembers of its tickets, and the part of it that one run needs."""

import json
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from qagpt.acceptance.criteria import Demand
from qagpt.acceptance.places import DOCUMENTS, is_shared, new_root, root_of, ticket_folder
from qagpt.acceptance.records import RECORDS, is_as_delivered, plain, read_record
from qagpt.acceptance.sign_ins import SignIns
from qagpt.acceptance.team_pages import TeamPage
from qagpt.datamodel import DataModel
from qagpt.documents.kinds import PLAN_FILE, SPEC_FILE, STRATEGY_FILE, Files, Kind
from qagpt.errors import InputError
from qagpt.ticket import Ticket

NOTES_FILE, LOCATORS_FILE = "ticket.json", "locators.json"
_NOTES = f"/{DOCUMENTS}/{NOTES_FILE}"
_KINDS = {SPEC_FILE: Kind.SPEC, STRATEGY_FILE: Kind.STRATEGY, PLAN_FILE: Kind.CODE_PLAN}


class Notes(DataModel):
    """What a revision needs beside the documents."""

    key: str
    # Its files stand as their digests.
    ticket: Ticket
    analysis: dict[str, object] | None = None
    answers: list[dict[str, object]] = []
    criteria: list[Demand] = []
    # The files that hold what a person wrote in the repository.
    edited: list[str] = []
    # Those that the code was written for. Older notes don't say.
    sign_ins: SignIns | None = None


class KeptTicket(DataModel):
    # The digest of each file as it was delivered, shared ones too.
    record: dict[str, str] = {}
    # Its own files as they are now, and the folder of its documents among them.
    files: Files = {}
    documents_folder: str = ""

    @property
    def notes(self) -> Notes | None:
        """A delivery of the first release has none."""
        path = f"{self.documents_folder}/{NOTES_FILE}"
        try:
            return Notes.model_validate_json(self.files[path]) if path in self.files else None
        except ValidationError:
            raise InputError("this file is damaged.", "Restore it.", file=path) from None

    @property
    def code(self) -> Files:
        return {path: text for path, text in self.files.items() if not self._is_document(path)}

    @property
    def documents(self) -> dict[Kind, Files]:
        found: dict[Kind, Files] = {}
        for path in filter(self._is_document, self.files):
            name = path.removeprefix(f"{self.documents_folder}/")
            if kind := Kind.TEST_CASES if name.endswith(".feature") else _KINDS.get(name):
                found.setdefault(kind, {})[name] = self.files[path]
        return found

    @property
    def locators(self) -> Files:
        """A damaged file is an empty memory, which the next green run fills."""
        try:
            kept = json.loads(self.files.get(f"{self.documents_folder}/{LOCATORS_FILE}", "{}"))
            return {name: json.dumps(value) for name, value in kept.items()}
        except (ValueError, AttributeError):
            return {}

    @property
    def changed(self) -> list[str]:
        """Since they were delivered."""
        return [path for path, text in self.files.items() if not is_as_delivered(text, self.record[path])]

    def _is_document(self, path: str) -> bool:
        return bool(self.documents_folder) and path.startswith(f"{self.documents_folder}/")


class Kept(DataModel):
    root: str = ""
    shared: Files = {}
    # By the name of their record.
    tickets: dict[str, KeptTicket] = {}

    def criteria(self, without: str) -> dict[str, list[Demand]]:
        """By ticket key. Another ticket's damaged file is for that ticket's run to report."""
        found: dict[str, list[Demand]] = {}
        for name in sorted(self.tickets.keys() - {without}):
            with suppress(InputError):
                found |= {notes.key: notes.criteria} if (notes := self.tickets[name].notes) else {}
        return found


class Home(DataModel):
    """Where one ticket's tests go, and what is there already."""

    root: str
    name: str
    folder: str
    shared: Files = {}
    own: KeptTicket | None = None
    team_pages: list[TeamPage] = []

    @property
    def code(self) -> Files:
        """The files that this ticket may change, as the repository has them."""
        return self.shared | (self.own.code if self.own else {})

    @property
    def edited(self) -> list[str]:
        """The ticket's own code that holds what a person wrote."""
        if self.own is None:
            return []
        earlier = notes.edited if (notes := self.own.notes) else []
        return sorted({*earlier, *self.own.changed} & self.own.code.keys())


def read_kept(repo: Path, paths: Collection[str]) -> Kept:
    """`paths` are the repository's files that may be read."""

    def read(path: str) -> str:
        return plain((repo / path).read_bytes().decode(errors="replace"))

    names = {file.stem: f"{RECORDS}/{file.name}" for file in sorted((repo / RECORDS).glob("*.json"))}
    records = {name: read_record(read(path), path) for name, path in names.items()}
    delivered = sorted(path for record in records.values() for path in record)
    above_notes = (path.rsplit("/", 3)[0] for path in delivered if path.endswith(_NOTES))
    root, readable = root_of(delivered) or next(above_notes, ""), set(paths)
    tickets = {}
    for name, record in records.items():
        own = [path for path in record if path in readable and not is_shared(path, root)]
        notes = next((path for path in record if path.endswith(_NOTES)), "")
        files = {path: read(path) for path in own}
        tickets[name] = KeptTicket(record=record, files=files, documents_folder=notes.rpartition("/")[0])
    shared = {path: read(path) for path in paths if is_shared(path, root) and path.endswith((".py", ".js"))}
    return Kept(root=root, shared=shared, tickets=tickets)


def home_in(kept: Kept, name: str, paths: Collection[str]) -> Home:
    root = kept.root or new_root(paths)
    folder = ticket_folder(root, name)
    return Home(root=root, name=name, folder=folder, shared=kept.shared, own=kept.tickets.get(name))


def document_files(folder: str, approved: Mapping[Kind, Files], notes: Notes, locators: Files) -> Files:
    """A ticket's documents, as they are kept beside its tests."""
    files = {path: text for kind in Kind.CODE.earlier for path, text in approved[kind].items()}
    files[NOTES_FILE] = notes.model_dump_json(indent=2, exclude_defaults=True) + "\n"
    remembered = {}
    for name in (name for name in locators if name.endswith(".json")):
        with suppress(ValueError):
            remembered[name] = json.loads(locators[name])
    if remembered:
        files[LOCATORS_FILE] = json.dumps(remembered, sort_keys=True, separators=(",", ":")) + "\n"
    return {f"{folder}/{DOCUMENTS}/{path}": text for path, text in files.items()}
