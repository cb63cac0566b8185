"""What the generator is given, by a ticket's approved Gherkin or by a suite."""

from dataclasses import dataclass

from qagpt.notation.examples import Example


@dataclass(frozen=True)
class Case:
    id: str
    title: str
    requirements: tuple[str, ...]
    example: Example
    signed_out: bool


@dataclass(frozen=True)
class Scenarios:
    feature: str
    # Only those that are automated.
    cases: list[Case]
    setup: Example
    cleanup: Example
    # The variables that the Background says come from the environment.
    declared: set[str]
