"""One Python file's definitions, read from its syntax tree."""

import ast
import re
import warnings
from collections.abc import Iterator
from copy import copy

from qagpt.documents.syntax import Function, fixture_name
from qagpt.knowledge.code.redaction import hide_secrets
from qagpt.knowledge.context import Definition, Import, Module, Role

SHOWN_LINES = 80
SHOWN_CHARACTERS = 400
TEST_FILE = re.compile(r"(^|/)(test_[^/]*|[^/]*_test|tests)\.py$")
SUPPORT_FILE = re.compile(r"(^|/)((tests?|testing|e2e|qa|page_?objects|\w+_tests|tests_\w+)/|conftest\.py$)")
BROWSER_PACKAGES = {"playwright", "selenium", "appium"}
PAGE_NAME = re.compile(r"(Page|PageObject|Screen|Component|Dialog|Modal)$")


def read_module(path: str, source: str | bytes) -> Module | None:
    """None when the source is not Python that this interpreter can parse."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
        hide_secrets(tree)
        return _module(path, list(_statements(tree.body)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _module(path: str, statements: list[ast.stmt]) -> Module:
    imports = [found for node in statements for found in _imports(node)]
    drives_browser = any(found.module.partition(".")[0] in BROWSER_PACKAGES for found in imports)
    supports_tests = bool(SUPPORT_FILE.search(path))
    definitions = {found.name: found for node in statements for found in _definitions(node)}
    for found in definitions.values():
        if found.kind == "class" and _is_page_object(found, drives_browser or supports_tests):
            found.kind = "page_object"
    supports_tests |= any(found.kind in ("fixture", "page_object") for found in definitions.values())
    role: Role = "test" if TEST_FILE.search(path) else "support" if supports_tests else "source"
    return Module(path=path, role=role, imports=imports, definitions=list(definitions.values()))


def _is_page_object(found: Definition, among_tests: bool) -> bool:
    takes_browser = bool(re.match(r"\(self, (page|driver|browser)\b", found.signature))
    named_so = bool(PAGE_NAME.search(found.name))
    extends_page = "BasePage" in found.bases
    return takes_browser + named_so + (among_tests or extends_page) >= 2


def _statements(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """A block's statements, with those under `if` and `try`. The usual branch comes last, so that it wins."""
    for node in body:
        if isinstance(node, ast.If):
            if "__main__" not in ast.unparse(node.test):
                yield from _statements(node.orelse + node.body)
        elif isinstance(node, ast.Try):
            yield from _statements([line for handler in node.handlers for line in handler.body] + node.body)
        else:
            yield node


def _imports(node: ast.stmt) -> list[Import]:
    if isinstance(node, ast.Import):
        return [Import(module=alias.name, bound_as=alias.asname or alias.name) for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        module = "." * node.level + (node.module or "")
        return [Import(module=module, name=one.name, bound_as=one.asname or one.name) for one in node.names]
    return []


def _definitions(node: ast.stmt) -> list[Definition]:
    if isinstance(node, Function):
        return [_function(node)]
    if isinstance(node, ast.ClassDef):
        return [_class(node)]
    if isinstance(node, ast.Assign | ast.AnnAssign):
        stored = (n for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store))
        return [Definition(name=name.id, kind="constant", stub=_assignment(node)) for name in stored]
    return []


def _assignment(node: ast.Assign | ast.AnnAssign) -> str:
    if len(text := ast.unparse(node)) <= SHOWN_CHARACTERS:
        return text
    short = copy(node)
    short.value = ast.Constant(...)
    return ast.unparse(short)


def _function(node: Function) -> Definition:
    fixture = fixture_name(node)
    is_short = (node.end_lineno or node.lineno) - node.lineno <= SHOWN_LINES
    return Definition(
        name=fixture or node.name,
        kind="fixture" if fixture else "function",
        signature=f"({ast.unparse(node.args)})"
        + (f" -> {ast.unparse(node.returns)}" if node.returns else ""),
        stub=_with_body(node, [*_summary(node), ast.Expr(ast.Constant(...))]),
        code=ast.unparse(node) if is_short else "",
    )


def _class(node: ast.ClassDef) -> Definition:
    statements = list(_statements(node.body))
    methods = {
        line.name: _function(line).model_copy(update={"kind": "method"})
        for line in statements
        if isinstance(line, Function) and not _is_setter(line)
    }
    attributes = [_assignment(line) for line in statements if isinstance(line, ast.Assign | ast.AnnAssign)]
    head = _with_body(node, _summary(node))
    return Definition(
        name=node.name,
        kind="class",
        signature=methods["__init__"].signature if "__init__" in methods else "",
        stub="\n    ".join([head, *attributes]) if attributes or methods else f"{head}\n    ...",
        bases=[ast.unparse(base).partition("[")[0] for base in node.bases],
        methods=list(methods.values()),
    )


def _is_setter(node: Function) -> bool:
    return any(isinstance(d, ast.Attribute) and d.attr in ("setter", "deleter") for d in node.decorator_list)


def _summary(node: Function | ast.ClassDef) -> list[ast.stmt]:
    first_paragraph = " ".join((ast.get_docstring(node) or "").partition("\n\n")[0].split())
    return [ast.Expr(ast.Constant(first_paragraph[:SHOWN_CHARACTERS]))] if first_paragraph else []


def _with_body(node: Function | ast.ClassDef, body: list[ast.stmt]) -> str:
    shell = copy(node)
    shell.body = body
    return ast.unparse(shell)
