"""The typed view of spec.md."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from qagpt.documents.ids import REQUIREMENT_ID, requirement_id, requirement_ids
from qagpt.documents.kinds import SPEC_FILE
from qagpt.documents.markdown import (
    Block,
    Outline,
    Section,
    Sections,
    plain,
    read_outline,
    table_rows,
    unrecognised,
)

_OPENING = re.compile(r"[\s*_>-]{0,12}(given|when|then|and|but)(?![^\W_])[*_:]{0,4}", re.IGNORECASE)
_BOLD_KEYWORD = re.compile(r"(?=\*\*(?:given|when|then):?\*\*)", re.IGNORECASE)
_BARE_KEYWORD = re.compile(r"(?=\b(?:given|when|then)\b)", re.IGNORECASE)
_COLUMNS = {"given": "given", "when": "when", "then": "then"}

SECTIONS = {
    "Overview": "overview|summary|introduction",
    "Functional Requirements": "functional requirements?",
    "Non-Functional Requirements": "non ?functional requirements?",
    "Acceptance Criteria": "acceptance criteri(a|on)",
    "Edge Cases": "edge cases?( and .*)?",
    "Out of Scope": "out of scope",
    "Test Data": "test data( requirements| and .*)?",
    "Dependencies and Assumptions": "dependencies( and assumptions)?|assumptions( and dependencies)?",
    "Risk": "risks?( level| assessment)?",
}
_FIXTURES = {"Setup": "set ?up", "Cleanup": "clean ?up|tear ?down"}
_DEFINITION = re.compile(
    rf"[\s*_`\[]{{0,6}}{REQUIREMENT_ID.pattern}[*_`\]:.)]{{0,6}}\s*(?:[-–—:|]\s)?", re.IGNORECASE
)


@dataclass(frozen=True)
class Clause:
    keyword: str
    text: str
    line: int


@dataclass(frozen=True)
class Criterion:
    requirements: tuple[str, ...]
    title: str
    clauses: tuple[Clause, ...]
    section: Section


def read_criteria(outline: Outline) -> Iterator[Criterion]:
    """Each heading that names a requirement starts a criterion. Without any, each such line does."""
    naming = [at for at, block in enumerate(outline.blocks) if REQUIREMENT_ID.search(_first_line(block))]
    starts = [at for at in naming if outline.blocks[at].kind == "heading"] or naming
    header = [block for block in outline.blocks if block.kind == "header"][:1]
    for start, stop in zip(starts, [*starts[1:], len(outline.blocks)], strict=False):
        head = outline.blocks[start]
        blocks = [*(header if head.kind == "row" else []), *outline.blocks[start:stop]]
        requirements, title = _subject(head)
        yield Criterion(requirements, title, tuple(_clauses(blocks)), outline.section(start, stop))


def _first_line(block: Block) -> str:
    return "" if block.kind == "code" else block.text.partition("\n")[0]


def _subject(head: Block) -> tuple[tuple[str, ...], str]:
    label, colon, title = _first_line(head).partition(": ")
    if colon and requirement_ids(label):
        return requirement_ids(label), title.strip("* ") if label.count("**") % 2 else title.strip()
    text = plain(_first_line(head))
    return requirement_ids(text), REQUIREMENT_ID.sub("", text).strip(" :.,-–—()")


def _clauses(blocks: Sequence[Block]) -> Iterator[Clause]:
    keyword = ""
    for line, text in _statements(blocks):
        if opening := _OPENING.match(text):
            keyword = opening[1].lower() if opening[1].lower() in _COLUMNS else keyword
            if keyword:
                yield Clause(keyword, text[opening.end() :].strip(), line)
    for row in table_rows(blocks, _COLUMNS, {"when", "then"}):
        yield from (Clause(keyword, text, row.line) for keyword, text in row.cells.items() if text)


def _statements(blocks: Sequence[Block]) -> Iterator[tuple[int, str]]:
    for block in blocks:
        if block.kind in ("text", "row") or block.language in ("gherkin", "feature", "cucumber"):
            for line, text in _unwrapped(block):
                keyword = _BARE_KEYWORD if _is_one_sentence(text) else _BOLD_KEYWORD
                yield from ((line, part) for part in keyword.split(text))


def _is_one_sentence(text: str) -> bool:
    """Whether the text reads "given ..., when ..., then ..." with no keyword in bold."""
    words = iter(re.findall(r"\w+", text.lower()))
    return not _BOLD_KEYWORD.search(text) and all(keyword in words for keyword in _COLUMNS)


def _unwrapped(block: Block) -> Iterator[tuple[int, str]]:
    """A block's lines, each joined with those that only continue it."""
    statements: list[tuple[int, list[str]]] = []
    for line, text in block.lines():
        if not statements or _OPENING.match(text):
            statements.append((line, []))
        statements[-1][1].append(text.strip())
    return ((line, " ".join(parts)) for line, parts in statements)


@dataclass(frozen=True)
class Requirement:
    id: str
    text: str
    line: int
    criteria: tuple[Criterion, ...] = ()

    @property
    def is_functional(self) -> bool:
        return self.id.startswith("FR")

    @property
    def title(self) -> str:
        return self.criteria[0].title if self.criteria else ""

    @property
    def wording(self) -> str:
        """Its text, less an opening such as "The system MUST meet this criterion:" before its title."""
        rest = self.text.partition(": ")[2]
        return rest if rest and rest.rstrip(".") == self.title.rstrip(".") else self.text

    @property
    def acceptance(self) -> str:
        """The Markdown under its heading in Acceptance Criteria, which starts on acceptance_line."""
        return self.criteria[0].section.text if self.criteria else ""

    @property
    def acceptance_line(self) -> int:
        return self.criteria[0].section.first_line if self.criteria else self.line

    @property
    def blocks(self) -> list[Block]:
        """Those of all its acceptance criteria."""
        return [block for criterion in self.criteria for block in criterion.section.blocks]

    @property
    def given(self) -> list[str]:
        return self._clauses("given")

    @property
    def when(self) -> list[str]:
        return self._clauses("when")

    @property
    def then(self) -> list[str]:
        return self._clauses("then")

    def _clauses(self, keyword: str) -> list[str]:
        return [clause.text for each in self.criteria for clause in each.clauses if clause.keyword == keyword]


@dataclass(frozen=True)
class Spec:
    file: str
    title: str
    requirements: list[Requirement]
    criteria: list[Criterion]
    # By the names in SECTIONS, and "Setup" and "Cleanup" from within Test Data.
    sections: Sections
    blocks: list[Block]

    @property
    def functional(self) -> list[Requirement]:
        return [requirement for requirement in self.requirements if requirement.is_functional]


def parse_spec(text: str, file: str = SPEC_FILE) -> Spec:
    outline = read_outline(text, file, "spec")
    sections = outline.sections(SECTIONS)
    if not sections:
        raise unrecognised("spec", SECTIONS, file)
    sections.update(outline.within(sections["Test Data"]).sections(_FIXTURES))
    criteria = list(read_criteria(outline.within(sections["Acceptance Criteria"])))
    requirements = list(_requirements(sections, criteria))
    return Spec(file, _title(outline, sections), requirements, criteria, sections, outline.blocks)


def _title(outline: Outline, sections: Sections) -> str:
    first = min(section.line for section in sections.values())
    return next((each.text for each in outline.blocks if each.kind == "heading" and each.line < first), "")


def _requirements(sections: Sections, criteria: list[Criterion]) -> Iterator[Requirement]:
    criteria_of = defaultdict(list)
    for criterion in criteria:
        for named in criterion.requirements:
            criteria_of[named].append(criterion)
    accepted = {named: tuple(each) for named, each in criteria_of.items()}
    for name in ("Functional Requirements", "Non-Functional Requirements"):
        for defined, line, parts in _definitions(sections[name].blocks):
            yield Requirement(defined, " ".join(parts).strip(), line, accepted.get(defined, ()))


def _definitions(blocks: Sequence[Block]) -> list[tuple[str, int, list[str]]]:
    """Each id with its line and its text, which goes on through whatever is nested under it."""
    found: list[tuple[str, int, list[str]]] = []
    head = None
    for block in blocks:
        if block.kind in ("code", "header"):
            continue
        if head and not _continues(head, block):
            head = None
        for line, text in block.lines():
            match = _DEFINITION.match(text)
            if match and not (line > block.line and _is_wrapped_reference(text, match)):
                head = block
                found.append((requirement_id(match), line, [text[match.end() :].strip()]))
            elif head:
                found[-1][2].append(text.strip())
    return found


def _continues(head: Block, block: Block) -> bool:
    return block.kind == "text" and (head.kind == "heading" or block.level > head.level)


def _is_wrapped_reference(text: str, match: re.Match[str]) -> bool:
    """Whether an id only happens to start a line in the middle of a sentence."""
    return not re.search(r"[*:]", match[0]) and not text[match.end() :][:1].isupper()
