"""Test cases that were written for a person to follow, as the Markdown of a ticket."""

import re
from dataclasses import dataclass
from textwrap import dedent, indent

from qagpt.markdown.syntax import EXAMPLE_LANGUAGES, pieces
from qagpt.markdown.writing import code_block
from qagpt.notation.rich_text import without_html
from qagpt.trackers.issue import one_line, plain_text
from qagpt.trackers.jira.languages import language_of

# A heading or a comment would take the rest of the case out of its criterion.
_OPENS_STRUCTURE = re.compile(r"(?m)^([ \t]*)(?=#|<!--|(?:=+|-+)[ \t]*$)")


@dataclass(frozen=True)
class ManualStep:
    action: str
    expected: str = ""
    data: str = ""


def ticket_text(heading: str, background: dict[str, str], criteria: list[tuple[str, str]]) -> str:
    """Each criterion is a case's title and its details."""
    blocks = [f"# {one_line(heading)}", *labelled(background), "## Acceptance criteria"]
    for title, details in criteria:
        blocks += [f"- {one_line(title)}", indent(details, "  ")]
    return "\n\n".join(filter(None, blocks)) + "\n"


def details_of(steps: list[ManualStep]) -> str:
    return _example(steps) or _prose(steps)


def labelled(fields: dict[str, str]) -> list[str]:
    return [f"{label}: {as_prose(text)}" for label, text in fields.items() if as_prose(text)]


def as_prose(field: str) -> str:
    parts = pieces(_text(field))
    return "\n".join(text if fence else _OPENS_STRUCTURE.sub(r"\1\\", text) for text, fence in parts)


def _text(field: str) -> str:
    return dedent(without_html(plain_text(field))).strip()


def _example(steps: list[ManualStep]) -> str:
    """Steps that are written in one of the notations become an example, which needs no model."""
    pairs = [(_text(step.action), _text(step.expected)) for step in steps]
    if any("```" in text for pair in pairs for text in pair) or any(_text(step.data) for step in steps):
        return ""
    if language_of("\n".join(content for content, _ in pairs), "") == "steps":
        lines = [line for content, expected in pairs for line in (content, _expectation(expected)) if line]
        return code_block("\n".join(lines), "steps")
    whole = "\n\n".join(text for pair in pairs for text in pair if text)
    language = language_of(whole, "")
    return code_block(whole, language) if language in EXAMPLE_LANGUAGES else ""


def _expectation(expected: str) -> str:
    """As in a suite's table, an expected result that is no step is a text that the page shows."""
    if not expected or language_of(expected, "") == "steps":
        return expected
    return " ".join(expected.split()).replace("|", r"\|") + " | expect_text"


def _prose(steps: list[ManualStep]) -> str:
    blocks = []
    for number, step in enumerate(steps, 1):
        label = f"Step {number}" if len(steps) > 1 else "Steps"
        texts = ((label, step.action), ("Data", step.data), ("Expected", step.expected))
        blocks += [f"{name}:\n{as_prose(text)}" for name, text in texts if as_prose(text)]
    return "\n\n".join(blocks)
