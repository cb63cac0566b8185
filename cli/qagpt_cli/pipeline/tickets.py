"""The tickets that a command line names."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from qagpt.coverage import in_reading_order
from qagpt.errors import InputError
from qagpt.execution.workspace import is_wanted
from qagpt.knowledge.profile_file import read_profile
from qagpt.notation.suites.load import SPREADSHEETS
from qagpt.runtime.messages import TRACES_FOLDER
from qagpt.ticket import Ticket
from qagpt.trackers.exports import tickets_in
from qagpt.trackers.names import slug
from qagpt_cli.submission import files_named_by, read_ticket_from

SUFFIXES = (".md", ".markdown", ".txt", ".json")
PLAIN_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,59}")
# What Windows keeps for its devices.
RESERVED_NAME = re.compile(rf"con|prn|aux|nul|com\d|lpt\d|{TRACES_FOLDER}", re.IGNORECASE)


@dataclass(frozen=True)
class GivenTicket:
    source: str
    # Or why it can't be had.
    read: Ticket | InputError

    @property
    def ticket(self) -> Ticket:
        if isinstance(self.read, InputError):
            raise self.read
        return self.read

    @property
    def key(self) -> str:
        return self.read.key if isinstance(self.read, Ticket) else Path(self.source).stem

    @property
    def folder_name(self) -> str:
        if RESERVED_NAME.fullmatch(self.key):
            return f"{self.key}-ticket"
        return self.key if PLAIN_NAME.fullmatch(self.key) else slug(self.key)


def given_tickets(sources: Sequence[str], project: str, others: Sequence[Path] = ()) -> list[GivenTicket]:
    """`others` are the files and folders that the command uses for something else."""
    not_tickets = {path.resolve() for path in others}
    found: dict[Path, list[GivenTicket]] = {}
    for source in sources:
        is_folder = source != "-" and Path(source).is_dir()
        by_file = (
            _in_folder(Path(source), project, not_tickets) if is_folder else {source: _read(source, project)}
        )
        for file, tickets in by_file.items():
            found.setdefault(Path(file).resolve(), tickets)
    return list(_refusing_repeated_keys([given for tickets in found.values() for given in tickets]))


def _read(source: str, project: str) -> list[GivenTicket]:
    def criteria_field(key: str) -> str:
        return read_profile().project(project or key).jira_criteria_field

    try:
        if Path(source).suffix.lower() in SPREADSHEETS:
            return [GivenTicket(source, ticket) for ticket in tickets_in(Path(source))]
        return [GivenTicket(source, read_ticket_from(source, criteria_field))]
    except InputError as error:
        return [GivenTicket(source, error)]


def _in_folder(folder: Path, project: str, not_tickets: set[Path]) -> dict[str, list[GivenTicket]]:
    by_file = {str(file): _read(str(file), project) for file in _files_in(folder, not_tickets)}
    attached = set()
    for given in (given for tickets in by_file.values() for given in tickets):
        with suppress(InputError):
            attached |= {Path(given.source).parent / name for name, _ in files_named_by(given.ticket)}
    by_file = {file: tickets for file, tickets in by_file.items() if Path(file) not in attached}
    if not by_file:
        remedy = f"A ticket's file ends in {', '.join(SUFFIXES)}."
        raise InputError("this folder holds no ticket.", remedy, file=str(folder))
    return by_file


def _files_in(folder: Path, not_tickets: set[Path]) -> list[Path]:
    def counts(path: Path) -> bool:
        is_aside = path.name.startswith((".", "~$")) or path.stem.lower() == "readme"
        return not is_aside and is_wanted(path) and path.resolve() not in not_tickets

    files = []
    for parent, folders, names in os.walk(folder):
        inner = (Path(parent, name) for name in folders)
        folders[:] = [path.name for path in inner if counts(path) and not (path / ".qagpt/run.json").exists()]
        files += [Path(parent, name) for name in names if Path(name).suffix.lower() in SUFFIXES]
    return sorted(filter(counts, files), key=lambda file: in_reading_order(file.as_posix()))


def _refusing_repeated_keys(tickets: list[GivenTicket]) -> Iterator[GivenTicket]:
    first: dict[str, GivenTicket] = {}
    for given in tickets:
        earlier = (
            first.setdefault(given.folder_name.lower(), given) if isinstance(given.read, Ticket) else given
        )
        if earlier is given:
            yield given
        else:
            problem = f"its key, {given.key}, is also that of {earlier.source}."
            remedy = "Open the title of one with a key of its own, such as SHOP-12."
            yield replace(given, read=InputError(problem, remedy, file=given.source))
