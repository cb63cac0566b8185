"""A TestRail case as a ticket, whichever of its three templates it was written in."""

import html
import re
from textwrap import dedent, indent

from pydantic import BaseModel

from qagpt.case_ids import TESTRAIL_KEY
from qagpt.markdown.writing import code_block
from qagpt.trackers.issue import plain_text
from qagpt.trackers.jira.languages import language_of
from qagpt.trackers.payloads import shaped

# The editor of later versions stores HTML, where earlier ones store Markdown.
_IS_HTML = re.compile(r"\s*<(p|div|ol|ul|pre|h\d)\b")
_LINE_END = re.compile(r"<br\s*/?>|</(p|div|li|pre|tr|h\d)>")
_EXAMPLES = ("http", "steps", "pycon")


class _Step(BaseModel):
    content: str | None = None
    expected: str | None = None


class _Case(BaseModel):
    id: int
    title: str
    refs: str | None = None
    custom_preconds: str | None = None
    custom_steps: str | None = None
    custom_expected: str | None = None
    custom_steps_separated: list[_Step] | None = None
    custom_mission: str | None = None
    custom_goals: str | None = None


def ticket_of_case(data: object) -> tuple[str, str]:
    """Its key and its Markdown. The case is the ticket's one criterion."""
    case = shaped(_Case, data)
    key, title = f"{TESTRAIL_KEY}-{case.id}", " ".join(plain_text(case.title).split())
    background = {
        "References": case.refs,
        "Preconditions": case.custom_preconds,
        "Mission": case.custom_mission,
    }
    steps = case.custom_steps_separated or [_Step(content=case.custom_steps, expected=case.custom_expected)]
    details = _example(steps) or _prose(steps) or _text(case.custom_goals)
    blocks = [
        f"# {key} {title}",
        *(f"{label}: {_text(text)}" for label, text in background.items() if _text(text)),
        "## Acceptance criteria",
        f"- {title}",
        indent(details, "  "),
    ]
    return key, "\n\n".join(filter(None, blocks)) + "\n"


def _text(field: str | None) -> str:
    text = plain_text(field or "")
    if _IS_HTML.match(text):
        text = html.unescape(re.sub(r"<[^>]*>", "", _LINE_END.sub("\n", text))).replace("\xa0", " ")
    return dedent(text).strip()


def _example(steps: list[_Step]) -> str:
    """Steps that are written in one of the notations become an example, which needs no model."""
    pairs = [(_text(step.content), _text(step.expected)) for step in steps]
    if any("```" in text for pair in pairs for text in pair):
        return ""
    if language_of("\n".join(content for content, _ in pairs), "") == "steps":
        lines = [line for content, expected in pairs for line in (content, _expectation(expected)) if line]
        return code_block("\n".join(lines), "steps")
    whole = "\n\n".join(text for pair in pairs for text in pair if text)
    language = language_of(whole, "")
    return code_block(whole, language) if language in _EXAMPLES else ""


def _expectation(expected: str) -> str:
    """As in a suite's table, an expected result that is no step is a text that the page shows."""
    if not expected or language_of(expected, "") == "steps":
        return expected
    return " ".join(expected.split()).replace("|", r"\|") + " | expect_text"


def _prose(steps: list[_Step]) -> str:
    blocks = []
    for number, step in enumerate(steps, 1):
        label = f"Step {number}" if len(steps) > 1 else "Steps"
        texts = ((label, _text(step.content)), ("Expected", _text(step.expected)))
        blocks += [f"{name}:\n{text}" for name, text in texts if text]
    return "\n\n".join(blocks)
