"""A tracker's events, which may come late, twice or out of order."""

from datetime import datetime

from qagpt.errors import InputError
from qagpt.hashing import hashed
from qagpt.runs.intake import follow_ticket
from qagpt.services import Services
from qagpt.stages.status import ask_for_comment, tell_ticket
from qagpt.store.records import Run
from qagpt.store.ticket_events import LastEvent, TicketEvents
from qagpt.trackers.issue import Closed, Happening, Ignored, RefusedTicketError
from qagpt.trackers.webhooks import Received

LATE = Ignored("A newer event for this ticket has already arrived.")
TEXTS_KEPT = 20
REFUSAL_CHARS = 2000


def follow_event(
    services: Services, team: str, event: Received | Closed | RefusedTicketError
) -> Run | Ignored:
    origin = event.ticket.origin if isinstance(event, Received) else event.origin
    assert origin is not None
    events = TicketEvents(services.table, team, origin)
    noted = None
    while noted is None:
        known = events.last()
        after = _after(known, event)
        if after is None:
            return LATE
        noted = known if after == known else events.replace(known, after)
    if isinstance(event, Closed):
        return event
    if isinstance(event, RefusedTicketError):
        return _refuse(services, events, noted, event)
    try:
        run = follow_ticket(services, team, event, origin)
    except InputError as error:
        return _refuse(services, events, noted, error)
    if noted.refusal:
        events.replace(noted, noted.model_copy(update={"refusal": ""}))
    if run and (noted.refusal or noted.texts[-1:] != known.texts[-1:]):
        tell_ticket(services, run)
    return run or LATE


def _after(known: LastEvent, event: Received | Closed | RefusedTicketError) -> LastEvent | None:
    """What is known of the ticket once this event is. None for an event that a newer one overtook."""
    at = event.updated_at
    if at and known.updated_at and at < known.updated_at:
        return None
    if isinstance(event, Closed):
        return known.model_copy(update={"closed": True, "updated_at": at or known.updated_at})
    said = (event.ticket.title, event.ticket.description) if isinstance(event, Received) else str(event)
    text = hashed(repr(said))[:16]
    if _is_late(known, at, text, event.happening if isinstance(event, Received) else "edited"):
        return None
    earlier = [each for each in known.texts if each != text] if at and at == known.updated_at else []
    texts = [*earlier, text][-TEXTS_KEPT:]
    return known.model_copy(update={"closed": False, "updated_at": at or known.updated_at, "texts": texts})


def _is_late(known: LastEvent, at: datetime | None, text: str, happening: Happening) -> bool:
    """For an event whose time doesn't give it away."""
    is_known_text = known.texts[-1:] in ([], [text])
    if happening == "opened":
        # Whatever else has happened to a ticket came after its opening.
        return known.closed or not is_known_text
    if at is None or at != known.updated_at:
        return False
    if known.closed:
        return happening != "reopened"
    return not is_known_text and (text in known.texts or happening != "edited")


def _refuse(services: Services, events: TicketEvents, noted: LastEvent, error: InputError) -> Ignored:
    """With a 2xx, since GitLab switches off a webhook that keeps failing."""
    refusal = str(error)[:REFUSAL_CHARS]
    if events.replace(noted, noted.model_copy(update={"refusal": refusal})):
        ask_for_comment(services, {"team": events.team, "origin": events.origin.model_dump()})
    return Ignored(f"The ticket was refused. {error}")
