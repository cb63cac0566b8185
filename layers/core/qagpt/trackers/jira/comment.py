"""A summary in Jira's two formats."""

import re
from collections.abc import Sequence
from typing import Any

from qagpt.trackers.summary import COLUMNS, MARKER, Summary

Adf = dict[str, Any]


def as_adf(summary: Summary) -> Adf:
    values = {label: _text(value) for label, value in summary.facts.items()} | {
        label: _text(url, {"type": "link", "attrs": {"href": url}}) for label, url in summary.links.items()
    }
    blocks = [
        _node("paragraph", _text(f"{label}: ", {"type": "strong"}) + value) for label, value in values.items()
    ]
    if summary.rows:
        rows = [_row("tableHeader", COLUMNS), *(_row("tableCell", row) for row in summary.rows)]
        blocks.append(_node("table", rows))
    return {"version": 1, **_node("doc", [*blocks, _node("paragraph", _text(MARKER))])}


def as_wiki(summary: Summary) -> str:
    lines = [f"*{label}:* {_escaped(value)}" for label, value in summary.facts.items()]
    lines += [f"*{label}:* [{url}]" for label, url in summary.links.items()]
    if summary.rows:
        lines += ["", f"||{'||'.join(COLUMNS)}||"]
        lines += [f"|{'|'.join(_escaped(cell) or ' ' for cell in row)}|" for row in summary.rows]
    return "\n".join([*lines, "", MARKER])


def _node(kind: str, content: list[Adf]) -> Adf:
    return {"type": kind, "content": content}


def _text(text: str, *marks: Adf) -> list[Adf]:
    """Jira refuses an empty text node."""
    return [{"type": "text", "text": text, "marks": list(marks)}] if text else []


def _row(kind: str, cells: Sequence[str]) -> Adf:
    return _node("tableRow", [_node(kind, [_node("paragraph", _text(cell))]) for cell in cells])


def _escaped(text: str) -> str:
    """As character references, since a backslash can't escape a backslash."""
    return re.sub(r"[][{}|*+^~!?#\\&<>]|\b_|_\b|\B-|-\B", lambda found: f"&#{ord(found[0])};", text)
