"""The modules, fixtures and functions that the code names exist."""

import ast
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache

from qagpt.documents.checks.rule import Basis, Findings, Rule, listed
from qagpt.documents.code import Code
from qagpt.documents.context import Symbol
from qagpt.documents.imports import Import, Sources, imports_of
from qagpt.documents.program import Unit
from qagpt.documents.syntax import (
    Function,
    dotted,
    keyword,
    last_name,
    mismatch,
    read_signature,
    required_parameters,
    text_of,
)
from qagpt.documents.values import Value
from qagpt.runtime.adapters.playwright_verbs import FIXTURES

UNKNOWN_IMPORT = Rule("unknown-import", "error", "Import it from the module that defines it.")
NOT_STANDALONE = Rule(
    "not-standalone", "error", "The tests must run where QA-GPT is not installed: remove it."
)
UNKNOWN_FIXTURE = Rule("unknown-fixture", "error", "Define it, or ask for one that exists.")
MISMATCH = Rule("wrong-arguments", "error", "Call it as its signature says.")
NO_METHOD = Rule("unknown-method", "error", "Call one of the methods that the class has.")

# Those of pytest, pytest-base-url and pytest-playwright.
_PROVIDED = re.compile(
    r"self|cls|request|pytestconfig|cache|cap(sys|fd)(binary)?|capteesys|caplog|monkeypatch|recwarn|subtests"
    rf"|tmp(_path|dir)(_factory)?|record_\w+|doctest_namespace|base_url|{FIXTURES}"
)

_CLASSES = ("class", "page_object")


def check_imports(code: Code, basis: Basis) -> Findings:
    """What the code imports exists, and none of it is QA-GPT."""
    if not basis.is_ours and not basis.context.codebase:
        return
    sources = Sources(code, basis.context.codebase)
    for each in imports_of(code):
        package = each.module.partition(".")[0]
        if package == "qagpt" and not sources.find(package, each.file):
            yield NOT_STANDALONE.at(each.file, each.line, "This imports qagpt.")
        elif package not in sys.stdlib_module_names:
            yield from _unknown_import(each, sources, basis)


def _unknown_import(imported: Import, sources: Sources, basis: Basis) -> Findings:
    module, name, place = imported.module, imported.name, (imported.file, imported.line)
    source = sources.find(module, imported.file)
    if name and sources.find(f"{module}.{name}", imported.file):
        return
    homes = sources.homes.get(name, [])
    elsewhere = f" {name} is in {homes[0].path}." if homes else ""
    # Tests may be written before the code that the ticket asks for.
    is_awaited = Value("text", name or module) in basis.stated and not homes
    if source is None:
        package = module.partition(".")[0]
        is_local = package == "tests" or sources.find(package, imported.file)
        if "." in module and is_local and basis.in_pipeline:
            yield UNKNOWN_IMPORT.at(*place, f"There is no module {module}.{elsewhere}", sure=not is_awaited)
    elif name not in ("", "*") and source.symbols and not source.symbols.keys() & {name, "*", "__getattr__"}:
        # The map leaves out what a module merely imports, and that can be imported from it too.
        sure = source.is_new or (basis.in_pipeline and not homes and not is_awaited)
        yield UNKNOWN_IMPORT.at(*place, f"{source.path} defines no {name}.{elsewhere}", sure=sure)


def check_fixtures(code: Code, basis: Basis) -> Findings:
    """Every fixture that the code asks for is defined somewhere."""
    if not basis.plan:
        return
    codebase = basis.context.codebase
    known = {unit.fixture for unit in code.program.units} | {each.alias for each in imports_of(code)}
    known |= {each.name for each in (codebase.symbols if codebase else ()) if each.kind == "fixture"}
    askers = [(test.file, test.function, test.owner) for test in code.tests]
    fixtures = (each for each in code.program.units if each.fixture)
    askers += [(each.file, each.node, None) for each in fixtures if isinstance(each.node, Function)]
    # A test's parameters reach the fixtures that it uses, too.
    rows = {
        name for test in code.tests for each in test.function.decorator_list for name in _parametrized(each)
    }
    for file, function, owner in askers:
        decorators = [*function.decorator_list, *(owner.decorator_list if owner else ())]
        if any(last_name(each) not in ("parametrize", "fixture", "usefixtures") for each in decorators):
            # Another decorator, such as mock.patch, may fill a parameter.
            continue
        given = {name for each in decorators for name in _parametrized(each)}
        given |= set() if function.name.startswith("test") else rows
        asked = [name for name in required_parameters(function.args) if name not in given]
        if unknown := [name for name in asked if name not in known and not _PROVIDED.fullmatch(name)]:
            # A repository's plugins bring fixtures that its source doesn't show.
            message = f"There is no fixture {listed(unknown)}."
            yield UNKNOWN_FIXTURE.at(file, function.lineno, message, sure=not codebase)


def _parametrized(decorator: ast.expr) -> list[str]:
    if not isinstance(decorator, ast.Call) or last_name(decorator) != "parametrize":
        return []
    names = decorator.args[0] if decorator.args else keyword(decorator, "argnames")
    return re.findall(r"\w+", " ".join(map(text_of, ast.walk(names)))) if names else []


class _Names:
    """What names mean in each file, and which class a local name or a fixture is an instance of."""

    def __init__(self, code: Code, basis: Basis) -> None:
        self.sources = Sources(code, basis.context.codebase)
        self._scopes: dict[str, dict[str, Symbol]] = defaultdict(dict)
        for module in code.modules:
            self._scopes[module.file] |= self.sources.by_path[module.file].symbols
        for each in imports_of(code):
            if (source := self.sources.find(each.module, each.file)) and each.name in source.symbols:
                self._scopes[each.file][each.alias] = source.symbols[each.name]
        self._fixtures = dict(self._team_fixtures())
        for unit in (each for each in code.program.units if each.fixture):
            self._fixtures[unit.fixture] = self._given_by(unit)

    def callees(self, unit: Unit) -> Iterator[tuple[ast.Call, Symbol, str]]:
        """Each call with the function or class that it is on, and the method's name if it has one."""
        bindings = _bindings(unit)
        instances = self._instances(unit, bindings)
        for call in unit.calls:
            match call.func:
                case ast.Name(id=name) if not bindings[name] and name in self._scopes[unit.file]:
                    yield call, self._scopes[unit.file][name], ""
                case ast.Attribute(value=value, attr=method):
                    if owner := self._class_of(value, unit, instances):
                        yield call, owner, method

    def _instances(self, unit: Unit, bindings: Counter[str]) -> dict[str, Symbol | None]:
        instances = {name: self._fixtures.get(name) for name in unit.parameters}
        for node in unit.nodes:
            match node:
                case ast.Assign(targets=[ast.Name(id=name)], value=value):
                    instances[name] = self._class_of(value, unit, {})
        return {name: each for name, each in instances.items() if bindings[name] == 1}

    def _class_of(self, value: ast.expr, unit: Unit, instances: dict[str, Symbol | None]) -> Symbol | None:
        match value:
            case ast.Name(id=name):
                return instances.get(name)
            case ast.Call(func=ast.Name(id=name)):
                symbol = self._scopes[unit.file].get(name)
                return symbol if symbol and symbol.kind in _CLASSES else None
        return None

    def _given_by(self, fixture: Unit) -> Symbol | None:
        given = [
            node.value for node in fixture.nodes if isinstance(node, ast.Return | ast.Yield) and node.value
        ]
        instances = self._instances(fixture, _bindings(fixture))
        return self._class_of(given[0], fixture, instances) if len(given) == 1 else None

    def _team_fixtures(self) -> Iterator[tuple[str, Symbol | None]]:
        for source in self.sources.by_path.values():
            for fixture in (each for each in source.symbols.values() if each.kind == "fixture"):
                returned = fixture.signature.partition(") -> ")[2]
                homes = self.sources.homes.get(returned, [])
                if len(homes) == 1 and homes[0].symbols[returned].kind in _CLASSES:
                    yield fixture.name, homes[0].symbols[returned]


def check_signatures(code: Code, basis: Basis) -> Findings:
    """Calls to the team's code, and to the document's own helpers, fit the real signatures."""
    if not basis.is_ours and not basis.context.codebase:
        return
    names, parameters_of = _Names(code, basis), cache(read_signature)
    for unit in (each for each in code.program.units if not _expects_misuse(each)):
        for call, symbol, method in names.callees(unit):
            members = names.sources.by_path[symbol.path].symbols
            callee = members.get(f"{symbol.name}.{method}") if method else symbol
            if callee is None:
                yield from _unknown_method(code, unit, call, symbol, basis)
                continue
            parameters = parameters_of(callee.signature) if callee.kind != "fixture" else None
            if parameters and (problem := mismatch(call, parameters)):
                message = f"{callee.name}{callee.signature} {problem}."
                yield MISMATCH.at(unit.file, call.lineno, message, sure=basis.is_ours and basis.can_invent)


def _unknown_method(code: Code, unit: Unit, call: ast.Call, owner: Symbol, basis: Basis) -> Findings:
    method = last_name(call)
    # Any other class may have it from a library's base class, or be about to gain it with this ticket.
    is_page = owner.kind == "page_object" or (owner.path in code.files and owner.name.endswith("Page"))
    if is_page and not (owner.path in code.files and code.program.named(method, "")):
        sure = basis.is_ours and not _extends_another(code, owner)
        yield NO_METHOD.at(unit.file, call.lineno, f"{owner.name} has no method {method}.", sure=sure)
    elif basis.in_pipeline and owner.path not in code.files and Value("text", method) not in basis.stated:
        yield NO_METHOD.at(unit.file, call.lineno, f"{owner.name} has no method {method}.", sure=False)


def _extends_another(code: Code, owner: Symbol) -> bool:
    statements = (node for module in code.modules if module.file == owner.path for node in module.tree.body)
    return any(
        isinstance(node, ast.ClassDef) and node.name == owner.name and node.bases for node in statements
    )


def _bindings(unit: Unit) -> Counter[str]:
    bindings = Counter(node.arg for node in unit.every(ast.arg))
    bindings.update(node.id for node in unit.every(ast.Name) if isinstance(node.ctx, ast.Store))
    bindings.update(node.name for node in unit.nodes[1:] if isinstance(node, Function | ast.ClassDef))
    return bindings


def _expects_misuse(unit: Unit) -> bool:
    return any(dotted(each) in ("TypeError", "AttributeError") for call in unit.calls for each in call.args)
