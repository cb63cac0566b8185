"""What a test did, as the steps of its result."""

from qagpt.results import Step
from qagpt.runtime.messages import Action, Outcome

MAX_LINE = 300


def steps_of(outcome: Outcome) -> list[Step]:
    """A failure belongs to the last step of its phase. A test that made no call is one step."""
    phase = outcome.failure.phase if outcome.failure else None
    blamed = next((action for action in reversed(outcome.actions) if action.phase == phase), None)
    steps = [
        Step(
            description=describe(action),
            outcome="failed" if action is blamed else "passed",
            locator=first_line(action.target) if action.kind == "browser" and action.verb != "goto" else "",
            duration_ms=action.duration_ms,
        )
        for action in outcome.actions
    ]
    if outcome.failure and not blamed:
        steps.append(Step(description="Run the test", outcome="failed", duration_ms=outcome.duration_ms))
    elif outcome.passed and not steps:
        steps.append(Step(description="Run the test", outcome="passed", duration_ms=outcome.duration_ms))
    return steps


def describe(action: Action) -> str:
    answer = f" -> {action.status}" if action.status else ""
    return f"{action.verb} {first_line(action.target)}".strip() + answer


def first_line(text: str) -> str:
    line = text.partition("\n")[0]
    return printable(line if len(line) <= MAX_LINE else f"{line[:MAX_LINE]}...")


def printable(text: str) -> str:
    """A lone surrogate can't be written as UTF-8."""
    return text.encode(errors="backslashreplace").decode()
