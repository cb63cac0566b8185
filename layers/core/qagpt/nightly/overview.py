"""A project's requirements and flakiest tests, for its page and its CSV."""

import csv
import io
import re
from datetime import datetime
from typing import NamedTuple

from qagpt.nightly.history import FLAKIEST
from qagpt.nightly.states import GRAVEST_FIRST
from qagpt.store.history import Board, Flakiness

ORDER = {state: place for place, state in enumerate([*GRAVEST_FIRST, "retired"])}
HEADINGS = ("Ticket", "Title", "Requirement", "Text", "State", "Tests", "Last run")
# What a spreadsheet would compute, or turn into a number or a date.
_NOT_KEPT_AS_TEXT = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]|[\d\s.,/:%Ee+-]+$")


class Row(NamedTuple):
    ticket_id: str
    key: str
    title: str
    requirement: str
    text: str
    state: str
    tests: int
    at: datetime


def rows_of(board: Board) -> list[Row]:
    """What needs attention comes first."""
    rows = [
        Row(
            ticket_id,
            ticket.key,
            ticket.title,
            name,
            text,
            "retired" if ticket.retired else state,
            tests,
            ticket.at,
        )
        for ticket_id, ticket in board.tickets.items()
        for name, text, state, tests in ticket.requirements
    ]
    # By length first, so that SHOP-9 comes before SHOP-10.
    return sorted(rows, key=lambda row: (ORDER[row.state], len(row.key), row.key))


def flakiest(board: Board) -> list[tuple[str, str, Flakiness]]:
    """With each test's ticket, as its id and its key."""
    found = [
        (ticket_id, ticket.key, each)
        for ticket_id, ticket in board.tickets.items()
        for each in ticket.flaky
        if not ticket.retired
    ]
    return sorted(found, key=lambda each: (-each[2].flaky / each[2].runs, -each[2].flaky))[:FLAKIEST]


def as_csv(rows: list[Row]) -> str:
    """With a BOM, without which Excel takes it for a legacy code page."""
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerow(HEADINGS)
    for row in rows:
        typed = map(_as_text, (row.key, row.title, row.requirement, row.text))
        writer.writerow([*typed, row.state, row.tests, row.at.isoformat(timespec="seconds")])
    return "\ufeff" + text.getvalue()


def _as_text(cell: str) -> str:
    return f"'{cell}" if _NOT_KEPT_AS_TEXT.match(cell) else cell
