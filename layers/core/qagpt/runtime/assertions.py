"""What counts as an assertion: for the checks of documents, for the patch guard and for proof."""

from __future__ import annotations

import ast
import re

MATCHER = re.compile(r"(not_)?to_(be|have|contain|match)\w*")
# These also assert as context managers: that their block raises, or that it warns or logs.
RAISES = re.compile(r"raises\w*|RaisesGroup|assertRaises\w*")
WATCHES = re.compile(r"warns|deprecated_call|_*assert\w*")
_ASSERTS = re.compile(
    rf"{MATCHER.pattern}|{RAISES.pattern}|{WATCHES.pattern}|expect_\w+|fail|\w*match_lines?\w*"
)
_GUARDS = re.compile(r"_*(check_|verify|validate|ensure|should)\w*|raise_for_status|wait_for_(url|function)")


def last_name(node: ast.AST) -> str:
    """`c`, of `a.b.c`, `a.b.c()` or `await a.b.c()`."""
    if isinstance(node, (ast.Call, ast.Await)):
        return last_name(node.func if isinstance(node, ast.Call) else node.value)
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""


def is_assertion(node: ast.AST) -> bool:
    """Whether it states what the test expects."""
    if isinstance(node, ast.Raise):
        return node.exc is not None and last_name(node.exc) == "AssertionError"
    is_call = isinstance(node, ast.Call)
    return isinstance(node, ast.Assert) or (is_call and bool(_ASSERTS.fullmatch(last_name(node))))


def may_assert(node: ast.AST) -> bool:
    """Also a call that stops a test when something is wrong. A patch must keep it, but it proves nothing."""
    return is_assertion(node) or (isinstance(node, ast.Call) and bool(_GUARDS.fullmatch(last_name(node))))
