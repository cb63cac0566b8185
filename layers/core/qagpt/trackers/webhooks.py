"""From a tracker's webhook to a ticket."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from urllib.parse import unquote_plus

from qagpt.errors import InputError
from qagpt.limits import MB, refuse_if_larger
from qagpt.ticket import Ticket
from qagpt.trackers.issue import Closed, CriteriaField, Happening, Ignored, Issue, RefusedTicketError, in_utc
from qagpt.trackers.payloads import Payload, load_payload
from qagpt.trackers.signatures import SignatureError
from qagpt.trackers.trackers import events_of

# Beside the ticket, an event may carry its previous text and all its comments.
EVENT_BYTES = 5 * MB


@dataclass(frozen=True)
class Received:
    ticket: Ticket
    # By the tracker's clock, in UTC; None where the event doesn't say. Events can arrive out of order.
    updated_at: datetime | None
    happening: Happening = field(default="edited", compare=False)


def receive(
    tracker: str,
    headers: Mapping[str, str],
    raw_body: bytes,
    secret: str,
    trigger_label: str,
    criteria_field: CriteriaField = lambda _: "",
) -> Received | Ignored:
    events = events_of(tracker)
    headers = {name.lower(): value for name, value in headers.items()}
    if not secret or not events.is_authentic(headers, raw_body, secret):
        raise SignatureError(
            "The webhook's signature is missing or wrong. Set the same secret on both sides."
        )
    payload = _payload(raw_body)
    return events.screen(headers, payload) or _triage(
        events.issue_in(payload).with_criteria(criteria_field), trigger_label.strip()
    )


def _payload(raw_body: bytes) -> Payload:
    refuse_if_larger(len(raw_body), EVENT_BYTES, "event", "Send the issue alone.")
    try:
        text = raw_body.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError("the event is not UTF-8 text.", "Send it as UTF-8 JSON.") from None
    is_form = text.startswith("payload=")
    return load_payload(unquote_plus(text.removeprefix("payload=")) if is_form else text)


def _triage(issue: Issue, trigger_label: str) -> Received | Ignored:
    if not issue.is_open:
        return Closed("The ticket is closed.", issue.origin, in_utc(issue.updated_at))
    if trigger_label and trigger_label.casefold() not in map(str.casefold, issue.labels):
        return Ignored(f'The ticket doesn\'t have the label "{trigger_label}".')
    if not issue.markdown.strip():
        return Ignored("The ticket has no description. Adding one starts a run.")
    try:
        return Received(issue.ticket(), in_utc(issue.updated_at), issue.happening)
    except InputError as error:
        raise RefusedTicketError(error, issue.origin, issue.updated_at) from None
