"""The execution's state: ids, counters and scores, which the Choice states route on. Documents stay in S3."""

from typing import Literal

from pydantic import Field

from qagpt.datamodel import DataModel
from qagpt.documents.kinds import Kind

JudgeResult = Literal["PASS", "FAIL", "NEEDS_HUMAN"]
Decision = Literal["approve", "reject", "edit", "answer", "cancel", "expire"]
# Why approved code is being changed: a test's own defect, a healed locator, or a fault that survived proof.
Mending = Literal["defect", "locators", "survivors"]

MACHINE_VERSION = 2
HOUR_S = 3600
DAY_S = 24 * HOUR_S


class Limits(DataModel):
    confidence_threshold: float = 0.85
    max_batches: int = 3
    max_attempts: int = 3
    max_heal_rounds: int = 3
    shards_at_once: int = 4
    # An execution keeps the definition that it started with, and one without this field has the first.
    machine_version: int = 1
    wait_s: int = 6 * HOUR_S
    remind_after_s: int = 2 * DAY_S
    expire_after_s: int = 14 * DAY_S


class RunState(DataModel):
    run_id: str
    execution: str
    resume_at: str = "clarify"
    # Rises with every stage, so that a late repeat of an earlier stage is recognised.
    step: int = 0
    limits: Limits = Field(default_factory=Limits)

    batches: int = 0
    confidence: float = 0
    questions: int = 0

    versions: dict[Kind, int] = {}
    approved: dict[Kind, int] = {}
    attempt: int = 0
    files_written: int = 0
    files_left: int = 0
    changed: bool = False

    rehearses: bool = False
    open_walks: int = 0

    score: int = 0
    critical: bool = False
    errors: bool = False
    result: JudgeResult | None = None

    gates_closed: int = 0
    decision: Decision | None = None
    # The gate whose rejection the present drafts answer.
    rejected_at: int = 0

    test_runs: int = 0
    tested_version: int = 0
    shards: list[int] = []
    defects: bool = False
    healed: bool = False
    survivors: bool = False
    heal_rounds: int = 0
    strengthened: bool = False
    mending: Mending | None = None
    # Whether other tickets' tests use the file that was healed.
    shares_heal: bool = False

    def but(self, **changes: object) -> "RunState":
        return self.model_copy(update=changes)

    def next_version(self, kind: Kind) -> int:
        return self.versions.get(kind, 0) + 1

    def with_version(self, kind: Kind, number: int) -> "RunState":
        return self.but(versions={**self.versions, kind: number})
