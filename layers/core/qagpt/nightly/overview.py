"""A project's requirements and flakiest tests, for its page and its CSV."""

import csv
import io
import re
from typing import NamedTuple

from qagpt.nightly.drift import GRAVEST_FIRST
from qagpt.nightly.history import FLAKIEST
from qagpt.store.history import Board, Flakiness, Listed, Standing

ORDER = {state: place for place, state in enumerate([*GRAVEST_FIRST, "retired"])}
HEADINGS = ("Ticket", "Title", "Requirement", "Text", "State", "Tests", "Last run")
# What a spreadsheet would compute, or turn into a number or a date.
_NOT_KEPT_AS_TEXT = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]|[\d\s.,/:%Ee+-]+$")


class Row(NamedTuple):
    ticket_id: str
    ticket: Listed
    standing: Standing
    state: str


def rows_of(board: Board) -> list[Row]:
    """What needs attention comes first."""
    rows = [
        Row(ticket_id, ticket, standing, "retired" if ticket.retired else standing.state)
        for ticket_id, ticket in board.tickets.items()
        for standing in ticket.requirements
    ]
    # By length first, so that SHOP-9 comes before SHOP-10.
    return sorted(rows, key=lambda row: (ORDER[row.state], len(row.ticket.key), row.ticket.key))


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
    for _, ticket, standing, state in rows:
        typed = map(_as_text, (ticket.key, ticket.title, standing.requirement, standing.text))
        writer.writerow([*typed, state, standing.tests, ticket.at.isoformat(timespec="seconds")])
    return "\ufeff" + text.getvalue()


def _as_text(cell: str) -> str:
    return f"'{cell}" if _NOT_KEPT_AS_TEXT.match(cell) else cell
