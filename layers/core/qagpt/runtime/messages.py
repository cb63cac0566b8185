"""What QA-GPT and the plugin tell each other, as JSON."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

ORDER_VARIABLE = "QAGPT_ORDER"
OUTPUT_FILE, MESSAGES_FILE = "output.log", "messages.jsonl"
# Before each test the plugin adds a byte to the first, and QA-GPT adds one of two answers to the second.
QUESTIONS_FILE, ANSWERS_FILE = "questions", "answers"
GO_ON, CANCELLED = b"y", b"n"
WAITING_FILE = "waiting.json"
TRACES_FOLDER = "traces"
ROW_SLICE = "::rows:"
UNCHANGED = "Only the changed tests were to be proven."


@dataclass
class Order:
    """The work of one pytest process."""

    folder: str
    root: str
    original: str
    # Node ids or their prefixes. "ID::rows:1/3" is every third row of a test, from the second.
    selected: list[str]
    base_url: str
    prove: bool | None
    heal: bool
    allowed: list[str]
    own: list[str]
    allow_loopback: bool
    sandboxed: bool
    private: list[str]
    browser_arguments: list[str]
    test_time_limit_s: int
    secrets: list[str]
    # The profile's headers that carry a secret, in lower case.
    secret_headers: list[str]
    # A suite's steps keep to the allow-list, may be repeated anywhere, and their plain locators are learned.
    is_suite: bool = False
    step_timeout_ms: int = 0
    pace: bool = False
    pictures: bool = False
    # Which share of the selected tests to run, counted from 0, and of how many.
    share: tuple[int, int] = (0, 1)
    prove_only: list[str] | None = None
    # When to begin no further test or proof, on the clock of time.time. It leaves time to end one.
    last_start: float = float("inf")
    collect_only: bool = False
    can_be_cancelled: bool = False
    # What earlier processes of the same job have done, when one of them had to be stopped.
    done: list[str] = field(default_factory=list)
    to_retry: list[str] = field(default_factory=list)
    # The passing tests that still await proof, each with the number of faults already tried.
    to_prove: dict[str, int] = field(default_factory=dict)


@dataclass
class Action:
    """An HTTP exchange, a call to the browser, or a statement that failed by itself."""

    kind: Literal["http", "browser", "code"]
    verb: str
    target: str
    phase: str
    status: int = 0
    # It raised, or has not ended.
    failed: bool = False
    duration_ms: int = 0
    # The step in the ticket's words. The statement's source, where the verb would be one of QA-GPT's own.
    words: str = ""
    code: str = ""
    # The argument of an expectation.
    expected: str = ""
    # QA-GPT's support code only looked at the page.
    is_probe: bool = False
    is_healed: bool = False
    # The test's failure belongs to it. Only then is the exchange's text kept.
    is_blamed: bool = False
    sent: str = ""
    received: str = ""


@dataclass
class PageRequest:
    """A page's request that was refused, failed, or is still unanswered."""

    request: str
    # 0 when no response came.
    status: int
    problem: str = ""
    # The failing step, or the action before it, led to it.
    is_tied: bool = False

    def __str__(self) -> str:
        return f"{self.request}: {self.status or self.problem or 'no answer'}"


@dataclass
class PageFacts:
    """What the browser knew when a step failed."""

    # What the step was doing: "locate", "act" or "assert". Empty if it did not fail on a locator.
    activity: str = ""
    # The kind of the healer's refusal, its reason, and whether it had a fingerprint from a green run.
    refusal: str = ""
    refusal_reason: str = ""
    remembered: bool = False
    # What the step waited for turned up after its time was over.
    came_late: bool = False
    answers: bool = True
    asks_for_password: bool = False
    # The text that was looked for and not found, and what the page has that is most like it.
    expected: str = ""
    actual: str = ""
    # Those that appeared on a form after the test began to fill it, or else where it was redirected to.
    alerts: list[str] = field(default_factory=list)
    was_redirected: bool = False
    console_errors: list[str] = field(default_factory=list)
    requests: list[PageRequest] = field(default_factory=list)
    screenshot: str = ""
    # Its roles and names, if the step's locator has never been seen to work.
    outline: str = ""


@dataclass
class Failure:
    phase: str
    message: str
    log: str = ""
    # The class names of the exception with its bases, and those of the exceptions behind it.
    types: list[str] = field(default_factory=list)
    causes: list[str] = field(default_factory=list)
    functions: list[str] = field(default_factory=list)
    in_source: bool = False
    missing_variable: str = ""
    missing_fixture: str = ""
    # The error statuses that the test's own code and parameters name.
    statuses: list[int] = field(default_factory=list)


@dataclass
class Outcome:
    """One execution of a test."""

    actions: list[Action] = field(default_factory=list)
    failure: Failure | None = None
    skipped: str = ""
    called: bool = False
    retried: bool = False
    refused: str = ""
    # Says which of the watched libraries are of a version that QA-GPT does not support.
    unsupported: str = ""
    changes_remote: bool = False
    duration_ms: int = 0
    page: PageFacts | None = None
    # The names of its files in the traces folder.
    traces: list[str] = field(default_factory=list)
    # The passwords that it typed, and the tokens that it was seen to send or get.
    secrets: list[str] = field(default_factory=list)
    properties: list[tuple[str, Any]] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return self.called and not self.failure and not self.skipped

    @property
    def awaits_proof(self) -> bool:
        """A healed test is proven later, on its patched source."""
        return self.passed and not self.retried and not self.reported("qagpt_heal")

    def may_be_repeated(self, prove: bool | None) -> bool:
        """Writes are repeated off loopback only when proof was asked for."""
        return prove is True or not self.changes_remote

    def awaits_retry(self, prove: bool | None) -> bool:
        return self.failure is not None and self.may_be_repeated(prove)

    def reported(self, name: str) -> list[Any]:
        """What other plugins recorded under this name."""
        return [value for key, value in self.properties if key == name]


@dataclass
class Message:
    kind: Literal[
        "collected",
        "uncollected",
        "deselected",
        "dealt",
        "started",
        "ran",
        "retried",
        "finished",
        "fault",
        "proof",
    ]
    node_id: str = ""
    node_ids: list[str] = field(default_factory=list)
    # Those of them that take a browser.
    in_browser: list[str] = field(default_factory=list)
    outcome: Outcome | None = None
    text: str = ""
    result: str = ""
    duration_ms: int = 0


def is_within(node_id: str, parent: str) -> bool:
    """Whether the node is the parent, or one of its files, tests or rows."""
    return parent in ("", ".", node_id) or node_id.startswith((f"{parent}/", f"{parent}::", f"{parent}["))


def shortened(text: str, limit: int) -> str:
    """Each side of a comparison keeps its start and its end, so that the expected value is not lost."""
    if len(text) <= limit:
        return text
    for operator in (" == ", " != ", " not in ", " in "):
        left, found, right = text.rpartition(operator)
        if found and "assert " in left[:30]:
            room = max(limit // 2, limit - min(len(left), len(right)))
            return _without_middle(left, room) + operator + _without_middle(right, room)
    return _without_middle(text, limit)


def _without_middle(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit * 2 // 3]}...{text[-(limit // 3) :]}"
