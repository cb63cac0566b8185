"""An example: the blocks that make one case, in order, and the table that repeats it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain

from qagpt.errors import InputError
from qagpt.notation.blocks import Block, blocks_among, holds_example, refuse_misspelt
from qagpt.notation.http import Exchange
from qagpt.notation.http_blocks import parse_http
from qagpt.notation.http_checks import refuse_non_values
from qagpt.notation.matchers import refuse_deep_nesting
from qagpt.notation.mistakes import Mistakes
from qagpt.notation.outline import Node, Table
from qagpt.notation.pycon import Statement, parse_pycon
from qagpt.notation.steps import StepLine, parse_steps
from qagpt.notation.variables import (
    ANY,
    MATCHER,
    UNIQUE,
    Use,
    fill,
    name_of,
    names_in,
    refuse_bad_names,
    uses_in,
)

Action = Exchange | Statement | StepLine


@dataclass(frozen=True)
class Row:
    line: int
    cells: tuple[str, ...]


@dataclass(frozen=True)
class DataTable:
    line: int
    # Variable names.
    columns: tuple[str, ...]
    rows: tuple[Row, ...]

    def column(self, name: str) -> list[str]:
        """Each row's cell, with the other columns that it names filled in."""
        return self._filled[name]

    @cached_property
    def _filled(self) -> dict[str, list[str]]:
        columns: dict[str, list[str]] = {name: [] for name in self.columns}
        for row in self.rows:
            cells = dict(zip(self.columns, row.cells, strict=True))
            for name, cell in cells.items():
                others = {other: cells[other] for other in names_in(cell) if other in cells and other != name}
                columns[name].append(fill(cell, others) if others else cell)
        return columns


@dataclass(frozen=True)
class Given:
    """A named flow that runs before an example, and the variables that it leaves."""

    name: str
    provides: tuple[str, ...] = ()
    line: int = field(default=0, compare=False)

    @property
    def key(self) -> str:
        return name_of(self.name)


@dataclass(frozen=True)
class Example:
    """False when it holds nothing to do."""

    actions: tuple[Action, ...] = ()
    table: DataTable | None = None
    # The blocks and the table as Markdown.
    source: str = ""
    # Whom it starts as, if not the profile's top level: a role's name, or a column in braces.
    role: str = ""
    given: tuple[Given, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.actions)

    @property
    def columns(self) -> tuple[str, ...]:
        return self.table.columns if self.table else ()

    @cached_property
    def provided(self) -> tuple[str, ...]:
        return tuple(name for each in self.given for name in each.provides)

    @property
    def uses(self) -> Iterator[Use]:
        """Each mention of a variable in the order of execution; a column's brings those in its cells."""
        seen = set()
        of_role = uses_in(self.role, self.actions[0].line) if self else ()
        for use in chain(of_role, *map(uses_of, self.actions)):
            if self.table and use.name in self.columns and use.name not in seen:
                seen.add(use.name)
                for row, cell in zip(self.table.rows, self.table.column(use.name), strict=True):
                    yield from (Use(name, row.line, in_cell=True) for name in names_in(cell))
            yield use


def uses_of(action: Action) -> Iterator[Use]:
    if not isinstance(action, StepLine):
        yield from action.uses
    elif action.binds:
        yield from uses_in(f"{action.target} {action.region}", action.line)
        yield Use(action.binds, action.line, in_response=True)
    else:
        yield from uses_in(" ".join(action.texts), action.line)


def files_of(action: Action) -> list[tuple[int, str]]:
    """Each file that it names, after the line that names it."""
    if isinstance(action, StepLine) and action.verb.value == "file":
        return [(action.line, action.value)]
    return action.files if isinstance(action, Exchange) else []


def read_example(
    nodes: Sequence[Node], file: str, is_fixture: bool = False, role: str = ""
) -> tuple[Example, list[Node]]:
    """The example among the nodes, and the nodes that are only prose."""
    actions: list[Action] = []
    with Mistakes() as mistakes:
        for node in nodes:
            with mistakes.noted():
                refuse_misspelt(node, file)
        blocks = blocks_among(nodes, file) if holds_example(nodes, is_fixture) else []
        for block in blocks:
            with mistakes.noted():
                actions += _parse(block, file, is_fixture)
    if not blocks:
        return Example(), list(nodes)
    example = Example(tuple(actions), role=role)
    table = None if is_fixture else _table_among(nodes, example, file)
    tables = [table] if table else []
    source = "\n\n".join([*(block.markdown for block in blocks), *(each.source for each in tables)])
    taken = {fence.line for block in blocks for fence in block.fences} | {each.line for each in tables}
    example = replace(example, table=data_table(table.rows, file) if table else None, source=source)
    return example, [node for node in nodes if node.line not in taken]


def data_table(rows: Sequence[tuple[int, Sequence[str]]], file: str) -> DataTable:
    (line, header), *body = rows
    columns = tuple(name_of(cell) for cell in header)
    if not body:
        raise InputError("the table has no rows.", "Add a row under its header.", file=file, line=line)
    if len(set(columns)) < len(columns) or {ANY, UNIQUE} & set(columns):
        remedy = f"Give each column a name of its own, other than {ANY} and {UNIQUE}."
        raise InputError("a column's name is taken.", remedy, file=file, line=line)
    for row_line, cells in body:
        refuse_deep_nesting(" ".join(cells), file, row_line)
        refuse_bad_names("|".join(MATCHER.sub("", cell) for cell in cells), file, row_line)
        if len(cells) != len(columns):
            problem = f"the row has {len(cells)} cells, but the table has {len(columns)} columns."
            remedy = r"Give every column a cell, and write a pipe inside one as \|."
            raise InputError(problem, remedy, file=file, line=row_line)
    return DataTable(line, columns, tuple(Row(row_line, tuple(cells)) for row_line, cells in body))


def _parse(block: Block, file: str, is_fixture: bool) -> Sequence[Action]:
    language, line = block.language, block.line + 1
    actions: Sequence[Action]
    if language == "http":
        actions = parse_http(block.text, file, line, needs_response=not is_fixture)
    else:
        refuse_non_values(block.text, file, line)
        actions = (parse_pycon if language == "pycon" else _steps)(block.text, file, line)
    if not actions:
        remedy = "Write an example in it, or remove it."
        raise InputError(f"the {language} block is empty.", remedy, file=file, line=block.line)
    return actions


def _steps(text: str, file: str, first_line: int) -> list[StepLine]:
    with Mistakes() as mistakes:
        for line, written in enumerate(text.split("\n"), first_line):
            with mistakes.noted():
                parse_steps(written, file, line)
    return parse_steps(text, file, first_line)


def _table_among(nodes: Sequence[Node], example: Example, file: str) -> Table | None:
    used = {use.name for use in example.uses}
    tables = [node for node in nodes if isinstance(node, Table) and node.rows]
    data = [table for table in tables if used & {name_of(cell) for cell in table.rows[0][1]}]
    if len(data) > 1:
        remedy = "Merge the tables, or give the second a criterion of its own."
        raise InputError("the example has two data tables.", remedy, file=file, line=data[1].line)
    if not data and tables and tables[-1].line > example.actions[-1].line:
        remedy = "Write a column's name as {{name}} in the example, or move the table above it."
        raise InputError("the example uses no column of this table.", remedy, file=file, line=tables[-1].line)
    return data[0] if data else None
