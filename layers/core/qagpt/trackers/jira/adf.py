"""Atlassian Document Format as Markdown.

Characters within a line are not escaped: a value such as `a*b` must reach its test as it was typed.
"""

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from textwrap import indent
from typing import Any

from pydantic import BaseModel, Field

from qagpt.markdown import writing
from qagpt.trackers.issue import plain_text
from qagpt.trackers.jira.languages import language_of

_EMPHASIS = {"strong": "**", "em": "*", "strike": "~~"}
_LISTS = ("bulletList", "orderedList", "taskList", "decisionList")
_INLINE = ("text", "hardBreak", "mention", "emoji", "status", "date", "inlineCard", "mediaInline")
# A line that Markdown would take for a fence, HTML or a heading's underline hides what follows.
_DISRUPTIVE = re.compile(r"^(?=`{3,}[^`]*$|~~~|<|[=-]+$)")


class Node(BaseModel):
    type: str
    text: str = ""
    attrs: dict[str, Any] = Field(default_factory=dict)
    marks: list["Node"] = Field(default_factory=list)
    content: list["Node"] = Field(default_factory=list)

    def attr(self, name: str) -> str:
        return str(self.attrs.get(name) or "")


def adf_to_markdown(node: Node) -> str:
    return _BLOCKS.get(node.type, _container)(node)


def _container(node: Node) -> str:
    """Also every node that we don't know, so that its text is kept."""
    if not node.content:
        return _lines(_words(node))
    if all(child.type in _INLINE for child in node.content):
        return _lines("".join(map(_marked, node.content)))
    return "\n\n".join(filter(None, [_lines(node.attr("title")), *map(adf_to_markdown, node.content)]))


def _lines(text: str) -> str:
    lines = (line.strip() for line in plain_text(text).split("\n"))
    return "\n".join(_DISRUPTIVE.sub(r"\\", line) for line in lines if line)


def _heading(node: Node) -> str:
    level = int(node.attr("level")) if re.fullmatch("[1-6]", node.attr("level")) else 1
    return f"{'#' * level} {' '.join(_words(node).split())}"


def _code(node: Node) -> str:
    # The editor turns typed spaces into non-breaking ones, which are not spaces to JSON or Python.
    code = plain_text(_words(node)).replace("\xa0", " ").strip("\n")
    return writing.code_block(code, language_of(code, node.attr("language")))


def _list(node: Node) -> str:
    items = []
    for number, item in enumerate(node.content, start=1):
        marker = f"{number}. " if node.type == "orderedList" else "- "
        body = indent(adf_to_markdown(item), " " * len(marker), lambda line: line != "\n")
        # A task list holds its sub-lists directly, with no item around them.
        items.append(body if item.type in _LISTS else marker + body[len(marker) :])
    return "\n".join(items)


def _table(node: Node) -> str:
    rows = [[_words(cell).strip() for cell in row.content] for row in node.content if row.content]
    return writing.table(rows) if rows else ""


def _quote(node: Node) -> str:
    return indent(_container(node), "> ", lambda _: True)


def _words(node: Node) -> str:
    """What a node says, without its formatting."""
    if node.content:
        separator = "" if all(child.type in _INLINE for child in node.content) else "\n"
        return separator.join(map(_words, node.content))
    if node.type == "hardBreak":
        return "\n"
    if re.fullmatch("[0-9]{1,14}", node.attr("timestamp")):
        day = datetime.fromtimestamp(0, UTC) + timedelta(milliseconds=int(node.attr("timestamp")))
        return day.date().isoformat()
    return node.text or node.attr("text") or node.attr("url") or node.attr("shortName") or node.attr("alt")


def _marked(node: Node) -> str:
    text = _words(node)
    core = marked = text.strip()
    if not core:
        return text
    for mark in sorted(node.marks, key=lambda mark: mark.type != "code"):
        if mark.type == "code":
            marked = writing.code_span(marked)
        elif mark.type == "link" and mark.attr("href") != core:
            marked = f"[{marked}]({mark.attr('href')})"
        elif mark.type in _EMPHASIS:
            marked = f"{_EMPHASIS[mark.type]}{marked}{_EMPHASIS[mark.type]}"
    return text.replace(core, marked, 1)


_BLOCKS: dict[str, Callable[[Node], str]] = {
    "heading": _heading,
    "codeBlock": _code,
    "table": _table,
    "blockquote": _quote,
    "rule": lambda _: "***",
    **dict.fromkeys(_LISTS, _list),
}
