"""Calls to the team's code, and to the document's own helpers, fit the real signatures."""

import ast
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache

from qagpt.documents.checks.rule import Basis, Rule
from qagpt.documents.code import Code
from qagpt.documents.context import Symbol
from qagpt.documents.findings import Finding
from qagpt.documents.imports import Sources, imports_of
from qagpt.documents.program import Unit
from qagpt.documents.signatures import mismatch, read_signature
from qagpt.documents.syntax import Function, dotted, last_name
from qagpt.documents.values import Value

MISMATCH = Rule("wrong-arguments", "error", "Call it as its signature says.")
NO_METHOD = Rule("unknown-method", "error", "Call one of the methods that the class has.")

_CLASSES = ("class", "page_object")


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


def check(code: Code, basis: Basis) -> Iterator[Finding]:
    is_ours = basis.holds_to_conventions(code)
    if not is_ours and not basis.context.codebase:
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
                yield MISMATCH.at(unit.file, call.lineno, message, sure=is_ours and basis.can_invent)


def _unknown_method(code: Code, unit: Unit, call: ast.Call, owner: Symbol, basis: Basis) -> Iterator[Finding]:
    method = last_name(call)
    # Any other class may have it from a library's base class, or be about to gain it with this ticket.
    is_page = owner.kind == "page_object" or (owner.path in code.files and owner.name.endswith("Page"))
    if is_page and not (owner.path in code.files and code.program.named(method, "")):
        sure = basis.holds_to_conventions(code) and not _extends_another(code, owner)
        yield NO_METHOD.at(unit.file, call.lineno, f"{owner.name} has no method {method}.", sure=sure)
    elif basis.in_pipeline and owner.path not in code.files and Value("text", method) not in basis.stated:
        yield NO_METHOD.at(unit.file, call.lineno, f"{owner.name} has no method {method}.", sure=False)


def _extends_another(code: Code, owner: Symbol) -> bool:
    statements = (node for module in code.modules if module.file == owner.path for node in module.tree.body)
    return any(
        isinstance(node, ast.ClassDef) and node.name == owner.name and node.bases for node in statements
    )


def _bindings(unit: Unit) -> Counter[str]:
    bindings = Counter(node.arg for node in unit.nodes if isinstance(node, ast.arg))
    bindings.update(
        node.id for node in unit.nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    )
    bindings.update(node.name for node in unit.nodes[1:] if isinstance(node, Function | ast.ClassDef))
    return bindings


def _expects_misuse(unit: Unit) -> bool:
    return any(dotted(each) in ("TypeError", "AttributeError") for call in unit.calls for each in call.args)
