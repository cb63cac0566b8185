"""What a test did, as the steps of its result."""

import json
import re
from contextlib import suppress

from qagpt.results import Fault, Step
from qagpt.runtime.adapters.playwright_verbs import is_expectation
from qagpt.runtime.messages import Action, Outcome, shortened
from qagpt.runtime.secrets import mask_named

MAX_LINE = 300
_TEXT = r'"(?:[^"\\]|\\.)*"|/.*?/[a-z]*'
# How Playwright writes each way of finding an element, and how a person would.
READABLE = {
    rf"internal:role=(\w+)\[name=({_TEXT})[is]?\]": r"\1 \2",
    rf"internal:(?:attr|testid)=\[([\w-]+)=({_TEXT})[is]?\]": r"\1 \2",
    rf"internal:has-text=({_TEXT})[is]?": r"with \1",
    rf"internal:(text|label)=({_TEXT})[is]?": r"\1 \2",
    r"internal:control=[\w-]+ >> |(^| >> )internal:control=[\w-]+": "",
    r" >> nth=0(?=$| \w)| >> visible=true|internal:(role=)?": "",
    r"^ >> ": "",
    r" >> ": " > ",
}


def steps_of(outcome: Outcome) -> list[Step]:
    """A test that made no call is one step."""
    steps = [
        Step(
            description=describe(action),
            outcome="failed" if action.is_blamed else "healed" if action.is_healed else "passed",
            locator=_locator(action),
            duration_ms=action.duration_ms,
        )
        for action in _own_actions(outcome)
    ]
    if outcome.failure and not any(step.outcome == "failed" for step in steps):
        steps.append(Step(description="Run the test", outcome="failed", duration_ms=outcome.duration_ms))
    elif outcome.passed and not steps:
        steps.append(Step(description="Run the test", outcome="passed", duration_ms=outcome.duration_ms))
    return steps


def _own_actions(outcome: Outcome) -> list[Action]:
    """Without QA-GPT's probes. The clean-up and a generated test's sign-in count only if they failed."""
    is_generated = any(action.words for action in outcome.actions if action.phase == "call")
    phases = {"call", "" if is_generated else "setup", outcome.failure.phase if outcome.failure else ""}
    return [
        action
        for action in outcome.actions
        if action.is_blamed or (action.phase in phases and (action.words or not action.is_probe))
    ]


def describe(action: Action) -> str:
    if action.kind == "http":
        answer = f" -> {action.status}" if action.status else ""
        return first_line(action.words or f"{action.verb} {action.target}") + answer
    if action.words or action.code:
        return first_line(action.words or action.code)
    verb = action.verb.replace("_", " ")
    if is_expectation(action.verb):
        expected = f' "{action.expected}"' if action.expected else ""
        return first_line(f"expect {readable(action.target) or 'the page'} {verb}{expected}")
    target = action.target if action.verb == "goto" else readable(action.target)
    return first_line(f"{verb} {target}".strip()) + (f" -> {action.status}" if action.status else "")


def _locator(action: Action) -> str:
    """Only where the description does not give it already."""
    is_plain = action.kind == "browser" and action.verb != "goto" and "named=" not in action.target
    return first_line(readable(action.target)) if is_plain and action.words else ""


def readable(selector: str) -> str:
    selector = re.sub(r"named=(\{.*\})", _by_name, selector)
    for pattern, replacement in READABLE.items():
        selector = re.sub(pattern, replacement, selector)
    return selector


def readable_fault(fault: Fault) -> Fault:
    """A fault in a page is described by its element's selector."""
    is_in_page = "internal:" in fault.description or "named=" in fault.description
    return fault.model_copy(update={"description": readable(fault.description)}) if is_in_page else fault


def _by_name(found: re.Match[str]) -> str:
    with suppress(ValueError):
        query = json.loads(found[1])
        return " in ".join(f'"{query[key]}"' for key in ("name", "region") if query.get(key))
    return found[0]


def first_line(text: str) -> str:
    return printable(shortened(mask_named(text.partition("\n")[0]), MAX_LINE))


def printable(text: str) -> str:
    """A lone surrogate can't be written as UTF-8."""
    return text.encode(errors="backslashreplace").decode()
