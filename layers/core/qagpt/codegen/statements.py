"""`pycon` statements as plain statements and asserts, with doctest's meaning."""

import ast
import builtins
import re
import warnings
from collections.abc import Iterable
from functools import partial
from typing import Any

from qagpt.codegen.scope import Scope
from qagpt.notation.examples import Action
from qagpt.notation.pycon import MARKER, Statement, ends_in_value, marked_name
from qagpt.notation.variables import names_in, sole_variable

_EXCEPTION = re.compile(r"([\w.]+)(?:: (.*))?", re.DOTALL)


def trees_of(actions: Iterable[Action]) -> list[ast.Module]:
    return [action.tree for action in actions if isinstance(action, Statement)]


def names_read(trees: Iterable[ast.AST]) -> set[str]:
    nodes = [node for tree in trees for node in ast.walk(tree)]
    read = [node for node in nodes if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Store)]
    updated = [node.target for node in nodes if isinstance(node, ast.AugAssign)]
    return {node.id for node in (*read, *updated) if isinstance(node, ast.Name)}


def names_bound(trees: Iterable[ast.AST]) -> set[str]:
    """The names that the statements leave in their namespace."""
    names = set()
    for node in trees:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif not isinstance(node, ast.comprehension | ast.Lambda):
            names |= names_bound(ast.iter_child_nodes(node))
    return names - {"*"}


def is_import(action: Action) -> bool:
    if not isinstance(action, Statement) or action.expected:
        return False
    return all(isinstance(node, ast.Import | ast.ImportFrom) for node in action.tree.body)


def single_imports(trees: Iterable[ast.Module]) -> list[ast.stmt]:
    """The import statements, split so that each has one name."""
    imports: list[ast.stmt] = []
    for node in (node for tree in trees for node in tree.body):
        if isinstance(node, ast.Import):
            imports += [ast.Import([alias]) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            imports += [ast.ImportFrom(node.module, [alias], node.level) for alias in node.names]
    return imports


def statement_lines(statement: Statement, scope: Scope, known: set[str], keeps_last: bool) -> list[str]:
    """`known` names can stand in pytest.raises. `keeps_last` is set when the example reads `_`."""
    tree = _Binder(scope).visit(statement.tree)
    if statement.expected and not statement.raises:
        _echo(tree.body[:-1] if ends_in_value(tree) else tree.body, scope)
    lines = [ast.unparse(node) for node in tree.body]
    if statement.raises:
        return _raises(statement, lines, scope, known)
    if not ends_in_value(tree):
        printed = [_compare(f"{scope.fixture('shown')}()", statement, scope)] if statement.expected else []
        return lines + printed
    if keeps_last and statement.expected:
        return [*lines[:-1], f"_ = {lines[-1]}", _assertion(ast.Name("_"), statement, scope)]
    return [*lines[:-1], _assertion(tree.body[-1].value, statement, scope)]


def _echo(nodes: Iterable[ast.AST], scope: Scope) -> None:
    for node in nodes:
        if isinstance(node, ast.Expr) and ends_in_value(ast.Module([node], [])):
            node.value = ast.Call(ast.Name(scope.helper("echoed")), [node.value], [])
        elif not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            _echo(ast.iter_child_nodes(node), scope)


def _assertion(value: ast.expr, statement: Statement, scope: Scope) -> str:
    expected = statement.expected
    if expected in ("", "None", "True", "False"):
        return f"assert {ast.unparse(ast.Compare(value, [ast.Is()], [_parsed(expected or 'None')]))}"
    if not _is_loose(statement, scope) and (text := _string(expected)) is not None:
        # An object that is no string may still equal one, as a version or an enum does.
        return f"assert {ast.unparse(ast.Call(ast.Name('repr'), [value], []))} == repr({scope.text(text)})"
    # Only the repr tells 2 from 2.0, and a call may print as well as return.
    shown = ast.unparse(ast.Call(ast.Name(scope.fixture("shown")), [value], []))
    name = sole_variable(expected) or ""
    cells = scope.cells(name)
    if not _is_loose(statement, scope) and any(cell == "None" or _string(cell) is not None for cell in cells):
        return f"assert {shown} == {scope.value(name, partial(_as_shown, scope=scope)).code}"
    return _compare(shown, statement, scope)


def _as_shown(cell: str, scope: Scope) -> str:
    """The prompt shows nothing for None, and chooses a string's quotes itself."""
    text = _string(cell)
    return scope.text("" if cell == "None" else cell) if text is None else f"repr({scope.text(text)})"


def _string(expected: str) -> str | None:
    try:
        value = _literal(expected)
    except ValueError:
        return None
    return value if isinstance(value, str) and "\n" not in expected else None


def _is_loose(statement: Statement, scope: Scope) -> bool:
    cells = [cell for name in names_in(statement.expected) for cell in scope.cells(name)]
    has_wildcard = any("..." in text for text in (statement.expected, *cells))
    return has_wildcard or "NORMALIZE_WHITESPACE" in statement.options


def _compare(actual: str, statement: Statement, scope: Scope, expected: str | None = None) -> str:
    wanted = scope.text(statement.expected if expected is None else expected)
    if not _is_loose(statement, scope):
        return f"assert {actual} == {wanted}"
    options = ", doctest.NORMALIZE_WHITESPACE" if "NORMALIZE_WHITESPACE" in statement.options else ""
    return f"assert {scope.helper('reads_like')}({actual}, {wanted}{options})"


def _raises(statement: Statement, lines: list[str], scope: Scope, known: set[str]) -> list[str]:
    found = _EXCEPTION.fullmatch(statement.expected)
    written, message = (found[1], found[2] or "") if found else ("", "")
    name = written.rpartition(".")[2]
    builtin = getattr(builtins, written, None)
    is_known = name in known or (isinstance(builtin, type) and issubclass(builtin, BaseException))
    block = [f"with {scope.library('pytest')}.raises({name if is_known else 'Exception'}) as raised:"]
    block += [f"    {line}" for source in lines for line in source.split("\n")]
    is_so_named = f"assert raised.typename == {name!r}"
    if "IGNORE_EXCEPTION_DETAIL" in statement.options and name:
        return [*block, is_so_named]
    if name and name == written and builtin is None:
        # doctest would want the module's name too, which people rarely know.
        return [*block, is_so_named, _compare("str(raised.value)", statement, scope, message)]
    return [*block, _compare("raised.exconly()", statement, scope)]


def _literal(text: str) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(text)
    except (SyntaxError, TypeError, MemoryError, RecursionError) as error:
        raise ValueError(text) from error


def _cell_code(cell: str, scope: Scope) -> str:
    """A cell that is a Python literal keeps its type. Any other is text, never code."""
    try:
        value = _literal(cell)
    except ValueError:
        return scope.text(cell)
    if isinstance(value, str):
        return scope.text(value)
    return ast.unparse(_Binder(scope).visit(Statement(cell, 0).tree))


class _Binder(ast.NodeTransformer):
    """Puts each variable's expression where its marker stands."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if not (marker := MARKER.fullmatch(node.id)):
            return node
        return _parsed(self._scope.value(marked_name(marker[1]), partial(_cell_code, scope=self._scope)).code)

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        if not isinstance(node.value, str) or not MARKER.search(node.value):
            return node
        template = MARKER.sub(lambda found: f"{{{{{marked_name(found[1])}}}}}", node.value)
        return _parsed(self._scope.text(template))

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.expr:
        values: list[ast.expr] = []
        for part in map(self.visit, node.values):
            if isinstance(part, ast.JoinedStr):
                values += part.values
            else:
                is_piece = isinstance(part, ast.Constant | ast.FormattedValue)
                values.append(part if is_piece else ast.FormattedValue(part, -1))
        return ast.JoinedStr(values)

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.ImportFrom | None:
        if node.module != "__future__" and node.names[0].name != "*":
            return node
        # Python allows these only at the top of a module.
        self._scope.function.imports.add(ast.unparse(node))
        return None


def _parsed(code: str) -> ast.expr:
    return ast.parse(code, mode="eval").body
