"""Lines that were meant as assertions and check nothing. `qagpt check` and proof both report them."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass

from .assertions import MATCHER, RAISES, WATCHES, condition_of, last_name

_PREDICATE = re.compile(r"isinstance|(starts|ends)with|is_(visible|hidden|checked|enabled|disabled)")
_MOCK_ASSERTION = re.compile(r"assert_(not_|any_|has_)?(call|await)\w*")
_MOCK_TYPO = re.compile(r"called_once|called_with|called_once_with|not_called")
_SAYS_YES_OR_NO = re.compile(r"(is|has|can|was|should)_?\w+|ok|called|exists|\w+(ed|able)|success|valid")
_COMPLAINT = re.compile(r"(?i)fail|error|miss|empty|time|never|no[tn]?\b|bad|wrong|invalid|expected|oops")


@dataclass(frozen=True)
class Slip:
    line: int
    # Completes "This line".
    problem: str
    is_unasserted: bool = False


def slips_in(block: list[ast.stmt]) -> Iterator[Slip]:
    """Not where an expression may be there to raise or to warn, as in `try` or `with pytest.raises`."""
    for node in block:
        if isinstance(node, ast.Expr) and _is_verdict(node.value):
            yield Slip(node.lineno, "checks something, but nothing asserts the answer", is_unasserted=True)
        elif problem := _misstatement(node.value if isinstance(node, ast.Expr) else node):
            yield Slip(node.lineno, problem)
        elif not _may_provoke(node):
            for holder in [node, *getattr(node, "cases", [])]:
                yield from slips_in([*getattr(holder, "body", []), *getattr(holder, "orelse", [])])


def has_same_sides(node: ast.AST) -> bool:
    if not isinstance(node, ast.Compare) or len(node.ops) > 1:
        return False
    has_call = any(isinstance(part, ast.Call) and last_name(part) != "json" for part in ast.walk(node.left))
    is_reflexive = isinstance(node.ops[0], (ast.Eq, ast.Is, ast.LtE, ast.GtE))
    return is_reflexive and not has_call and ast.dump(node.left) == ast.dump(node.comparators[0])


def _may_provoke(node: ast.stmt) -> bool:
    if isinstance(node, (ast.FunctionDef, ast.ClassDef)) or getattr(node, "handlers", None):
        return True
    managers = [item.context_expr for item in getattr(node, "items", [])]
    return any(
        isinstance(each, ast.Name)
        or any(names.fullmatch(last_name(each)) for names in (RAISES, WATCHES))
        or last_name(each) in ("suppress", "catch_warnings")
        for each in managers
    )


def _is_verdict(node: ast.expr) -> bool:
    if isinstance(node, ast.Tuple):
        return any(map(_is_verdict, node.elts[:1]))
    if isinstance(node, ast.BoolOp):
        return all(map(_is_verdict, node.values))
    if isinstance(node, ast.Await):
        return _is_verdict(node.value)
    name = last_name(node)
    if isinstance(node, ast.Attribute):
        return bool(MATCHER.fullmatch(name) or _MOCK_ASSERTION.fullmatch(name))
    if isinstance(node, ast.Call):
        if isinstance(node.func, ast.Name) and name in ("all", "any") and node.args:
            return isinstance(getattr(node.args[0], "elt", None), ast.Compare)
        is_bare_expect = isinstance(node.func, ast.Name) and name == "expect" and "page" in ast.dump(node)
        return is_bare_expect or bool(_PREDICATE.fullmatch(name) or _MOCK_TYPO.fullmatch(name))
    return isinstance(node, ast.Compare) or (isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not))


def _misstatement(node: ast.AST) -> str:
    condition = condition_of(node)
    if condition is None:
        return ""
    # A name against itself tests `__eq__`, and `is` tests a cache.
    if isinstance(condition, ast.Compare) and has_same_sides(condition):
        is_field = isinstance(condition.left, (ast.Attribute, ast.Subscript, ast.Call))
        return "compares a value with itself" if is_field and isinstance(condition.ops[0], ast.Eq) else ""
    if isinstance(node, ast.Call):
        message = node.args[1] if last_name(node) == "assertTrue" and len(node.args) == 2 else None
    else:
        message = getattr(node, "msg", None)
    if message is not None and _is_a_value(condition) and _reads_as_expected(message):
        return "gives the expected value as its message, so the two are never compared"
    return ""


def _is_a_value(node: ast.expr) -> bool:
    is_plain = isinstance(node, (ast.Name, ast.Attribute, ast.Subscript, ast.Call))
    is_test = last_name(node) in ("all", "any", "match", "search") or _PREDICATE.fullmatch(last_name(node))
    return is_plain and not is_test and not _SAYS_YES_OR_NO.fullmatch(last_name(node))


def _reads_as_expected(message: ast.expr) -> bool:
    if isinstance(message, ast.Name):
        return message.id.lower().startswith(("expected", "want"))
    try:
        value = ast.literal_eval(message)
    except (ValueError, TypeError):
        return False
    if not isinstance(value, str):
        return True
    is_sentence = any(word.islower() for word in value.split()[1:])
    return bool(value) and not is_sentence and not _COMPLAINT.search(value)
