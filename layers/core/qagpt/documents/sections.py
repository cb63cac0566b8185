"""A Markdown document's named sections, whatever their heading level, numbering or case."""

import re
from collections import Counter
from dataclasses import dataclass

from qagpt.documents.ids import REQUIREMENT_ID
from qagpt.documents.markdown import Block, plain, read_blocks
from qagpt.documents.source import normalised
from qagpt.errors import InputError

_NUMBERING = re.compile(r"^\W*(?:(?:section )?\d[\d.]{0,12}\W*|[ivx]{1,4}[.)] )?")
_QUALIFIER = re.compile(r"[(:]| [-–—] ")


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
