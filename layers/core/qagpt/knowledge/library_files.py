"""The team's standing requirements, read from Markdown files."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from qagpt.errors import InputError
from qagpt.files import read_text
from qagpt.knowledge.bundle import Standard
from qagpt.limits import DOCUMENT_BYTES
from qagpt.markdown.parser import block_tokens

ID = (
    r"(?!(?i:utf|sha|aes|iso|rfc|tls|http|oauth|base|ipv)[-_]?\d)"
    r"(?:[A-Za-z][A-Za-z0-9]*(?:[-_.][A-Za-z]+)*[-_]\d+|[A-Z]{2,}\d+|[A-Z]\d+(?=[*\]]*(?::|$|\. )))"
    r"(?:[-.]\d+)*"
)
LEADING_ID = re.compile(rf"(?:\[[ xX]\] |\d[\d.]* )?[*_`\[(]*({ID})(?![^\W_])[*_`\]):.|\s–—-]*(.*)")
TRAILING_ID = re.compile(rf"(.+?) [*_`]*[\[(]({ID})[\])][*_`.]*")
ID_FIELD = re.compile(rf"^[*_]*(?i:id)[*_]*:[*_]* *[\"'`]?({ID})[\"'`]? *$", re.MULTILINE)
FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.DOTALL)
BINDING = re.compile(r"\b(?:must|shall|should|may)\b", re.IGNORECASE)
BODY = 7


@dataclass
class _Entry:
    id: str
    # A heading's level, or more for body text, by how deeply it is nested.
    level: int
    title: str
    body: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        """The sentences that bind, without a title or a rationale."""
        own = [self.title, *self.body]
        binding = [index for index, text in enumerate(own) if BINDING.search(text)]
        chosen = [own[index] for index in binding] or (self.body[:1] if self.level < BODY else []) or own
        if binding and chosen[-1].endswith(":"):
            chosen += own[binding[-1] + 1 :]
        return " ".join(" ".join(chosen).replace("**", "").split())


def read_library(path: Path) -> list[Standard]:
    """A Markdown file, or a folder of them."""
    if path.is_dir():
        files = sorted(f for f in path.rglob("*") if f.suffix.lower() in (".md", ".markdown") and f.is_file())
        names = {file: file.relative_to(path).as_posix() for file in files}
    else:
        names = {path: path.name}
    texts = {name: read_text(file, DOCUMENT_BYTES, "library") for file, name in names.items()}
    standards = [standard for name, text in texts.items() for standard in _standards(text, name)]
    if not standards and any(text.strip() for text in texts.values()):
        remedy = 'Start each with one, such as "- SEC-001: Sessions MUST expire after 30 minutes."'
        raise InputError("the library has no requirement with an id.", remedy, file=str(path))
    return standards


def _standards(text: str, source: str) -> list[Standard]:
    markdown = text.replace("\N{NO-BREAK SPACE}", " ")
    blocks = list(_blocks(FRONT_MATTER.sub("", markdown)))
    entries = _entries(blocks)
    declared = ID_FIELD.search(markdown) or re.match(f"({ID})", Path(source).stem.upper())
    if not entries and declared:
        entries = [_Entry(declared[1], 0, "", [block for level, block in blocks if level >= BODY])]
    # A table of contents repeats ids, with less text than the requirements have.
    fullest = {entry.id.upper(): entry for entry in sorted(entries, key=lambda entry: len(entry.text))}
    ids = dict.fromkeys(entry.id.upper() for entry in entries)
    return [Standard(id=key, text=fullest[key].text, source=source) for key in ids if fullest[key].text]


def _entries(blocks: list[tuple[int, str]]) -> list[_Entry]:
    entries: list[_Entry] = []
    current = None
    for level, text in blocks:
        if leading := LEADING_ID.fullmatch(text) or ID_FIELD.fullmatch(text):
            title = leading[2] if leading.re is LEADING_ID else ""
            # An id that stands alone heads the paragraphs after it.
            current = _Entry(leading[1], level if title else min(level, BODY - 1), title)
            entries.append(current)
        elif trailing := TRAILING_ID.fullmatch(text):
            current = _Entry(trailing[2], level, trailing[1])
            entries.append(current)
        elif current and level > current.level:
            current.body += [text] if level >= BODY else []
        else:
            current = None
    return entries


def _blocks(markdown: str) -> Iterator[tuple[int, str]]:
    """Headings, paragraphs and table rows, each with its level."""
    tokens = block_tokens(markdown)
    cells: list[str] = []
    for previous, token in pairwise(tokens):
        if previous.type == "heading_open":
            yield int(previous.tag[1]), token.content
        elif previous.type == "td_open":
            cells.append(token.content)
        elif token.type == "tr_close" and cells:
            yield BODY, _row(cells)
            cells = []
        elif previous.type == "paragraph_open":
            for text in re.split(rf"\n(?=[*_`\[]*(?:{ID}|(?i:id)\W))", token.content):
                yield from ((BODY + token.level, part) for part in _apart_from_id_field(text))


def _apart_from_id_field(text: str) -> list[str]:
    first, _, rest = text.partition("\n")
    parts = [first, rest] if ID_FIELD.fullmatch(first) else [text]
    return [" ".join(part.split()) for part in parts if part]


def _row(cells: list[str]) -> str:
    """A row as "id: requirement", whichever columns hold them."""
    key = next((cell for cell in cells if re.fullmatch(ID, cell.strip("*_`[]"))), "")
    others = [cell for cell in cells if cell != key]
    text = max(others, key=lambda cell: (bool(BINDING.search(cell)), len(cell)), default="")
    return f"{key}: {text}" if key else " ".join(cells)
