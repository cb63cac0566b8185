"""What the generator is given, by a ticket's approved Gherkin or by a suite."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from qagpt.acceptance.team_pages import TeamPage
from qagpt.notation.examples import Example
from qagpt.notation.steps import StepLine
from qagpt.runtime.discovery.found import Found, Plain

VERDICTS = ("not run", "pass", "healed", "flaky", "fail", "error")


def element_key(step: StepLine) -> tuple[str, str, str]:
    return step.target.lower(), step.region.lower(), step.verb.kind


@dataclass(frozen=True)
class Walk:
    """What was seen when a case's steps were taken."""

    verdict: str = VERDICTS[0]
    # By the action's index in the example: the route of its page, and how its element was found.
    steps: Mapping[int, tuple[str, Found]] = field(default_factory=dict)


@dataclass(frozen=True)
class Case:
    id: str
    title: str
    requirements: tuple[str, ...]
    example: Example
    signed_out: bool
    # Without these, a column of the example's table names its rows.
    row_ids: tuple[str, ...] = ()
    walk: Walk = field(default_factory=Walk)


@dataclass(frozen=True)
class InSuite:
    """The repository's suite that the tests join."""

    root: str
    folder: str
    # What its page objects have: each member's module, name and docstring.
    members: tuple[tuple[str, str, str], ...] = ()
    team_pages: tuple[TeamPage, ...] = ()


@dataclass(frozen=True)
class Scenarios:
    feature: str
    # Only those that are automated.
    cases: list[Case]
    setup: Example = field(default_factory=Example)
    cleanup: Example = field(default_factory=Example)
    # The variables that are known to come from the environment.
    declared: set[str] = field(default_factory=set)
    # The address for a run that is given none, and how long an expectation waits if not Playwright's time.
    default_url: str = ""
    timeout_ms: int = 0
    # Where a sign-in over HTTP goes, unless the environment says.
    api_url: str = ""
    # The folder beside the tests that holds the files which steps upload.
    uploads: str = ""
    suite: InSuite | None = None
    plain: Plain = ()
