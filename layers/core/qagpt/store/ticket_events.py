"""The newest event that a tracker has sent for a ticket, and whose turn it is to write its comment."""

from dataclasses import dataclass
from datetime import datetime

from boto3.dynamodb.conditions import Attr

from qagpt.hashing import hashed
from qagpt.store.records import now
from qagpt.store.table import IS_NEW, Key, Record, Table
from qagpt.ticket import Origin


class LastEvent(Record):
    revision: int = 0
    updated_at: datetime | None = None
    closed: bool = False
    # Digests of the texts that the ticket had at that time, in order. A tracker's clock counts in seconds.
    texts: list[str] = []
    # Why its newest text started no run.
    refusal: str = ""


class _Turn(Record):
    until_s: int


@dataclass(frozen=True)
class TicketEvents:
    table: Table
    team: str
    origin: Origin

    def last(self) -> LastEvent:
        return self.table.get(self._key("EVENT"), LastEvent) or LastEvent()

    def replace(self, known: LastEvent, event: LastEvent) -> LastEvent | None:
        """None when another event got there first."""
        stored = event.model_copy(update={"revision": known.revision + 1})
        unchanged = IS_NEW | Attr("revision").eq(known.revision)
        return stored if self.table.put(self._key("EVENT"), stored, unchanged) else None

    def take_turn(self, seconds: int) -> bool:
        at = int(now().timestamp())
        return self.table.put(self._key("TURN"), _Turn(until_s=at + seconds), IS_NEW | Attr("until_s").lt(at))

    def end_turn(self) -> None:
        self.table.put(self._key("TURN"), _Turn(until_s=0))

    def _key(self, sort_key: str) -> Key:
        name = repr((self.team, self.origin.tracker, self.origin.project, self.origin.key))
        return Key(f"TICKET#{hashed(name)}", sort_key)
