"""An issue in any tracker, and the ticket that it makes."""

import re
from dataclasses import dataclass
from datetime import datetime

from qagpt.limits import TICKET_BYTES, refuse_if_larger
from qagpt.ticket import Origin, Ticket


@dataclass(frozen=True)
class Ignored:
    """An event that starts nothing. It is answered with a 2xx, so that the tracker doesn't send it again."""

    reason: str


@dataclass(frozen=True)
class Issue:
    origin: Origin
    req_id: str
    title: str
    markdown: str
    labels: list[str]
    is_open: bool
    updated_at: datetime | None

    def has_label(self, wanted: str) -> bool:
        return wanted.casefold() in map(str.casefold, self.labels)

    def ticket(self) -> Ticket:
        description = plain_text(self.markdown).rstrip()
        refuse_oversized(self.title + description)
        return Ticket(
            title=" ".join(plain_text(self.title).split()),
            description=description,
            req_id=self.req_id,
            file=self.req_id,
            origin=self.origin,
        )


def plain_text(text: str) -> str:
    """Without a BOM, carriage returns, or the half of an emoji that JSON can carry and UTF-8 can't."""
    return re.sub(r"\r\n?", "\n", text.encode(errors="replace").decode("utf-8-sig"))


def refuse_oversized(text: str) -> None:
    size = len(text.encode(errors="replace"))
    refuse_if_larger(size, TICKET_BYTES, "ticket", "Split it into smaller ones.")
