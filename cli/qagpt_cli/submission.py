"""A ticket or a suite from a file."""

import sys
from pathlib import Path
from typing import Any

from qagpt.files import decode, read_text
from qagpt.limits import SUITE_BYTES, TICKET_BYTES
from qagpt.ticket import Ticket
from qagpt.trackers.payloads import load_payload
from qagpt.trackers.read import read_ticket


def read_ticket_from(source: str) -> Ticket:
    if source == "-":
        return read_ticket(
            decode(sys.stdin.buffer.read(TICKET_BYTES + 1), TICKET_BYTES, "ticket", "stdin"), "stdin"
        )
    return read_ticket(read_text(Path(source), TICKET_BYTES, "ticket"), source)


def ticket_body(source: str) -> dict[str, Any]:
    ticket = read_ticket_from(source)
    return {"title": ticket.title, "description": ticket.description}


def suite_body(path: Path) -> dict[str, Any]:
    return {"suite": load_payload(read_text(path, SUITE_BYTES, "suite"))}
