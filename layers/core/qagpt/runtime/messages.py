"""What QA-GPT and the plugin tell each other, as JSON."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

ORDER_VARIABLE = "QAGPT_ORDER"
OUTPUT_FILE = "output.log"
ROW_SLICE = "::rows:"


@dataclass
class Order:
    """The work of one pytest process."""

    folder: str
    root: str
    original: str
    messages: str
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
    # A suite's steps keep to the allow-list, may be repeated anywhere, and their plain locators are learned.
    is_suite: bool = False
    step_timeout_ms: int = 0
    pace: bool = False
    # What earlier processes of the same job have done, when one of them had to be stopped.
    done: list[str] = field(default_factory=list)
    to_retry: list[str] = field(default_factory=list)
    # The passing tests that still await proof, each with the number of faults already tried.
    to_prove: dict[str, int] = field(default_factory=dict)


@dataclass
class Action:
    """An HTTP exchange or a call to the browser."""

    kind: Literal["http", "browser"]
    verb: str
    target: str
    phase: str
    status: int = 0
    failed: bool = False
    duration_ms: int = 0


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
        "collected", "uncollected", "deselected", "started", "ran", "retried", "finished", "fault", "proof"
    ]
    node_id: str = ""
    node_ids: list[str] = field(default_factory=list)
    outcome: Outcome | None = None
    text: str = ""
    result: str = ""
    duration_ms: int = 0


def is_within(node_id: str, parent: str) -> bool:
    """Whether the node is the parent, or one of its files, tests or rows."""
    return parent in ("", ".", node_id) or node_id.startswith((f"{parent}/", f"{parent}::", f"{parent}["))
