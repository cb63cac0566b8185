"""An issue in any tracker, and the ticket that it makes."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Literal

from qagpt.errors import InputError
from qagpt.limits import TICKET_BYTES, refuse_if_larger
from qagpt.ticket import Origin, Ticket
from qagpt.trackers.jira.criteria import TextField, with_criteria

# From a project's key to the field that its profile says holds the criteria.
CriteriaField = Callable[[str], str]

# What an event says happened. Only an edit changes the text.
Happening = Literal["opened", "edited", "reopened", "other"]


@dataclass(frozen=True)
class Ignored:
    """An event that starts nothing. It is answered with a 2xx, so that the tracker doesn't send it again."""

    reason: str


@dataclass(frozen=True)
class Closed(Ignored):
    """It is remembered, so that an earlier event that arrives later starts nothing."""

    origin: Origin
    updated_at: datetime | None


class RefusedTicketError(InputError):
    """A ticket that can't be read, in an event that can: so its author can be told."""

    def __init__(self, error: InputError, origin: Origin, updated_at: datetime | None) -> None:
        super().__init__(error.problem, error.remedy, file=error.file, line=error.line)
        self.origin, self.updated_at = origin, in_utc(updated_at)


@dataclass(frozen=True)
class Issue:
    origin: Origin
    req_id: str
    title: str
    markdown: str
    labels: list[str]
    is_open: bool
    updated_at: datetime | None
    happening: Happening = "edited"
    other_fields: list[TextField] = field(default_factory=list)

    def with_criteria(self, criteria_field: CriteriaField) -> "Issue":
        if not self.other_fields:
            return self
        markdown = with_criteria(self.markdown, self.other_fields, criteria_field(self.origin.project))
        return replace(self, markdown=markdown, other_fields=[])

    def ticket(self) -> Ticket:
        description = plain_text(self.markdown).rstrip()
        refuse_oversized(self.title + description)
        return Ticket(
            title=one_line(self.title),
            description=description,
            req_id=self.req_id,
            file=self.req_id,
            origin=self.origin,
        )


def in_utc(time: datetime | None) -> datetime | None:
    return time and time.astimezone(UTC)


def plain_text(text: str) -> str:
    """Without a BOM, carriage returns, or the half of an emoji that JSON can carry and UTF-8 can't."""
    return re.sub(r"\r\n?", "\n", text.encode(errors="replace").decode("utf-8-sig"))


def one_line(field: str) -> str:
    return " ".join(plain_text(field).split())


def refuse_oversized(text: str) -> None:
    size = len(text.encode(errors="replace"))
    refuse_if_larger(size, TICKET_BYTES, "ticket", "Split it into smaller ones.")
