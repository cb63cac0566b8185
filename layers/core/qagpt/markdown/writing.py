"""Markdown that holds any text without being broken by it."""

import re
from collections.abc import Iterable, Sequence


def document(title: str, sections: dict[str, str]) -> str:
    return f"# {title}\n" + "".join(f"\n## {heading}\n\n{text}\n" for heading, text in sections.items())


def code_span(text: str) -> str:
    ticks = _more_backticks_than(text, at_least=1)
    padding = " " if "`" in text else ""
    return f"{ticks}{padding}{text}{padding}{ticks}" if text else ""


def code_block(code: str, language: str) -> str:
    fence = _more_backticks_than(code, at_least=3)
    return f"{fence}{language}\n{code}\n{fence}"


def table(rows: Sequence[Sequence[str]]) -> str:
    """The first row is the header."""
    width = max(map(len, rows))
    header = [*rows[0], *[""] * (width - len(rows[0]))]
    return "\n".join(map(_row, [header, ["---"] * width, *rows[1:]]))


def _row(cells: Iterable[str]) -> str:
    return "| " + " | ".join(cell.replace("\n", " ").replace("|", r"\|") for cell in cells) + " |"


def _more_backticks_than(text: str, at_least: int) -> str:
    return "`" * max([at_least, *(len(run) + 1 for run in re.findall("`+", text))])
