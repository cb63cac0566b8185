"""What a rehearsal is made of: the routes that are proposed, and what came of playing them."""

from typing import Literal

from qagpt.datamodel import DataModel
from qagpt.documents.context import Outcome
from qagpt.runtime.discovery.found import Found, Plain

# A line of a route that starts with this says what the steps below it achieve.
INTENT = "#"
SIGN_IN = "sign-in"
START = "start"

Claim = Literal["exploring", "whole", "contradicted", "unreachable", "skipped"]


class Route(DataModel):
    """One scenario's steps, from a fresh browser."""

    case: str
    status: Claim = "exploring"
    signed_in: bool = True
    steps: list[str] = []
    cleanup: list[str] = []
    leaves_nothing: bool = False
    note: str = ""


class Trodden(DataModel):
    """A line of a route, as it was played."""

    line: str
    is_check: bool = False
    # Source to follow "page.".
    locator: str = ""
    # What the code's author must know beside the locator.
    hint: str = ""
    problem: str = ""
    address: str = ""
    # What the step brought up: a new page, or what it added to the old one.
    appeared: str = ""
    # For a ticket's own step.
    found: Found | None = None

    @property
    def is_intent(self) -> bool:
        return self.line.startswith(INTENT)


class Leftover(DataModel):
    """The variables of a play that changed something, which its clean-up needs."""

    values: dict[str, str]
    # The clean-up that has already failed on it.
    tried: list[str] = []


class Play(DataModel):
    steps: list[Trodden] = []
    cleanup: list[Trodden] = []
    # The page where the steps ended, and where a clean-up failed.
    page: str = ""
    cleanup_page: str = ""
    # The request that would have changed something without consent.
    withheld: str = ""
    leftovers: list[Leftover] = []

    @property
    def is_stopped(self) -> bool:
        return any(step.problem and not step.is_check for step in self.steps)

    @property
    def failed_checks(self) -> list[Trodden]:
        return [step for step in self.steps if step.problem and step.is_check]

    @property
    def is_tidy(self) -> bool:
        return not any(step.problem for step in self.cleanup)


class Walk(DataModel):
    case: str
    title: str = ""
    # Of the scenario's text, so that a later run knows it again.
    sha256: str = ""
    outcome: Outcome = "open"
    reason: str = ""
    route: Route | None = None
    # The lines of the route that were not played, each with why.
    refused: list[str] = []
    play: Play | None = None
    leftovers: list[Leftover] = []


class Sight(DataModel):
    """Something that came up on a page, and the step that brought it."""

    address: str
    after: str
    text: str


class Rehearsal(DataModel):
    walks: list[Walk] = []
    sign_in: list[Trodden] = []
    sights: list[Sight] = []
    plain: Plain = ()
    turns: int = 0
    # The execution's step that finished the last turn, by which a repeat of it is known.
    step: int = -1

    @property
    def open(self) -> list[Walk]:
        return [walk for walk in self.walks if walk.outcome == "open"]


class Errand(DataModel):
    """A route for the runner to play."""

    route: Route
    unique: str
    leftovers: list[Leftover] = []
    # A ticket's own steps, with its first data row. No model reads their pages.
    is_example: bool = False
    cells: dict[str, str] = {}
    may_change: bool = True


class Errands(DataModel):
    errands: list[Errand]
    # Whether a step may send a request that changes something.
    may_change: bool


class Picture(DataModel):
    # The index of the step that it follows.
    step: int
    jpeg_base64: str


class Album(DataModel):
    pictures: dict[str, list[Picture]] = {}


class Played(Album):
    """The runner's answer, by case. It leaves out an errand for which there was no time."""

    plays: dict[str, Play] = {}
