"""Compiles a function again with one change, and gives it that code for a while. No file is touched.

Each change goes through the hook, which says whether the mutant is live and notes that it struck.
"""

from __future__ import annotations

import ast
import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from inspect import CO_NESTED
from types import CodeType, FunctionType
from typing import Any, Union

from .statements import module_of, parse_file

HOOK = "__qagpt_mutant__"
ASSIGNMENTS = (ast.Assign, ast.AugAssign, ast.AnnAssign)

Function = Union[ast.FunctionDef, ast.AsyncFunctionDef]
Mutation = Callable[[Function], None]
# By the id of the code that is replaced: that code, and its replacement.
Swaps = dict[int, tuple[CodeType, CodeType]]


def function_of(code: CodeType, module: ast.Module | None = None) -> Function | None:
    for node in ast.walk(module or module_of(code.co_filename)):
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)) and node.name == code.co_name:
            first_line = min(part.lineno for part in [node, *node.decorator_list])
            if first_line == code.co_firstlineno:
                return node
    return None


def own_nodes(parent: ast.AST) -> Iterator[ast.AST]:
    """Those of the function itself, without the functions and classes that it defines."""
    for node in ast.iter_child_nodes(parent):
        if not isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)):
            yield node
            yield from own_nodes(node)


def mutated(code: CodeType, mutation: Mutation) -> CodeType | None:
    module = parse_file(code.co_filename)
    function = function_of(code, module)
    if function is None:
        return None
    mutation(function)
    pending = [compile(ast.fix_missing_locations(module), code.co_filename, "exec", dont_inherit=True)]
    for found in pending:
        if (found.co_name, found.co_firstlineno) == (code.co_name, code.co_firstlineno):
            return found if found.co_freevars == code.co_freevars else None
        pending += [constant for constant in found.co_consts if isinstance(constant, CodeType)]
    return None


def alter_results(function: Function) -> None:
    yields = [node for node in own_nodes(function) if isinstance(node, (ast.Yield, ast.YieldFrom))]
    if not yields:
        function.body.append(ast.Return(None))
    results: list[Any] = yields or [node for node in own_nodes(function) if isinstance(node, ast.Return)]
    for node in results:
        if isinstance(node, ast.YieldFrom):
            node.value = ast.Call(ast.Name("map", ast.Load()), [_hook("alter").func, node.value], [])
        else:
            node.value = _hook("alter", node.value or ast.Constant(None))


def alter_assignments(lines: set[int], function: Function) -> None:
    for node in own_nodes(function):
        if isinstance(node, ASSIGNMENTS) and node.lineno in lines and node.value:
            node.value = _hook("alter", node.value)


def negate_condition(line: int, function: Function) -> None:
    for node in own_nodes(function):
        if isinstance(node, (ast.If, ast.IfExp)) and node.lineno == line:
            node.test = _hook("negate", node.test)
            return


def alter_arguments(function: Function) -> None:
    for name in [each.arg for each in (*function.args.args, *function.args.kwonlyargs)]:
        altered = _hook("alter", ast.Name(name, ast.Load()))
        function.body.insert(0, ast.Assign([ast.Name(name, ast.Store())], altered))


def yield_more(function: Function) -> None:
    function.body.insert(0, ast.If(_hook("strikes"), [ast.Expr(ast.Yield(ast.Constant("altered")))], []))


def skip_body(function: Function) -> None:
    function.body.insert(0, ast.If(_hook("strikes"), [ast.Return(None)], []))


def swallow_errors(function: Function) -> None:
    unless_live = ast.If(ast.UnaryOp(ast.Not(), _hook("strikes")), [ast.Raise(None, None)], [])
    handler = ast.ExceptHandler(ast.Name("BaseException", ast.Load()), None, [unless_live])
    function.body = [ast.Try(function.body, [handler], [], [])]


def _hook(method: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Attribute(ast.Name(HOOK, ast.Load()), method, ast.Load()), list(arguments), [])


@contextmanager
def swapped(old: CodeType, new: CodeType) -> Iterator[None]:
    swaps: Swaps = {id(old): (old, new)}
    # An inner function, such as a decorator's wrapper, may yet be made from the code around it.
    for function in gc.get_objects() if old.co_flags & CO_NESTED else ():
        if type(function) is FunctionType and function.__code__.co_filename == old.co_filename:
            _rebuilt(function.__code__, swaps)
    _apply(swaps)
    try:
        yield
    finally:
        _apply({id(new): (new, old) for old, new in swaps.values()})


def _rebuilt(code: CodeType, swaps: Swaps) -> CodeType:
    if id(code) not in swaps:
        constants = [_rebuilt(each, swaps) if isinstance(each, CodeType) else each for each in code.co_consts]
        if all(now is before for now, before in zip(constants, code.co_consts)):
            return code
        swaps[id(code)] = code, code.replace(co_consts=tuple(constants))
    return swaps[id(code)][1]


def _apply(swaps: Swaps) -> None:
    for holder in gc.get_referrers(*(old for old, _ in swaps.values())):
        if type(holder) is FunctionType and id(holder.__code__) in swaps:
            holder.__code__ = swaps[id(holder.__code__)][1]
