"""What S3 holds about scheduled runs: each ticket's history, each project's board, and a night's patch."""

from datetime import datetime
from typing import Literal, NamedTuple

from qagpt.datamodel import DataModel
from qagpt.store.table import Record

# "down" and "blocked" say nothing of the test: the application was away, or something else stopped it.
State = Literal["fail", "down", "blocked", "flaky", "unproven", "not_run", "healed", "pass"]
ChangeKind = Literal[
    "down",
    "up",
    "failing",
    "blocked",
    "unblocked",
    "flaky",
    "unproven",
    "not_run",
    "healed",
    "recovered",
    "slower",
    "operation",
]


class Point(NamedTuple):
    """One result of one test."""

    # The `number` of one of the history's runs.
    run: int
    state: State
    duration_ms: int
    heals: int


class CaseHistory(DataModel):
    title: str = ""
    # Oldest first.
    points: list[Point] = []
    # Of the last result that said something of the test.
    heals: list[str] = []
    cause: str = ""


class Played(DataModel):
    number: int
    run_id: str
    at: datetime


class Change(DataModel):
    kind: ChangeKind
    test: str
    detail: str = ""
    # Changes of one kind that share it are told as one.
    group: str = ""


class Requirement(DataModel):
    id: str
    text: str
    tests: list[str]


class History(Record):
    runs: list[Played] = []
    tests: dict[str, CaseHistory] = {}
    requirements: list[Requirement] = []
    # What the tests ask of the API, such as "GET /orders/7".
    requests: list[str] = []
    # What the last night found.
    changes: list[Change] = []


class Standing(NamedTuple):
    requirement: str
    text: str
    state: State
    tests: int


class Flakiness(NamedTuple):
    test: str
    title: str
    flaky: int
    runs: int


class Listed(DataModel):
    """A ticket as the project's page shows it."""

    key: str
    title: str
    retired: bool = False
    at: datetime
    requirements: list[Standing] = []
    flaky: list[Flakiness] = []


class NightSummary(DataModel):
    night_id: str
    started_at: datetime
    ended_at: datetime
    tickets: int
    counts: dict[State, int]
    duration_ms: int
    # Empty when nothing changed.
    digest: list[str] = []
    headline: str = ""
    patch_run_id: str = ""
    # What could not be read, sent or published.
    problems: list[str] = []


class Board(Record):
    """All that a project's page needs, so that it takes one read however many tickets there are."""

    tickets: dict[str, Listed] = {}
    # Oldest first.
    nights: list[NightSummary] = []


class Operations(Record):
    """What the OpenAPI document said of each operation on the last night."""

    details: dict[str, list[str]] = {}


class PatchedFile(DataModel):
    path: str
    # The approved runs whose code it is. None has a file of the team's own, such as a page object.
    run_ids: list[str] = []


class PatchedTicket(DataModel):
    ticket_id: str
    run_id: str
    heals: list[str]


class Patch(Record):
    project: str
    # By the file's name at the gate, which is its path unless two tickets differ there.
    files: dict[str, PatchedFile]
    tickets: list[PatchedTicket]
