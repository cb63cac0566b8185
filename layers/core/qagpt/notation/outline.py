"""Markdown as a flat list of headings, list items, text, fenced blocks and tables.

CommonMark is strict about indentation, and would silently detach an example that was pasted under its
list item flush left or too far in. Here a thing belongs to whatever precedes it.
"""

import re
from dataclasses import dataclass
from itertools import groupby

from qagpt.errors import InputError
from qagpt.markdown.syntax import (
    EXAMPLE_LANGUAGES,
    FRONT_MATTER,
    HEADING,
    Fenced,
    fence_at,
    heading_in,
    pieces,
)

_ITEM = re.compile(r"(?:[-*+•–]|(\(?\d{1,4}(?:\.\d+)*[.)]))\s+(?:\[[ xX]?\]\s+)?(.+)|\[[ xX]\]\s+(.+)")
_RULE = re.compile(r"([-*_=])(?:\s*\1){2,}")
_DELIMITER_ROW = re.compile(r"(?=.*\|)(?=.*-)[\s|:-]+")

_QUOTE_MARK = re.compile(r"(?m)^([ \t]*)> ?")
DEEPEST_QUOTE = 5


@dataclass(frozen=True)
class Node:
    line: int
    # As it was written, less its indent.
    source: str


@dataclass(frozen=True)
class Heading(Node):
    level: int
    text: str


@dataclass(frozen=True)
class Text(Node):
    indent: int
    text: str


@dataclass(frozen=True)
class Item(Text):
    numbered: bool


@dataclass(frozen=True)
class Fence(Node):
    language: str
    text: str


@dataclass(frozen=True)
class Table(Node):
    # Each row's line and cells, starting with the header.
    rows: tuple[tuple[int, tuple[str, ...]], ...]


def outline(markdown: str, file: str = "", reads_quotes: bool = False) -> list[Node]:
    """A spec quotes what must not be run, so only a ticket's quotes are read."""
    text = re.sub(r"\r\n?", "\n", markdown.removeprefix("\ufeff"))
    # Rich-text editors indent with no-break spaces.
    text = re.sub("(?m)^[ \t\xa0]+", lambda indent: indent[0].replace("\xa0", " "), text)
    lines, nodes = (unquoted_examples(text) if reads_quotes else text).split("\n"), []
    index = front[0].count("\n") if (front := FRONT_MATTER.match(text)) else 0
    while index < len(lines):
        node, index = _read(lines, index, file)
        if node:
            nodes.append(node)
    return nodes


def words_in(nodes: list[Node]) -> str:
    """Those of its text and list items, without headings, fences and tables."""
    return "\n".join(node.text for node in nodes if isinstance(node, Text))


def _read(lines: list[str], index: int, file: str) -> tuple[Node | None, int]:
    """The node that starts at this index, and the index after it."""
    text, line = lines[index].strip(), index + 1
    following = lines[line].strip() if line < len(lines) else ""
    if not text or _RULE.fullmatch(text):
        return None, line
    if text.startswith("<!--"):
        return None, _after_comment(lines, index)
    if fenced := fence_at(lines.__getitem__, index, len(lines)):
        return _fence(fenced, file), fenced.stop
    if heading := heading_in(text):
        return Heading(line, text, *heading), line
    if text.startswith("|") or ("|" in text and _DELIMITER_ROW.fullmatch(following)):
        return _table(lines, index)
    indent = len(lines[index].expandtabs(4)) - len(lines[index].expandtabs(4).lstrip())
    if item := _ITEM.fullmatch(text):
        return Item(line, text, indent, item[2] or item[3], bool(item[1])), line
    if not indent and re.fullmatch(r"={3,}|-{3,}", following):
        return Heading(line, text, 1 if following[0] == "=" else 2, text), line + 1
    return Text(line, text, indent, text), line


def _after_comment(lines: list[str], start: int) -> int:
    for index in range(start, len(lines)):
        if "-->" in lines[index]:
            return index + 1
        if index > start and "<!--" in lines[index]:
            break
    return start + 1


def _fence(fenced: Fenced, file: str) -> Fence:
    marks, line = fenced.marks, fenced.start + 1
    if not fenced.is_closed:
        raise InputError("this block is never closed.", f"End it with {marks}.", file=file, line=line)
    return Fence(line, f"{marks}{fenced.language}\n{fenced.text}\n{marks}", fenced.language, fenced.text)


def _table(lines: list[str], start: int) -> tuple[Table, int]:
    rows: list[tuple[int, tuple[str, ...]]] = []
    written, end = [], start
    for index in range(start, len(lines)):
        text = lines[index].strip()
        if not text:
            continue
        if index > start and not _continues_table(lines, index, after_gap=index > end):
            break
        written.append(text)
        end = index + 1
        cells = _cells(text)
        # With one column, an empty row is the only way to write an empty value.
        is_row = any(cells) or (bool(rows) and len(rows[0][1]) == len(cells) == 1)
        if is_row and not (len(written) == 2 and _DELIMITER_ROW.fullmatch(text)):
            rows.append((index + 1, cells))
    return Table(start + 1, "\n".join(written), tuple(rows)), end


def _continues_table(lines: list[str], index: int, after_gap: bool) -> bool:
    text = lines[index].strip()
    if after_gap:
        following = lines[index + 1] if index + 1 < len(lines) else ""
        return text.startswith("|") and not _DELIMITER_ROW.fullmatch(following)
    is_other = _ITEM.fullmatch(text) or HEADING.fullmatch(text)
    return "|" in text and bool(_DELIMITER_ROW.fullmatch(text) or not is_other)


def _cells(row: str) -> tuple[str, ...]:
    inner = re.sub(r"^\||(?<!\\)\|$", "", row)
    cells = (cell.strip().replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", inner))
    return tuple(re.sub(r"^`([^`]*)`$", r"\1", cell) for cell in cells)


def unquoted_examples(markdown: str, depth: int = DEEPEST_QUOTE) -> str:
    """An example that was pasted into a `>` quote loses the marks. Every line keeps its number."""
    runs = groupby(
        pieces(markdown), lambda piece: bool(depth and not piece[1] and _QUOTE_MARK.match(piece[0]))
    )
    texts = []
    for is_quote, run in runs:
        text = "\n".join(text for text, _ in run)
        inner = unquoted_examples(_QUOTE_MARK.sub(r"\1", text), depth - 1) if is_quote else ""
        has_example = any(fence and fence.language in EXAMPLE_LANGUAGES for _, fence in pieces(inner))
        texts.append(inner if has_example else text)
    return "\n".join(texts)
