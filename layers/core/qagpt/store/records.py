"""What DynamoDB holds about a run."""

from datetime import UTC, datetime, timedelta
from enum import StrEnum
from typing import Literal

from pydantic import Field

from qagpt.documents.kinds import Kind
from qagpt.providers.call import Usage
from qagpt.results import RunVerdict
from qagpt.state import Decision, JudgeResult, Mending, RunState
from qagpt.store.table import Record

QUESTIONS: Literal["questions"] = "questions"
# The id of a night's rerun starts so, which no other can. Such a run is in no list, and is kept for a while.
NIGHTLY_PREFIX = "n"
NIGHTLY_RUNS_KEPT = timedelta(days=90)
GateName = Kind | Literal["questions"]


def now() -> datetime:
    return datetime.now(UTC)


class Status(StrEnum):
    RUNNING = "RUNNING"
    WAITING_APPROVAL = "WAITING_APPROVAL"
    COMPLETED = "COMPLETED"
    FAILED = "FAILED"
    CANCELLED = "CANCELLED"
    EXPIRED = "EXPIRED"


ACTIVE = (Status.RUNNING, Status.WAITING_APPROVAL)
RESUMABLE = (Status.FAILED, Status.EXPIRED)


class Run(Record):
    run_id: str
    team: str
    title: str
    req_id: str
    domain: str = "general"
    status: Status = Status.RUNNING
    # The input of the stage that was last entered: where a new execution carries on.
    checkpoint: RunState
    input_sha256: str
    is_suite: bool = False
    revises: str = ""
    rerun_of: str = ""
    # For a rerun that is part of a night: that night's execution, and the token that wakes it.
    night: str = ""
    night_token: str = Field(default="", repr=False)
    # A night's healed locators. Such a run has one gate, and code is its only document.
    is_patch: bool = False
    # Whether its ticket has a status comment.
    comments: bool = False
    waiting_for: list[str] = []
    verdict: RunVerdict | None = None
    usage: Usage = Field(default_factory=Usage)
    # How many gates were approved at their first draft, and how many drafts were written beyond those.
    first_pass_approvals: int = 0
    revisions: int = 0
    error: str = ""
    error_type: str = ""
    # What the model service last answered, while its stage is being tried again.
    retrying: str = ""
    delivery_url: str = ""
    delivery_error: str = ""
    end_announced: bool = False
    created_at: datetime = Field(default_factory=now)
    updated_at: datetime = Field(default_factory=now)

    @property
    def stage(self) -> str:
        return self.checkpoint.resume_at

    @property
    def is_nightly(self) -> bool:
        return self.run_id.startswith(NIGHTLY_PREFIX)

    @property
    def documents_run_id(self) -> str:
        """The run that holds this one's documents and approvals."""
        return self.rerun_of or self.run_id


class Version(Record):
    kind: Kind
    number: int
    format: Literal["markdown", "gherkin", "python"]
    # A model's id, "rules", "healer" or a person.
    author: str
    sha256: str
    inputs: dict[Kind, int] = {}
    score: int | None = None
    result: JudgeResult | None = None
    feedback: str = ""
    approved_by: str = ""
    usage: Usage = Field(default_factory=Usage)
    created_at: datetime = Field(default_factory=now)


class Outcome(Record):
    """How a gate closed."""

    decision: Decision
    by: str
    automatic: bool = False
    feedback: str = ""
    # The document that a rejection sends back.
    rewrite: Kind | None = None
    # What was approved: the gate's own version, or the person's edit of it.
    sha256: str = ""
    overrode_errors: bool = False
    answers: dict[str, str] = {}
    at: datetime = Field(default_factory=now)


class Gate(Record):
    run_id: str
    number: int
    name: GateName
    # The document's version, or the batch of questions.
    version: int
    # Set when the gate reviews a patch to code that was already approved.
    mending: Mending | None = None
    reviewers: list[str]
    task_token: str = Field(repr=False)
    # The state of the execution that waits here.
    state: RunState
    mails_sent: int = 0
    remind_at: datetime = Field(default_factory=now)
    expires_at: datetime
    deferred_by: str = ""
    deferral_note: str = ""
    outcome: Outcome | None = None
    opened_at: datetime = Field(default_factory=now)


class Link(Record):
    run_id: str
    gate: int
    reviewer: str
    # Only the link that carries a reviewer on from their own decision has a life of its own.
    expires_at: datetime | None = None


class AuditEntry(Record):
    action: str
    by: str
    gate: GateName | None = None
    version: int | None = None
    automatic: bool = False
    note: str = ""
    at: datetime = Field(default_factory=now)


class Call(Record):
    """One paid call to a model."""

    label: str
    model_id: str
    usage: Usage
    # How often the stage had given up on its replies before this call. Replies given up on are not reused.
    retake: int = 0
    given_up: bool = False
