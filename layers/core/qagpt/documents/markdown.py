"""Markdown as a flat list of blocks that know their lines."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from qagpt.markdown.syntax import EXAMPLE_LANGUAGES

if TYPE_CHECKING:
    from markdown_it.token import Token

_MARKUP = re.compile(r"\\([!-/:-@\[-`{-~])|\*+|`+|(?<![\w/])__(?=[A-Z])|(?<=[A-Za-z0-9])__(?![\w.])")
_NESTING = {"list_item_open": 1, "blockquote_open": 1, "list_item_close": -1, "blockquote_close": -1}


@dataclass(frozen=True, slots=True)
class Block:
    kind: Literal["heading", "text", "code", "header", "row"]
    line: int
    # As written. A row has its cells joined by " | ", and a code block starts on the line after its fence.
    text: str
    # A heading's level, or how many lists and quotes are around any other block.
    level: int = 0
    language: str = ""
    cells: tuple[str, ...] = ()

    @property
    def is_example(self) -> bool:
        return self.language in EXAMPLE_LANGUAGES

    def lines(self) -> Iterator[tuple[int, str]]:
        return enumerate(self.text.split("\n"), self.line)


@dataclass(frozen=True, slots=True)
class Row:
    """A table's row, with its cells under the caller's names for the columns."""

    line: int
    cells: dict[str, str]


def plain(text: str) -> str:
    """One line of text without emphasis, code marks and escapes."""
    return " ".join(_MARKUP.sub(lambda match: match[1] or "", text).split())


def read_blocks(text: str, file: str) -> list[Block]:
    from qagpt.markdown.parser import block_tokens

    tokens, blocks, depth = block_tokens(text, file), [], 0
    for index, token in enumerate(tokens):
        depth += _NESTING.get(token.type, 0)
        if token.map and (block := _block(tokens, index, token.map[0] + 1, depth)):
            blocks.append(block)
    return blocks


def _block(tokens: Sequence["Token"], index: int, line: int, depth: int) -> Block | None:
    token = tokens[index]
    match token.type:
        case "heading_open":
            return Block("heading", line, tokens[index + 1].content, int(token.tag[1]))
        case "paragraph_open":
            return Block("text", line, tokens[index + 1].content, depth)
        case "fence":
            return Block("code", line + 1, token.content, depth, token.info)
        case "code_block":
            return Block("code", line, token.content, depth)
        case "tr_open":
            cells = tuple(_cells(tokens, index))
            is_header = tokens[index - 1].type == "thead_open"
            return Block("header" if is_header else "row", line, " | ".join(cells), depth, cells=cells)
    return None


def _cells(tokens: Sequence["Token"], index: int) -> Iterator[str]:
    while tokens[index].type != "tr_close":
        if tokens[index].type == "inline":
            yield tokens[index].content
        index += 1


def table_rows(blocks: Sequence[Block], columns: dict[str, str], required: set[str]) -> Iterator[Row]:
    """The filled rows of each table that has the required columns, which are given by a pattern each."""
    places: dict[str, int] = {}
    for block in blocks:
        if block.kind == "header":
            places = _places(block.cells, columns)
        elif block.kind == "row" and required <= places.keys() and any(block.cells):
            cells = {name: plain(block.cells[place]) for name, place in places.items()}
            yield Row(block.line, dict.fromkeys(columns, "") | cells)


def _places(header: Sequence[str], columns: dict[str, str]) -> dict[str, int]:
    places: dict[str, int] = {}
    for place, cell in enumerate(header):
        title = plain(cell).lower().replace("(s)", "s").rstrip(":.")
        if name := next((name for name, pattern in columns.items() if re.fullmatch(pattern, title)), None):
            places.setdefault(name, place)
    return places
