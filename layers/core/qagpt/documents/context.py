"""What a document is checked against. Every part is optional: a check that lacks its input stays silent."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from qagpt.documents.kinds import Files, Kind

if TYPE_CHECKING:
    from qagpt.target import Target


@dataclass(frozen=True)
class Symbol:
    """Something that the team's repository defines."""

    name: str
    kind: Literal["fixture", "page_object", "class", "function", "method", "constant"]
    path: str
    module: str
    # As written after the name, such as "(self, user: str, *, remember=False) -> None".
    # A class has its constructor's, and a method's name is "Class.method".
    signature: str = ""


@dataclass(frozen=True)
class Operation:
    """One operation of an OpenAPI document. The path has its base path and its {placeholders}."""

    method: str
    path: str
    summary: str = ""


@dataclass(frozen=True)
class Codebase:
    """The whole repository, not only the part that fits a prompt."""

    paths: tuple[str, ...] = ()
    symbols: tuple[Symbol, ...] = ()


Outcome = Literal["open", "reached", "contradicted", "unreachable", "withheld", "skipped"]


@dataclass(frozen=True)
class Rehearsed:
    """How far a scenario was walked in the application."""

    case: str
    outcome: Outcome
    reason: str
    # Source to follow "page.", with {{variables}} in its texts.
    locators: tuple[str, ...]


@dataclass(frozen=True)
class CheckContext:
    ticket: str = ""
    answers: str = ""
    approved: dict[Kind, Files] = field(default_factory=dict)
    codebase: Codebase | None = None
    operations: tuple[Operation, ...] = ()
    rehearsed: tuple[Rehearsed, ...] = ()
    # A patch takes its locators from the page that a test ran on.
    is_patch: bool = False
    # The rules author never invents a case, so a missing kind of case is only a warning.
    examples_only: bool = False
    max_cases: int = 20
    # A person may change a value on purpose, so their departure from the document before is only a warning.
    by_person: bool = False
    # The ticket's title may be quoted from, but it states no requirement and has no line.
    title: str = ""
    # The repository's files that this ticket may change: its own, and those that tickets share.
    changeable: Files = field(default_factory=dict)
    # The folder of the suite that the tests join.
    suite_folder: str = ""
    # For the roles and the flows of the team.
    target: "Target | None" = None
