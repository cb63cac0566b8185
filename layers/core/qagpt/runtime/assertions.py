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
_UNITTEST = {
    f"assert{name}": (template.count("{"), template)
    for names, template in {
        "True": "{}",
        "False": "not {}",
        "Equal AlmostEqual CountEqual DictEqual ListEqual SetEqual TupleEqual SequenceEqual": "{} == {}",
        "NotEqual": "{} != {}",
        "Is": "{} is {}",
        "IsNot": "{} is not {}",
        "IsNone": "{} is None",
        "IsNotNone": "{} is not None",
        "In": "{} in {}",
        "NotIn": "{} not in {}",
        "Greater": "{} > {}",
        "GreaterEqual": "{} >= {}",
        "Less": "{} < {}",
        "LessEqual": "{} <= {}",
        "IsInstance": "isinstance({}, {})",
        "Regex": "re.search({1}, {0})",
        "NotRegex": "not re.search({1}, {0})",
    }.items()
    for name in names.split()
}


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


def always_fails(node: ast.AST) -> bool:
    """`pytest.fail()`, `assert False` and the like: the condition is in the code around them."""
    if isinstance(node, ast.Assert):
        return isinstance(node.test, ast.Constant) and not node.test.value
    if isinstance(node, ast.Raise):
        return is_assertion(node) or (node.exc is not None and last_name(node.exc) == "TimeoutError")
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Call) and last_name(node.value) == "fail"


def condition_of(node: ast.AST) -> ast.expr | None:
    """What an `assert`, or one of unittest's methods, holds to be true."""
    if isinstance(node, ast.Assert):
        return node.test
    if not isinstance(node, ast.Call) or not isinstance(node.func, ast.Attribute):
        return None
    count, template = _UNITTEST.get(node.func.attr, (0, ""))
    if not template or len(node.args) < count or any(isinstance(each, ast.Starred) for each in node.args):
        return None
    source = template.format(*(f"({ast.unparse(each)})" for each in node.args[:count]))
    return ast.parse(source, mode="eval").body
