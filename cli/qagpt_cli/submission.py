"""A ticket or a suite from a file."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from qagpt.attachments import folder_source, read_attachments
from qagpt.errors import InputError
from qagpt.files import decode, read_text
from qagpt.knowledge.profile_file import read_profile
from qagpt.limits import SUITE_BYTES, TICKET_BYTES
from qagpt.notation.outside import named_files
from qagpt.notation.parsed_ticket import parse_ticket
from qagpt.ticket import Ticket
from qagpt.trackers.issue import CriteriaField
from qagpt.trackers.payloads import load_payload
from qagpt.trackers.read import read_ticket


def read_ticket_from(source: str, criteria_field: CriteriaField = lambda _: "") -> Ticket:
    if source == "-":
        text = decode(sys.stdin.buffer.read(TICKET_BYTES + 1), TICKET_BYTES, "ticket", "stdin")
        return read_ticket(text, "stdin", criteria_field)
    return read_ticket(read_text(Path(source), TICKET_BYTES, "ticket"), source, criteria_field)


def ticket_body(source: str) -> dict[str, Any]:
    """With the files that lie beside it. The instance looks for the others in the repository."""
    ticket = read_ticket_from(source, lambda key: read_profile().project(key).jira_criteria_field)
    # The instance reports the ticket's mistakes, since only it knows which variables are set.
    named = files_named_by(ticket)
    files = read_attachments(named, [folder_source(Path(source).parent)], ticket.file, remedy="")
    return {"title": ticket.title, "description": ticket.description, **({"files": files} if files else {})}


def files_named_by(ticket: Ticket) -> list[tuple[str, int]]:
    """Each with its line, whatever mistakes the ticket has."""
    named: list[tuple[str, int]] = []
    with suppress(InputError):
        parse_ticket(ticket.description, also_check=lambda parsed: named.extend(named_files(parsed)))
    return named


def suite_body(path: Path) -> dict[str, Any]:
    return {"suite": load_payload(read_text(path, SUITE_BYTES, "suite"))}
