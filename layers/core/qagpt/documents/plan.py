"""The typed view of plan.md."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from qagpt.documents.code import is_test_file
from qagpt.documents.ids import case_ids
from qagpt.documents.kinds import PLAN_FILE
from qagpt.documents.markdown import Block, Row, Sections, read_outline, table_rows, unrecognised

SECTIONS = {
    "File Structure": "(file|directory|folder) (structure|layout|tree)|files",
    "Page Objects": "page objects?( and .*| with signatures)?",
    "Scenario Map": "scenario (to (file|test) )?map(ping)?",
    "Utility Reuse": "(utility |utilities )?reuse",
    "Imports": "imports?( strategy)?",
    "Test Data": "test data( strategy| and .*)?",
    "Naming": "naming( conventions?)?",
    "Complexity": "(estimated )?complexity( estimate| assessment)?",
    "Validation Checklist": "(validation )?checklist",
}
_MAP_COLUMNS = {
    "case": r"(test )?case( id)?|scenario|(tc )?id",
    "file": r"(test )?file",
    "test": r"test( function| name)?|function",
}
_REUSE_COLUMNS = {"name": r"name|utility|symbol", "source": r"from|source|file|path|location"}

_MARK = re.compile(r"[\[(|] ?(NEW|EXTEND|EXISTING|REUSE)\b[^\])|]{0,20}(?:[\])|]|$)", re.IGNORECASE)
_WRITTEN: dict[str, Literal["new", "extend"]] = {"NEW": "new", "EXTEND": "extend"}
_PATH = re.compile(r"[\s*]{0,8}(?:`([^`]+)`|([^\s|*]+))")
_ESTIMATE = re.compile(r"(?<![\d,])(\d[\d,]{0,8})\+? ?(?:lines?\b|loc\b)", re.IGNORECASE)
_DEFINED = re.compile(r"( *)(?:async )?(class|def) (\w+)")
_NAME = re.compile(r"(?:^|, ?| and )([^\W\d][\w.]*)")
_NOTHING = re.compile(r"\W*(none|nothing|no|not|n/?a)\b", re.IGNORECASE)


@dataclass(frozen=True)
class PlannedFile:
    path: str
    status: Literal["new", "extend", "reuse", "unmarked"]
    estimated_lines: int | None
    purpose: str
    line: int


@dataclass(frozen=True)
class Placement:
    """Where a case's test goes. The file and the test are empty for a case that is not automated."""

    case: str
    file: str
    test: str
    line: int


@dataclass(frozen=True)
class Reuse:
    name: str
    source: str
    line: int


@dataclass(frozen=True)
class Definition:
    """A class, a function or a "Class.method" whose signature stands under Page Objects."""

    name: str
    is_class: bool
    line: int


@dataclass(frozen=True)
class Plan:
    file: str
    files: list[PlannedFile]
    placements: list[Placement]
    reuses: list[Reuse]
    definitions: list[Definition]
    sections: Sections

    @property
    def new_files(self) -> list[str]:
        """Those to write or extend, in writing order: as listed, with the tests after what they use."""
        paths = dict.fromkeys(planned.path for planned in self.files if planned.status in ("new", "extend"))
        return sorted(paths, key=is_test_file)


def parse_plan(text: str, file: str = PLAN_FILE) -> Plan:
    sections = read_outline(text, file, "code plan").sections(SECTIONS)
    if not sections:
        raise unrecognised("code plan", SECTIONS, file)
    mapped = table_rows(sections["Scenario Map"].blocks, _MAP_COLUMNS, {"case", "file"})
    reused = table_rows(sections["Utility Reuse"].blocks, _REUSE_COLUMNS, set(_REUSE_COLUMNS))
    return Plan(
        file=file,
        files=list(_files(sections["File Structure"].blocks)),
        placements=[placement for row in mapped for placement in _placements(row)],
        reuses=[reuse for row in reused for reuse in _reuses(row)],
        definitions=list(_definitions(sections["Page Objects"].blocks)),
        sections=sections,
    )


def _files(blocks: Sequence[Block]) -> Iterator[PlannedFile]:
    for block in blocks:
        for line, text in block.lines() if block.kind in ("text", "row") else ():
            entry = text.replace("\\[", "[").replace("\\]", "]")
            if (line == block.line or _MARK.search(entry)) and (planned := _file(entry, line, block)):
                yield planned


def _file(entry: str, line: int, block: Block) -> PlannedFile | None:
    mark = _MARK.search(entry)
    rest = f"{entry[: mark.start()]} {entry[mark.end() :]}".strip() if mark else entry
    named = _PATH.match(rest)
    path = (named[1] or named[2].replace("\\_", "_").rstrip(":")).removeprefix("./") if named else ""
    is_entry = (mark and re.search(r"[./]", path)) or (block.level and path.endswith(".py"))
    if not named or not is_entry or path.endswith("/"):
        return None
    estimate = _ESTIMATE.search(rest, named.end())
    return PlannedFile(
        path=path,
        status="unmarked" if not mark else _WRITTEN.get(mark[1].upper(), "reuse"),
        estimated_lines=int(estimate[1].replace(",", "")) if estimate else None,
        purpose=rest[estimate.end() if estimate else named.end() :].lstrip(" *):-–—|"),
        line=line,
    )


def _placements(row: Row) -> Iterator[Placement]:
    file = row.cells["file"].removeprefix("./") if row.cells["file"].endswith(".py") else ""
    test = re.search(r"\btest\w*", row.cells["test"].rpartition("::")[2])
    for case in case_ids(row.cells["case"]):
        yield Placement(case, file, test[0] if test and file else "", row.line)


def _reuses(row: Row) -> Iterator[Reuse]:
    names = re.sub(r"\([^()]*\)", "", row.cells["name"])
    if not _NOTHING.match(names):
        source = row.cells["source"].partition(" ")[0].partition(":")[0].removeprefix("./")
        yield from (Reuse(name.rstrip("."), source, row.line) for name in _NAME.findall(names))


def _definitions(blocks: Sequence[Block]) -> Iterator[Definition]:
    for block in blocks:
        owner = ""
        for line, text in block.lines() if block.kind == "code" else ():
            if not (match := _DEFINED.match(text)):
                continue
            indent, keyword, name = match.groups()
            if not indent:
                owner = name if keyword == "class" else ""
            yield Definition(f"{owner}.{name}" if indent and owner else name, keyword == "class", line)
