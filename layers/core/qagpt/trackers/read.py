"""A ticket from a file: Markdown, plain text or a tracker's JSON."""

import re
from itertools import pairwise
from pathlib import PurePath

from pydantic import AliasChoices, BaseModel, Field

from qagpt.errors import InputError
from qagpt.markdown.parser import block_tokens
from qagpt.markdown.syntax import FRONT_MATTER
from qagpt.ticket import Ticket
from qagpt.trackers.issue import CriteriaField, one_line, plain_text, refuse_oversized
from qagpt.trackers.names import req_id_for
from qagpt.trackers.payloads import Payload, load_payload, shaped
from qagpt.trackers.trackers import TRACKERS, events_of

TITLE_LENGTH = 200

_JSON_START = re.compile(r"""\s*(\[\s*)?\{\s*(["'}]|$)""")
_FRONT_MATTER_OR_COMMENT = re.compile(rf"\A\s*({FRONT_MATTER.pattern}|<!--.*?-->)", re.DOTALL)
_SECTION = re.compile(r"(acceptance criteria|set-? ?up|clean-? ?up|description|summary|overview):?", re.I)


class _BareTicket(BaseModel):
    title: str
    description: str | None = Field(validation_alias=AliasChoices("description", "body"))


def read_ticket(text: str, file: str = "ticket", criteria_field: CriteriaField = lambda _: "") -> Ticket:
    try:
        refuse_oversized(text)
        return _read(plain_text(text), file, criteria_field)
    except InputError as error:
        raise InputError(error.problem, error.remedy, file=file, line=error.line) from None


def _read(text: str, file: str, criteria_field: CriteriaField) -> Ticket:
    if not text.strip():
        raise InputError("the ticket is empty.", "Write a title and its acceptance criteria.", line=1)
    if not (file.lower().endswith(".json") or _JSON_START.match(text)):
        title = _title(text) or PurePath(file).stem
        return Ticket(title=title, description=text, req_id=req_id_for(title), file=file)
    ticket = _from_json(load_payload(text), criteria_field)
    if not ticket.description.strip():
        raise InputError("the ticket has no description.", "Write its acceptance criteria there.")
    return ticket


def _from_json(payload: Payload, criteria_field: CriteriaField) -> Ticket:
    for events in map(events_of, TRACKERS):
        if events.recognises(payload):
            return events.issue_in(payload).with_criteria(criteria_field).ticket()
    if "testcases" in payload:
        raise InputError("this is a suite, not a ticket.", 'Run it with "qagpt suite".')
    if "title" not in payload:
        raise InputError(
            "the JSON holds no issue.",
            f'Give an issue or its event from {", ".join(TRACKERS)}, or a "title" and a "description".',
        )
    bare = shaped(_BareTicket, payload)
    title = one_line(bare.title)
    return Ticket(title=title, description=plain_text(bare.description or ""), req_id=req_id_for(title))


def _title(text: str) -> str:
    """The first top-level heading, or else the first line. A section's name is not a title."""
    body = _FRONT_MATTER_OR_COMMENT.sub(lambda found: "\n" * found[0].count("\n"), text)
    lines = [
        (opening.tag, _first_line(inline.content))
        for opening, inline in pairwise(block_tokens(body.replace("\xa0", " "), what="the ticket"))
        if inline.type == "inline"
    ]
    candidates = [line for tag, line in lines if tag == "h1"] + [line for _, line in lines[:1]]
    return next((line for line in candidates if line and not _SECTION.fullmatch(line)), "")


def _first_line(content: str) -> str:
    line = " ".join(content.partition("\n")[0].split())[:TITLE_LENGTH]
    return re.sub(r"^title: ", "", re.sub(r"\*\*(.+?)\*\*", r"\1", line), flags=re.I)
