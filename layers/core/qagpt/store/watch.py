"""The tickets that a team's scheduled runs watch, and where each project's night has got to."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from boto3.dynamodb.conditions import Attr
from pydantic import Field

from qagpt.datamodel import DataModel
from qagpt.hashing import hashed
from qagpt.store.bucket import Bucket, Slot
from qagpt.store.history import Board, History, Operations, Patch
from qagpt.store.records import now
from qagpt.store.table import IS_NEW, Key, Record, Table

ID_CHARS = 16


class Watched(Record):
    """A ticket or a suite, and the run that holds its latest approved tests."""

    ticket_id: str
    # As the run named it. The profile says, each night, which project that is.
    project: str
    key: str
    title: str
    run_id: str
    started_at: datetime
    retired: bool = False
    last_night: str = ""
    rejected_heals: list[str] = []


class Night(DataModel):
    night_id: str
    execution: str
    by: str
    status: Literal["RUNNING", "COMPLETED", "FAILED"] = "RUNNING"
    # How many of its executions have died since one last finished a ticket.
    deaths: int = 0
    finished: int = 0
    # Who has been told of it already.
    told: list[str] = []
    started_at: datetime = Field(default_factory=now)


class Shift(Record):
    """A project's last night, and how far its schedule has been followed."""

    revision: int = 0
    night: Night | None = None
    schedule: str = ""
    ticked_at: datetime | None = None


@dataclass(frozen=True)
class Watch:
    table: Table
    bucket: Bucket
    team: str

    def ticket(self, ticket_id: str) -> Watched | None:
        return self.table.get(self._key(f"TICKET#{ticket_id[:ID_CHARS]}"), Watched)

    def tickets(self) -> list[Watched]:
        return self.table.under(self._key("TICKET#"), Watched)

    def enrol(self, ticket: Watched) -> None:
        """Unless this run, or a later one of the same ticket, is there already."""
        is_later = IS_NEW | Attr("started_at").lt(ticket.started_at)
        self.table.put(self._key(f"TICKET#{ticket.ticket_id}"), ticket, is_later)

    def change(self, ticket_id: str, **fields: object) -> Watched | None:
        return self.table.update(self._key(f"TICKET#{ticket_id}"), Watched, None, **fields)

    @property
    def has_earlier_runs(self) -> bool:
        """Whether the runs that were approved before there were schedules have been enrolled."""
        return self.table.get(self._key("EARLIER"), Record) is not None

    def note_earlier_runs(self) -> None:
        self.table.put(self._key("EARLIER"), Record())

    def shift(self, project: str) -> Shift:
        return self.table.get(self._key(f"PROJECT#{_id(project)}"), Shift) or Shift()

    def advance(self, project: str, shift: Shift, **changes: object) -> Shift | None:
        """None when someone else has changed it since it was read."""
        changed = shift.model_copy(update={**changes, "revision": shift.revision + 1})
        unchanged = IS_NEW | Attr("revision").eq(shift.revision)
        return changed if self.table.put(self._key(f"PROJECT#{_id(project)}"), changed, unchanged) else None

    def history(self, ticket_id: str) -> Slot[History]:
        return Slot(self.bucket, f"teams/{self.team}/history/{ticket_id}.json", History)

    def board(self, project: str) -> Slot[Board]:
        return Slot(self.bucket, f"teams/{self.team}/boards/{_id(project)}.json", Board)

    def operations(self, project: str) -> Slot[Operations]:
        return Slot(self.bucket, f"teams/{self.team}/operations/{_id(project)}.json", Operations)

    def patch(self, run_id: str) -> Slot[Patch]:
        return Slot(self.bucket, f"runs/{run_id}/patch.json", Patch)

    def _key(self, sort_key: str) -> Key:
        return Key(f"WATCH#{self.team}", sort_key)


def ticket_id_of(project: str, key: str) -> str:
    return _id(f"{project}\n{key}")


def teams_in(bucket: Bucket) -> list[str]:
    pages = bucket.client.get_paginator("list_objects_v2").paginate(
        Bucket=bucket.name, Prefix="teams/", Delimiter="/"
    )
    return [each["Prefix"].split("/")[1] for page in pages for each in page.get("CommonPrefixes", [])]


def _id(name: str) -> str:
    return hashed(name.casefold())[:ID_CHARS]
