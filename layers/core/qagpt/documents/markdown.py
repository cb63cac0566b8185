"""Markdown as blocks that know their lines, and as sections, whatever their level, numbering or case."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from qagpt.documents.ids import REQUIREMENT_ID
from qagpt.documents.source import normalised
from qagpt.errors import InputError
from qagpt.markdown.syntax import EXAMPLE_LANGUAGES

if TYPE_CHECKING:
    from markdown_it.token import Token

_MARKUP = re.compile(r"\\([!-/:-@\[-`{-~])|\*+|`+|(?<![\w/])__(?=[A-Z])|(?<=[A-Za-z0-9])__(?![\w.])")
_NESTING = {"list_item_open": 1, "blockquote_open": 1, "list_item_close": -1, "blockquote_close": -1}

_NUMBERING = re.compile(r"^\W*(?:(?:section )?\d[\d.]{0,12}\W*|[ivx]{1,4}[.)] )?")
_QUALIFIER = re.compile(r"[(:]| [-–—] ")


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


@dataclass(frozen=True)
class Section:
    heading: str
    line: int
    # The Markdown below the heading, as written. It starts on first_line.
    text: str
    blocks: tuple[Block, ...]

    @property
    def first_line(self) -> int:
        return self.line + 1


class Sections(dict[str, Section]):
    """By name. One that the document lacks reads as empty, on its first line."""

    def __missing__(self, name: str) -> Section:
        return Section("", 1, "", ())


@dataclass(frozen=True)
class Outline:
    lines: list[str]
    blocks: list[Block]

    def section(self, start: int, stop: int) -> Section:
        """From the block at start, which heads it, up to the block at stop."""
        head = self.blocks[start]
        end = self.blocks[stop].line - 1 if stop < len(self.blocks) else len(self.lines)
        text = "\n".join(self.lines[head.line : end])
        return Section(plain(head.text), head.line, text, tuple(self.blocks[start + 1 : stop]))

    def sections(self, names: dict[str, str]) -> Sections:
        """The sections whose headings match the patterns, by name."""
        starts = self._starts(names)
        stops = set(starts.values())
        return Sections({name: self.section(at, self._stop(at, stops)) for name, at in starts.items()})

    def within(self, section: Section) -> "Outline":
        return Outline(self.lines[: section.line + section.text.count("\n") + 1], list(section.blocks))

    def _starts(self, names: dict[str, str]) -> dict[str, int]:
        titles = {at: _title(block) for at, block in enumerate(self.blocks) if block.kind == "heading"}
        matches = [
            (name, at) for at, title in titles.items() for name in names if re.fullmatch(names[name], title)
        ]
        # The document's title or a sub-heading may have a section's name: the usual level wins.
        levels = Counter(self.blocks[at].level for _, at in matches)
        starts: dict[str, int] = {}
        for name, at in sorted(matches, key=lambda match: -levels[self.blocks[match[1]].level]):
            starts.setdefault(name, at)
        return starts

    def _stop(self, start: int, stops: set[int]) -> int:
        level = self.blocks[start].level
        for at in range(start + 1, len(self.blocks)):
            block = self.blocks[at]
            if at in stops or (block.kind == "heading" and block.level <= level and not _belongs(block)):
                return at
        return len(self.blocks)


def read_outline(text: str, file: str, what: str) -> Outline:
    text = normalised(text, file)
    if not text.strip():
        raise InputError(f"the {what} is empty.", f"Write the {what} as Markdown.", file=file, line=1)
    return Outline(text.split("\n"), read_blocks(text, file))


def unrecognised(what: str, names: dict[str, str], file: str) -> InputError:
    remedy = f"Put its content under these headings: {', '.join(names)}."
    return InputError(f"this has none of a {what}'s sections.", remedy, file=file, line=1)


def _title(heading: Block) -> str:
    title = _NUMBERING.sub("", plain(heading.text[:200]).lower())
    return " ".join(re.findall(r"\w+", re.sub(r"[&/]", " and ", _QUALIFIER.split(title)[0])))


def _belongs(heading: Block) -> bool:
    """Whether a heading continues its section even when it is written at the section's own level."""
    is_fixture = _title(heading).replace(" ", "") in ("setup", "cleanup")
    return is_fixture or bool(REQUIREMENT_ID.match(plain(heading.text)))
