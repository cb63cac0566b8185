"""What a fence and a heading are. People indent and space them more freely than CommonMark allows."""

import re
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass

EXAMPLE_LANGUAGES = ("http", "pycon", "steps")
# These match a line without its indent.
FENCE = re.compile(r"(?P<marks>`{3,}+(?!.*`)|~{3,})\s*\{?\.?(?P<language>[\w+-]*).*")
HEADING = re.compile(r"(#{1,6})(?:\s+|(?<=##)(?=[^#]))(.+)")
FRONT_MATTER = re.compile(r"---\n\w+:.*?\n---\n", re.DOTALL)


@dataclass(frozen=True)
class Fenced:
    marks: str
    language: str
    text: str
    # The index of its first line, and of the line after its last.
    start: int
    stop: int
    is_closed: bool


def closes(marks: str, line: str) -> bool:
    return line.strip().startswith(marks) and not line.strip().strip(marks[0])


def fence_at(line_at: Callable[[int], str], start: int, stop: int) -> Fenced | None:
    """The block that opens on this line. One that is never closed ends where another example opens."""
    if not (opening := FENCE.fullmatch(line_at(start).strip())):
        return None
    marks, lines, is_closed = opening["marks"], [], False
    openers = [marks + language for language in EXAMPLE_LANGUAGES]
    for line in map(line_at, range(start + 1, stop)):
        if (is_closed := closes(marks, line)) or line.strip().lower() in openers:
            break
        lines.append(line)
    text = _dedent(lines, line_at(start).partition(marks)[0])
    return Fenced(
        marks, opening["language"].lower(), text, start, start + 1 + len(lines) + is_closed, is_closed
    )


def pieces(markdown: str) -> Iterator[tuple[str, Fenced | None]]:
    """Each fenced block as it is written, and each other line. Joined by newlines they are the text."""
    lines, index = markdown.split("\n"), 0
    while index < len(lines):
        fence = fence_at(lines.__getitem__, index, len(lines))
        stop = fence.stop if fence else index + 1
        yield "\n".join(lines[index:stop]), fence
        index = stop


def heading_in(line: str) -> tuple[int, str] | None:
    """Its level and its text."""
    found = HEADING.fullmatch(line.strip())
    return (len(found[1]), re.sub(r"(?<=\s)#+$", "", found[2]).strip() or found[2]) if found else None


def sections_of(markdown: str) -> list[str]:
    """What precedes the first heading, then each heading with what follows it."""
    found: list[list[str]] = []
    for text, fence in pieces(markdown):
        if not found or (not fence and heading_in(text)):
            found.append([])
        found[-1].append(f"{text}\n")
    return list(map("".join, found))


def _dedent(lines: list[str], indent: str) -> str:
    if lines and lines[0].startswith(indent):
        lines = [line.removeprefix(indent) for line in lines]
    return textwrap.dedent("\n".join(lines))
