"""The language of a code block. Jira's editor offers none of the three that examples are written in."""

import re

from qagpt.notation.steps import ACTIONS

# "java" is what Jira writes when nobody chose a language.
_UNLABELLED = ("", "java", "none", "text", "plain", "plaintext")
_REQUEST_LINE = re.compile(r"(GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS) +(/|https?://|\{\{)")
_STATUS_LINE = re.compile(r"HTTP/[\d.]+ +\d{3}\b")


def language_of(code: str, label: str) -> str:
    label = label.strip().lower() if re.fullmatch(r"[\w+#-]+", label.strip()) else ""
    lines = [line.strip() for line in code.split("\n") if line.strip()]
    if lines and lines[0].startswith(">>> "):
        return "pycon"
    if lines and _REQUEST_LINE.match(lines[0]) and any(map(_STATUS_LINE.match, lines)):
        return "http"
    if lines and label != "http" and (_REQUEST_LINE.match(lines[0]) or _STATUS_LINE.match(lines[0])):
        # Untagged, half an exchange is read by its surroundings: it may be a Cleanup, or only a mention.
        return ""
    return "steps" if label in _UNLABELLED and _are_steps(lines) else label


def _are_steps(lines: list[str]) -> bool:
    """Half is enough, so that a mistyped action is reported with its line and the block isn't passed over."""
    actions = [cells[1].strip().lower() for line in lines if len(cells := re.split(r"(?<!\\)\|", line)) > 1]
    return bool(actions) and 2 * sum(action in ACTIONS for action in actions) >= len(actions)
