"""Where the names in an assertion get their values."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator

from qagpt.documents.syntax import Function, last_name, nodes_in

Bindings = dict[str, list[ast.AST]]

VALUE_BUILDERS = {
    *("dict", "list", "set", "tuple", "frozenset", "str", "int", "float", "bool", "range", "sorted"),
    *("Decimal", "approx", "compile", "loads", "dedent", "date", "datetime", "param", "SimpleNamespace"),
}
JUDGEMENTS = (ast.Compare, ast.BoolOp, ast.UnaryOp, ast.IfExp, ast.BinOp)
LITERALS = (ast.Constant, ast.JoinedStr, ast.Dict, ast.List, ast.Set, ast.Tuple)


def functions_of(body: Iterable[ast.stmt], prefix: str = "") -> dict[str, Function]:
    """By qualified name. As in Python, the last definition of a name wins."""
    found: dict[str, Function] = {}
    for node in body:
        if isinstance(node, Function):
            found[prefix + node.name] = node
        elif isinstance(node, ast.ClassDef):
            found |= functions_of(node.body, f"{prefix}{node.name}.")
    return found


class Definitions:
    """Names are followed across files by their spelling alone, which errs towards finding a change."""

    def __init__(self, modules: Iterable[ast.Module]) -> None:
        self._shared: Bindings = defaultdict(list)
        self._local: dict[Function, Bindings] = {}
        for module in modules:
            self._add_scope(module.body)

    def reached_from(self, start: ast.AST, function: Function, *, values_only: bool) -> list[ast.AST]:
        """The expressions behind the names in `start`; with `values_only`, not those that do something."""
        local = self._local[function]
        reached: list[ast.AST] = []
        seen: set[str] = set()
        waiting = [start]
        while waiting:
            for node in ast.walk(waiting.pop()):
                name = last_name(node) if isinstance(node, ast.Name | ast.Attribute) else ""
                if name and name not in seen:
                    seen.add(name)
                    values = (isinstance(node, ast.Name) and local.get(name)) or self._shared.get(name, [])
                    found = [value for value in values if not values_only or _is_value(value)]
                    reached += found
                    waiting += found
        return reached

    def _add_scope(self, body: list[ast.stmt]) -> None:
        for node in body:
            if isinstance(node, ast.ClassDef):
                self._add_scope(node.body)
            elif isinstance(node, Function):
                self._add_function(node)
            else:
                for name, values in _bindings([node]).items():
                    self._shared[name] += values

    def _add_function(self, function: Function) -> None:
        local = self._local[function] = _bindings(function.body)
        for node in ast.walk(function):
            if isinstance(node, ast.Return | ast.Yield) and node.value:
                returned = local.get(node.value.id) if isinstance(node.value, ast.Name) else None
                self._shared[function.name] += returned or [node.value]
            elif isinstance(node, ast.Global):
                for name in node.names:
                    self._shared[name] += local.get(name, [])
            for target, value in _assignments(node):
                if isinstance(target, ast.Attribute):
                    self._shared[target.attr].append(value)


def _bindings(body: list[ast.stmt]) -> Bindings:
    bindings: Bindings = defaultdict(list)
    for node in nodes_in(body):
        for target, value in _assignments(node):
            if isinstance(target, ast.Name):
                bindings[target.id].append(value)
            else:
                bindings[_root(target)].append(node)
        is_method_call = isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)
        if is_method_call and any(isinstance(value, LITERALS[2:]) for value in bindings.get(_root(node), [])):
            bindings[_root(node)].append(node)
    return {name: values for name, values in bindings.items() if name != "self"}


def _assignments(node: ast.AST) -> Iterator[tuple[ast.expr, ast.AST]]:
    if isinstance(node, ast.Assign):
        pairs: list[tuple[ast.expr, ast.AST]] = [(target, node.value) for target in node.targets]
    elif isinstance(node, ast.AnnAssign | ast.NamedExpr | ast.AugAssign) and node.value:
        pairs = [(node.target, node.value)]
    elif isinstance(node, ast.For):
        pairs = [(node.target, node.iter)]
    elif isinstance(node, ast.Delete):
        pairs = [(target, node) for target in node.targets]
    else:
        pairs = []
    for target, value in pairs:
        for each in target.elts if isinstance(target, ast.Tuple | ast.List) else [target]:
            yield each, value


def _root(node: ast.AST) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call | ast.Expr | ast.Starred):
        node = node.func if isinstance(node, ast.Call) else node.value
    return last_name(node)


def _is_value(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        return last_name(node) in VALUE_BUILDERS | {"all", "any"}
    if isinstance(node, ast.Subscript):
        return _is_value(node.value)
    return isinstance(node, (*LITERALS, *JUDGEMENTS, ast.Name, ast.stmt))
