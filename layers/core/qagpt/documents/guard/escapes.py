"""Ways for a test to end green with its assertions intact, but not run or not heeded."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from qagpt.documents.guard.definitions import functions_of
from qagpt.documents.syntax import Function, last_name, nodes_in

SKIPS = {
    *("skip", "skipif", "skipIf", "skipUnless", "skipTest", "SkipTest", "importorskip", "skip_browser"),
    *("only_browser", "xfail", "expectedFailure", "flaky"),
    *("__test__", "collect_ignore", "collect_ignore_glob"),
    *("exit", "_exit", "pytest_plugins"),
}
FAKES = {"route", "route_from_har", "set_content", "MockTransport"}
RUNS_CODE = {"exec", "eval", "globals"}
# Where each name that makes an assertion must come from.
CHECKERS = {
    "expect": "playwright",
    "pytest": "pytest",
    "raises": "pytest",
    "approx": "pytest",
    "AssertionError": "",
}
HARMLESS_MARKS = {"parametrize", "usefixtures"}


@dataclass(frozen=True)
class Escape:
    rule: str
    description: str
    line: int
    # Tells one that was approved from one that a patch added.
    identity: tuple[str, str]


def escapes(module: ast.Module) -> Iterator[Escape]:
    functions = functions_of(module.body)
    owners = {node: name for name, function in functions.items() for node in ast.walk(function)}
    tests = {name: one for name, one in functions.items() if one.name.startswith("test")}
    found = [
        (node, escape) for node in ast.walk(module) if (escape := _anywhere(node) or _rebinding(node, tests))
    ]
    found += [escape for test in tests.values() for escape in _in_test(test)]
    found += [
        (function, ("skip", f"adds {name}, so that pytest passes over its class"))
        for name, function in functions.items()
        if name.startswith("Test") and function.name == "__init__"
    ]
    for node, (rule, description) in found:
        # A handler may be re-indented or guard a repaired line. Anything else must stay as it was.
        text = description if rule == "swallowed" else ast.unparse(node)
        yield Escape(rule, description, getattr(node, "lineno", 1), (owners.get(node, ""), text))


def _anywhere(node: ast.AST) -> tuple[str, str] | None:
    name = node.name if isinstance(node, ast.alias) else last_name(node)
    if isinstance(node, ast.Call):
        if name == "getattr" and {"pytest", "mark"} & set(map(last_name, node.args)):
            return "skip", "looks up a part of pytest by name"
        if name in FAKES | RUNS_CODE:
            return "faked", f"adds `{name}`, which can stand in for the application"
        if name == "suppress":
            return "swallowed", f"ignores errors with `{ast.unparse(node)}`"
        return ("skip", f"adds or changes `{name}`") if name in ("skipif", "skipIf", "skipUnless") else None
    if name in SKIPS:
        return "skip", f"adds `{name}`"
    if isinstance(node, ast.ExceptHandler) and _swallows(node):
        return "swallowed", f"catches {ast.unparse(node.type) if node.type else 'everything'} and goes on"
    if isinstance(node, ast.Try) and any(isinstance(one, ast.Return) for one in node.finalbody):
        return "swallowed", "returns from `finally`, which drops a failure"
    if isinstance(node, Function) and (node.name.startswith("pytest_") or node.name == "__exit__"):
        return "hook", f"adds or changes `{node.name}`, which can change a test's outcome"
    return None


def _swallows(handler: ast.ExceptHandler) -> bool:
    is_import_fallback = all(isinstance(node, ast.Import | ast.ImportFrom) for node in handler.body)
    return not is_import_fallback and not isinstance(handler.body[-1], ast.Raise)


def _rebinding(node: ast.AST, tests: dict[str, Function]) -> tuple[str, str] | None:
    names: list[str] = []
    if isinstance(node, ast.Name | ast.Attribute) and not isinstance(node.ctx, ast.Load):
        name = last_name(node)
        is_test = any(name in qualified.split(".") for qualified in tests)
        is_checker = name in CHECKERS or name.startswith(("to_be_", "to_have_", "assert"))
        names = [name] if is_test or is_checker else []
    elif isinstance(node, Function | ast.ClassDef) and node.name in CHECKERS:
        names = [node.name]
    elif isinstance(node, ast.Import | ast.ImportFrom):
        for alias in node.names:
            bound, origin = alias.asname or alias.name, getattr(node, "module", alias.name) or ""
            if bound in CHECKERS and (alias.name != bound or origin.split(".")[0] != CHECKERS[bound]):
                names.append(bound)
    return ("rebound", f"replaces `{names[0]}`") if names else None


def _in_test(test: Function) -> Iterator[tuple[ast.AST, tuple[str, str]]]:
    for mark in test.decorator_list:
        if last_name(mark) not in HARMLESS_MARKS | SKIPS:
            yield mark, ("wrapped", f"wraps {test.name} in `{ast.unparse(mark)}`")
        elif isinstance(mark, ast.Call) and any(ast.unparse(table) in ("[]", "()") for table in mark.args):
            yield mark, ("skip", f"gives {test.name} no data rows")
    if isinstance(test, ast.AsyncFunctionDef):
        yield ast.Name(test.name), ("skip", f"makes {test.name} a coroutine")
    nested = (one for one in ast.walk(test) if isinstance(one, Function) and one is not test)
    inner = set(nodes_in(nested))
    for node in ast.walk(test):
        if isinstance(node, ast.Return | ast.Yield) and node not in inner:
            yield node, ("early-exit", f"lets {test.name} end early")
