"""What stages ask of an author. They don't know which one is active."""

import re
from dataclasses import dataclass, field
from typing import Literal, Protocol

from qagpt.acceptance.sign_ins import SignIns
from qagpt.datamodel import DataModel
from qagpt.documents.findings import Finding
from qagpt.documents.kinds import Files, Kind
from qagpt.knowledge.bundle import Knowledge, Proposal
from qagpt.runtime.discovery.found import Plain
from qagpt.target import Target
from qagpt.ticket import Ticket

TestKind = Literal["ui_e2e", "api", "unit", "unknown"]
TEST_KIND_KEYWORDS: dict[TestKind, tuple[str, ...]] = {
    "ui_e2e": ("playwright", "selenium", "cypress", "browser", "e2e"),
    "api": ("httpx", "requests", "fastapi", "endpoint", "rest", "openapi"),
    "unit": ("pytest", "unittest", "mock", "patch", "fixture"),
}


class Question(DataModel):
    id: str
    text: str
    is_required: bool
    category: Literal["scope", "environment", "auth", "data", "integration", "error-handling"]


class Answer(DataModel):
    question: Question
    # Empty when the question was left open.
    text: str = ""


class Analysis(DataModel):
    summary: str
    domain: str
    entities: list[str]
    complexity: Literal["low", "medium", "high"]
    test_kind: TestKind
    confidence: float
    questions: list[Question] = []


class Assessment(DataModel):
    """An author's view of a document. Code adds up the points and applies the caps."""

    # By rubric criterion. Empty when the checks alone give the score.
    points: dict[str, int] = {}
    findings: list[Finding] = []
    feedback: str = ""
    recommendations: list[str] = []
    question: str = ""
    proposal: Proposal | None = None


class Baseline(DataModel):
    """The earlier revision of an edited ticket."""

    ticket: Ticket
    analysis: Analysis | None = None
    answers: list[Answer] = []
    # As people approved them, with their edits.
    approved: dict[Kind, Files]
    plain: Plain = ()
    sign_ins: SignIns | None = None


@dataclass(frozen=True)
class Brief:
    ticket: Ticket
    target: Target = field(default_factory=Target)
    knowledge: Knowledge = field(default_factory=Knowledge)
    analysis: Analysis | None = None
    answers: list[Answer] = field(default_factory=list)
    approved: dict[Kind, Files] = field(default_factory=dict)
    # The last draft of the document being written, and what a judge, a reviewer or a test run said of it.
    previous: Files = field(default_factory=dict)
    feedback: str = ""
    baseline: Baseline | None = None
    # The names of the QAGPT_VAR_ secrets that are set. An author never sees their values.
    environment: frozenset[str] = frozenset()
    # The steps and locators that the rehearsal verified, for the code plan and the code.
    walks: str = ""
    plain: Plain = ()

    def approved_before(self, kind: Kind) -> Files:
        """In the ticket's earlier revision."""
        return self.baseline.approved.get(kind, {}) if self.baseline else {}


class Author(Protocol):
    # True when documents come from the ticket's examples alone, so that feedback can't change them.
    examples_only: bool

    def clarify(self, brief: Brief) -> Analysis: ...

    def write(self, kind: Kind, brief: Brief) -> Files:
        """Any document but the code. What is returned parses."""

    def write_code_file(self, path: str, written: Files, brief: Brief) -> str:
        """One of the plan's new files, given those that are already written."""

    def assess(self, kind: Kind, files: Files, findings: list[Finding], brief: Brief) -> Assessment: ...


def preset_test_kind(tech_context: str) -> TestKind:
    """The first kind with a keyword: UI and API teams use pytest too. A ticket overrides it."""
    # A template's comments don't count.
    text = re.sub(r"(?s)<!--.*?(-->|$)", " ", tech_context.lower())
    words = set(re.findall(r"[a-z0-9]+", text))
    for kind, keywords in TEST_KIND_KEYWORDS.items():
        if any(keyword in words or f"{keyword}s" in words for keyword in keywords):
            return kind
    return "unknown"
