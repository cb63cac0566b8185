"""What came of running tests: the shape of verdict.report.json."""

from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any, Literal
from urllib.parse import urlsplit

from pydantic import ConfigDict, Field, field_validator

from qagpt.datamodel import DataModel

TestVerdict = Literal["pass", "healed", "flaky", "fail", "error", "not_run", "not_automated"]
RunVerdict = Literal["pass", "healed", "incomplete", "fail"]
Proof = Literal["proven", "unproven", "not_run"]
Coverage = Literal["checked", "partial", "none"]
CauseClass = Literal[
    "selector_drift", "timing_instability", "assertion_mismatch", "data_issue", "env_fault", "test_defect"
]


class Evidence(DataModel):
    step: str = ""
    log: str = ""
    screenshot_jpeg_base64: str = ""
    console_errors: list[str] = []
    network_errors: list[str] = []
    # The failing step's HTTP request and reply, as text.
    sent: str = ""
    received: str = ""
    # What the page showed in place of the text that the step looked for.
    actual: str = ""
    # The page's roles and names, where a locator that has never worked did not find one element.
    page: str = ""


class RootCause(DataModel):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    cause: CauseClass = Field(alias="class")
    confidence: float
    notes: str
    evidence: Evidence = Field(default_factory=Evidence)


class Step(DataModel):
    """One executed step: a browser action, an assertion or an HTTP exchange."""

    description: str
    outcome: Literal["passed", "failed", "healed"]
    locator: str = ""
    duration_ms: int = 0


class Heal(DataModel):
    old_locator: str
    new_locator: str
    confidence: float
    file: str = ""
    line: int = 0
    # The element in its surroundings: when its locator last found it, and as the healer found it.
    before_jpeg_base64: str = ""
    after_jpeg_base64: str = ""


class Fault(DataModel):
    """A fault injected to see whether a test notices it."""

    description: str
    outcome: Literal["caught", "survived", "inconclusive"]


class CaseResult(DataModel):
    tc_id: str
    row_id: str | None = None
    # The key of its ticket, in a report of several.
    ticket: str = ""
    title: str = ""
    requirements: list[str] = []
    node_id: str = ""
    verdict: TestVerdict
    # Why a test was not run or not automated.
    reason: str = ""
    proof: Proof = "not_run"
    proof_note: str = ""
    # Whether it passed in a run that was to prove it.
    proof_asked: bool = False
    faults: list[Fault] = []
    steps_passed: int = 0
    steps_failed: int = 0
    steps: list[Step] = []
    heals: list[Heal] = []
    rca: RootCause | None = None
    # Playwright's traces, as paths among the run's files, and why one is missing.
    traces: list[str] = []
    trace_note: str = ""
    duration_ms: int = 0

    @property
    def name(self) -> str:
        return self.tc_id + (f"[{self.row_id}]" if self.row_id else "")

    @property
    def is_green(self) -> bool:
        return self.verdict in ("pass", "healed") and not self.lacks_proof

    @property
    def lacks_proof(self) -> bool:
        is_owed = self.proof_asked and self.verdict in ("pass", "healed")
        return self.proof == "unproven" or (is_owed and self.proof == "not_run")


class RequirementCoverage(DataModel):
    id: str
    coverage: Coverage
    text: str = ""
    # What no test checks, or why there is no test. Each is a sentence.
    gaps: list[str] = []


class TicketOutcome(DataModel):
    """What came of one ticket among several."""

    key: str
    title: str = ""
    # Its folder beside the report, and its run. A ticket that was refused has neither.
    folder: str = ""
    run_id: str = ""
    # Its run's status, or REFUSED.
    status: str
    verdict: RunVerdict | None = None
    # Why it has no verdict.
    problem: str = ""


class Report(DataModel):
    schema_version: Literal[1] = 1
    req_id: str
    # The ticket's key. A suite, or a team's own tests, have none.
    key: str = ""
    title: str = ""
    verdict: RunVerdict
    started_at: datetime | None = None
    base_url: str = ""
    heal_rounds: int = 0
    # None when a model's price is unknown.
    cost_usd: float | None = 0.0
    isolation: str = ""
    suite_meta: dict[str, Any] = {}
    plan_sha256: str = ""
    requirements: list[RequirementCoverage] = []
    tickets: list[TicketOutcome] = []
    tests: list[CaseResult]
    metrics: dict[str, int] = {}

    @field_validator("base_url")
    @classmethod
    def _without_credentials(cls, url: str) -> str:
        parts = urlsplit(url)
        return parts._replace(netloc=parts.netloc.rpartition("@")[2], query="").geturl()


def summed(metrics: Iterable[Mapping[str, int]]) -> dict[str, int]:
    total: Counter[str] = Counter()
    for each in metrics:
        total.update(each)
    return dict(total)


def run_verdict(tests: list[CaseResult]) -> RunVerdict:
    verdicts = {test.verdict for test in tests}
    if verdicts & {"fail", "error"}:
        return "fail"
    if not tests or not all(test.is_green for test in tests):
        return "incomplete"
    return "healed" if "healed" in verdicts else "pass"
