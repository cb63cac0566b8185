"""The typed view of Gherkin files, read by the official parser."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

from qagpt.documents.ids import CASE_ID, requirement_ids
from qagpt.documents.kinds import Files
from qagpt.documents.source import normalised
from qagpt.documents.strategy import PRIORITIES, TYPES
from qagpt.errors import InputError

StepType = Literal["given", "when", "then", "unknown"]
Table = tuple[tuple[str, ...], ...]
_Node = dict[str, Any]

_WIDEST_GAP = 300
_STEP_TYPES: dict[str, StepType] = {"Context": "given", "Action": "when", "Outcome": "then"}


@dataclass(frozen=True)
class Step:
    keyword: str
    # An And, a But or a * has the type of the step before it.
    type: StepType
    text: str
    line: int
    doc_string: str | None = None
    media_type: str = ""
    # The line of the doc string's first line of content.
    doc_string_line: int = 0
    table: Table = ()

    @property
    def parts(self) -> list[str]:
        """Everything that the step says: its text, its doc string and its table's cells."""
        return [self.text, self.doc_string or "", *(cell for row in self.table for cell in row)]


@dataclass(frozen=True)
class Examples:
    line: int
    header: tuple[str, ...]
    rows: Table


@dataclass(frozen=True)
class Scenario:
    file: str
    line: int
    feature: str
    name: str
    # Without the @, and with those of its feature and rule.
    tags: tuple[str, ...]
    background: tuple[Step, ...]
    steps: tuple[Step, ...]
    examples: tuple[Examples, ...]
    is_outline: bool

    @property
    def cells(self) -> list[str]:
        """Those of its Examples, without the headers."""
        return [cell for examples in self.examples for row in examples.rows for cell in row]

    @property
    def case_tags(self) -> list[str]:
        return list(dict.fromkeys(tag.upper() for tag in self.tags if CASE_ID.fullmatch(tag)))

    @property
    def tc_id(self) -> str:
        return next(iter(self.case_tags), "")

    @property
    def requirements(self) -> tuple[str, ...]:
        return requirement_ids(" ".join(tag for tag in self.tags if not CASE_ID.fullmatch(tag)))

    @property
    def type(self) -> str:
        return next((tag.lower() for tag in reversed(self.tags) if tag.lower() in TYPES), "")

    @property
    def priority(self) -> str:
        return next((tag.upper() for tag in reversed(self.tags) if tag.upper() in PRIORITIES), "")

    @property
    def is_automated(self) -> bool:
        return "not_automated" not in (tag.lower().replace("-", "_") for tag in self.tags)


def parts_of(steps: Iterable[Step]) -> list[str]:
    return [part for step in steps for part in step.parts]


def parse_features(files: Files) -> list[Scenario]:
    return [scenario for file, text in files.items() for scenario in _scenarios(_read(text, file), file)]


def _read(text: str, file: str) -> _Node | None:
    from gherkin.errors import CompositeParserException, ParserException
    from gherkin.parser import Parser

    text = normalised(text, file)
    _refuse_wide_gaps(text, file)
    try:
        document: Any = Parser().parse(text)
    except (CompositeParserException, ParserException) as error:
        first = error.errors[0] if isinstance(error, CompositeParserException) else error
        message = re.sub(r"^\(\d+:\d+\): ", "", str(first))[:300]
        remedy = "Correct the Gherkin on this line."
        raise InputError(f"{message}.", remedy, file=file, line=first.location["line"]) from None
    feature: _Node | None = document.get("feature")
    return feature


def _refuse_wide_gaps(text: str, file: str) -> None:
    """The parser takes quadratic time over a run of spaces inside a cell."""
    for line, row in enumerate(text.split("\n"), 1):
        if row.lstrip().startswith("|") and re.search(rf"[^|\s]\s{{{_WIDEST_GAP + 1},}}+[^|]", row):
            problem = f"a cell has more than the limit of {_WIDEST_GAP} spaces in a row."
            raise InputError(problem, "Move the value to a doc string.", file=file, line=line)


def _scenarios(feature: _Node | None, file: str) -> Iterator[Scenario]:
    if feature is None:
        return
    from gherkin.dialect import Dialect

    dialect: Any = Dialect.for_name(feature["language"])
    outline_keywords = set(dialect.scenario_outline_keywords) - set(dialect.scenario_keywords)
    for node, tags, background in _children(feature, (), ()):
        yield Scenario(
            file=file,
            line=node["location"]["line"],
            feature=feature["name"],
            name=node["name"],
            tags=tags + _tags(node),
            background=background,
            steps=tuple(_steps(node, background)),
            examples=tuple(_examples(each) for each in node["examples"]),
            is_outline=node["keyword"] in outline_keywords or bool(node["examples"]),
        )


def _children(
    parent: _Node, tags: tuple[str, ...], background: tuple[Step, ...]
) -> Iterator[tuple[_Node, tuple[str, ...], tuple[Step, ...]]]:
    tags += _tags(parent)
    for child in parent["children"]:
        if "background" in child:
            background += tuple(_steps(child["background"], background))
        elif "rule" in child:
            yield from _children(child["rule"], tags, background)
        else:
            yield child["scenario"], tags, background


def _tags(node: _Node) -> tuple[str, ...]:
    return tuple(tag["name"].removeprefix("@") for tag in node["tags"])


def _steps(node: _Node, before: tuple[Step, ...]) -> Iterator[Step]:
    step_type: StepType = before[-1].type if before else "unknown"
    for step in node["steps"]:
        step_type = _STEP_TYPES.get(step["keywordType"], step_type)
        doc_string = step.get("docString", {})
        yield Step(
            keyword=step["keyword"].strip(),
            type=step_type,
            text=step["text"],
            line=step["location"]["line"],
            doc_string=doc_string.get("content"),
            media_type=doc_string.get("mediaType", ""),
            doc_string_line=doc_string["location"]["line"] + 1 if doc_string else 0,
            table=tuple(_cells(row) for row in step.get("dataTable", {}).get("rows", ())),
        )


def _examples(node: _Node) -> Examples:
    header = _cells(node["tableHeader"]) if "tableHeader" in node else ()
    rows = tuple(_cells(row) for row in node["tableBody"])
    return Examples(node["location"]["line"], header, rows)


def _cells(row: _Node) -> tuple[str, ...]:
    return tuple(cell["value"] for cell in row["cells"])
