"""The variables of one generated function. Every value that a person wrote becomes code here, by repr."""

import ast
import builtins
import keyword
import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field

from qagpt.codegen.carried import support_import
from qagpt.codegen.function import Function
from qagpt.codegen.helpers import FIXTURES, HELPERS
from qagpt.codegen.naming import identifier
from qagpt.notation.binding import text_captures
from qagpt.notation.examples import Example
from qagpt.notation.roles import DEFAULT, role_key, roles_meant
from qagpt.notation.variables import ANY, UNIQUE, Variable, environment_name, sole_variable, split
from qagpt.runtime.verbs import VERBS

# Names that the generated code uses for something else.
_RESERVED = {
    *(*keyword.kwlist, *dir(builtins), *FIXTURES, *HELPERS),
    *("doctest", "httpx", "json", "os", "pytest", "re", "response", "found", "raised"),
    *("assert_body", "assert_header", "keep", "within", "attempt"),
    *("attachment", "as_text", "quoted", "form", "basic"),
    *("request", "capsys", "base_url", "page", "context", "browser", "browser_name", "device", "playwright"),
    *("set_up", "clean_up", "signed_in", "start_signed_in", "signed_out"),
    *("pytestconfig", "headers", "Path", "uuid"),
    *(name for verb in VERBS.values() for name in verb.needs),
}
_BROWSER_NAME = re.compile(r"\w+_page|at_home|(signed_in|api|page)_as_\w*[^\W_]")
# Beyond this, as when each row has its own password, the code would grow with the square of the rows.
MOST_NAMES_IN_EVERY_CELL = 50
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,30}")


@dataclass(frozen=True)
class Value:
    """A Python expression. It holds no quotes, so it may stand inside an f-string."""

    code: str
    is_text: bool = False


@dataclass(frozen=True)
class Surroundings:
    """What the functions that run before and after this one share with it."""

    environment: Collection[str] = ()
    # Variables, and the names in `pycon` blocks, that earlier functions leave in `captured`.
    inherited: Collection[str] = ()
    inherited_names: Collection[str] = ()
    # The inherited variables that were captured from text.
    untyped: Collection[str] = ()
    # Those that later functions look for there.
    wanted: Collection[str] = ()
    wanted_names: Collection[str] = ()
    # What each role's sign-in captures, but for the profile's top level.
    of_roles: Mapping[str, Collection[str]] = field(default_factory=dict)
    # Setup's opening imports, one name each. They stand at the top of each file that uses them.
    imports: Sequence[ast.stmt] = ()


class Scope:
    def __init__(self, around: Surroundings, example: Example, taken: Collection[str]) -> None:
        self.function = Function()
        self.around = around
        # Assignments that must precede the body, and the keys of `captured` that they read.
        self.prologue: list[str] = []
        self.needs: list[str] = []
        # Each argument's code for each data row.
        self.parameters: dict[str, list[str]] = {}
        self.table = example.table
        # Who takes the action that is being compiled.
        self.role = DEFAULT
        self._example = example
        # In a `pycon` statement, a captured value is spelled as Python spells it.
        self.in_python = False
        self.mentions = Counter(use.name for use in example.uses)
        secrets = {*around.environment}.difference(*around.of_roles.values())
        self._untyped = {*secrets, *around.untyped, *text_captures(example, around.inherited)}
        self._taken = set(taken)
        self._locals: dict[str, Value] = {}
        self._columns: dict[tuple[str, tuple[str, ...]], str] = {}
        # While a column's cells are compiled: the local names that they use.
        self._in_cells: dict[str, None] | None = None

    def fixture(self, name: str) -> str:
        """The local name of a fixture, which is its own unless an example's code uses that."""
        local = f"{name}_" if name in self._taken else name
        if name not in self.function.arguments:
            self.function.arguments.append(name)
            self.prologue[:0] = [f"{local} = {name}"] if local != name else []
        return local

    def of_role(self, kind: str) -> str:
        """The `api` or the `page` of whoever acts."""
        # The name `page` follows the steps from role to role, so the first page needs another.
        return self._by_role(
            lambda role: self.fixture(kind if (kind, role) == ("api", DEFAULT) else f"{kind}_as_{role}")
        )

    def helper(self, name: str) -> str:
        if name in HELPERS:
            self.function.helpers.add(name)
        else:
            self.function.imports.add(support_import(name))
        return name

    def library(self, name: str) -> str:
        self.function.imports.add(f"import {name}")
        return name

    def is_column(self, name: str) -> bool:
        return self.table is not None and self._in_cells is None and name in self.table.columns

    def cells(self, name: str) -> list[str]:
        """Empty for a variable that is no column."""
        return self.table.column(name) if self.table and self.is_column(name) else []

    def is_bound(self, name: str) -> bool:
        known = (self._locals, self.around.inherited, self.around.environment, [UNIQUE])
        everywhere = (*known, *self.around.of_roles.values())
        return name != ANY and (self.is_column(name) or any(name in names for names in everywhere))

    def is_untyped(self, name: str) -> bool:
        return name in self._untyped and not self.is_column(name)

    def capture(self, name: str) -> str:
        self._locals[name] = Value(self._identifier(name))
        return self._locals[name].code

    def shared(self, key: str) -> str:
        return f"{self.fixture('captured')}[{key!r}]"

    def inherit(self, local: str, key: str) -> None:
        source = self.shared(key)
        self.needs.append(key)
        self.prologue.append(f"{local} = {source}")

    def text(self, template: str, quote: bool = False) -> str:
        """The expression of a string that may hold variables, each URL-quoted on request."""
        return joined([self._part(part, quote) for part in split(template)])

    def value(self, name: str, literal: Callable[[str], str] | None = None) -> Value:
        """A variable with its own type. `literal` gives the code for a cell; without it a cell is text."""
        if self.is_column(name):
            return self._column(name, literal)
        if whose := self._captured_for(name):
            key = f"{whose} {name}"
            if key not in self._locals:
                self._locals[key] = Value(self._identifier(key))
                source = self._by_role(lambda role: self._source(name, role))
                self.prologue.append(f"{self._locals[key].code} = {source}")
            name = key
        elif name not in self._locals:
            self._locals[name] = self._from_outside(name)
        if self._in_cells is not None:
            self._in_cells[self._locals[name].code] = None
        return self._locals[name]

    def _by_role(self, code_for: Callable[[str], str]) -> str:
        codes = {role: code_for(role) for role in roles_meant(self.role, self._example)}
        column = sole_variable(self.role)
        if not column or len(set(codes.values())) == 1:
            return next(iter(codes.values()))
        pairs = (f"{cell!r}: {codes[role_key(cell)]}" for cell in dict.fromkeys(self.cells(column)))
        return f"{{{', '.join(pairs)}}}[{self.value(column).code}]"

    def _owner(self, name: str, role: str) -> str:
        """Whose capture the variable is for this role: its own, else the test's, else another role's."""
        of_roles = self.around.of_roles
        if name in of_roles.get(role, ()):
            return role
        is_the_tests = name in self.around.inherited or name in self._locals
        return "" if is_the_tests else next((other for other in of_roles if name in of_roles[other]), "")

    def _captured_for(self, name: str) -> str:
        owners = {self._owner(name, role) for role in roles_meant(self.role, self._example)}
        return owners.pop() if len(owners) == 1 else self.role

    def _source(self, name: str, role: str) -> str:
        if owner := self._owner(name, role):
            return f'{self.fixture(f"signed_in_as_{owner}")}["captured"][{name!r}]'
        return self.shared(name)

    def _part(self, part: str | Variable, quote: bool) -> str | Value:
        if isinstance(part, str):
            return part
        value = self.value(part.name)
        if quote and part.name != UNIQUE:
            return Value(f"{self.helper('quoted')}({value.code})", is_text=True)
        if value.is_text or self.in_python or self.is_column(part.name) or self.is_untyped(part.name):
            return value
        return Value(f"{self.helper('as_text')}({value.code})", is_text=True)

    def _from_outside(self, name: str) -> Value:
        if name == UNIQUE:
            return Value(self.fixture(UNIQUE), is_text=True)
        local = self._identifier(name)
        if name in self.around.inherited:
            self.inherit(local, name)
            return Value(local)
        self.prologue.append(f"{local} = {self.library('os')}.environ[{environment_name(name)!r}]")
        return Value(local, is_text=True)

    def _column(self, name: str, literal: Callable[[str], str] | None) -> Value:
        assert self.table
        cells = self.table.column(name)
        if all(map(_INTEGER.fullmatch, cells)):
            if literal and (as_text := self._columns.get((name, tuple(map(repr, cells))))):
                return Value(f"int({as_text})")
            if as_number := self._columns.get((name, tuple(cells))):
                return Value(as_number)
        parameters, call = _deferred([self._cell(cell, literal or self.text) for cell in cells])
        key = name, parameters
        if key not in self._columns:
            self._columns[key] = self._identifier(name)
            self.parameters[self._columns[key]] = list(key[1])
        return Value(self._columns[key] + call, is_text=literal is None)

    def _cell(self, cell: str, as_code: Callable[[str], str]) -> tuple[str, list[str]]:
        """Its code, and the local names in that."""
        self._in_cells = {}
        code = as_code(cell)
        used, self._in_cells = list(self._in_cells), None
        return code, used

    def _identifier(self, name: str) -> str:
        local = identifier(name) or "value"
        while local in self._taken or local in _RESERVED or _BROWSER_NAME.fullmatch(local):
            local += "_"
        self._taken.add(local)
        return local


def _deferred(cells: list[tuple[str, list[str]]]) -> tuple[tuple[str, ...], str]:
    """A cell that holds a variable has no value until the test runs, so the test calls it."""
    names = list(dict.fromkeys(name for _, used in cells for name in used))
    if not names:
        return tuple(code for code, _ in cells), ""
    if len(names) <= MOST_NAMES_IN_EVERY_CELL:
        return tuple(f"lambda {', '.join(names)}: {code}" for code, _ in cells), f"({', '.join(names)})"
    functions = tuple(f"lambda {', '.join([*used, '**_'])}: {code}" for code, used in cells)
    return functions, f"({', '.join(f'{name}={name}' for name in names)})"


def joined(parts: Sequence[str | Value]) -> str:
    if all(isinstance(part, str) for part in parts):
        return repr("".join(map(str, parts)))
    if len(parts) == 1 and isinstance(parts[0], Value):
        return parts[0].code if parts[0].is_text else f"str({parts[0].code})"
    fields = (
        f"{{{part.code}}}" if isinstance(part, Value) else re.sub("([{}])", r"\1\1", part) for part in parts
    )
    return f"f{''.join(fields)!r}"
