"""A function's assertions, in a form that stays the same when only a locator or the set-up changes."""

import ast
import re
from collections.abc import Iterable, Iterator
from copy import deepcopy
from dataclasses import dataclass

from qagpt.documents.guard.definitions import Definitions
from qagpt.documents.syntax import Function, nodes_in
from qagpt.runtime.assertions import MATCHER, last_name, may_assert
from qagpt.runtime.healing.expectations import CONTROL_MATCHERS, states_in, words_in

BY_SELECTOR = {"locator", "frame_locator", "get_by_test_id", "query_selector", "query_selector_all"}
STATE_READERS = {"input_value", "is_checked", "is_disabled", "is_editable", "is_enabled"}
WHOLE_PAGE = {"body", "html", "*", ":root", "//body", "//*"}
NEGATIONS = (ast.Not, ast.NotEq, ast.NotIn, ast.IsNot, ast.Lt, ast.LtE)
EXITS = (ast.Return, ast.Break, ast.Continue)


@dataclass(frozen=True)
class Assertion:
    line: int
    source: str
    form: str
    # What the names in it stand for.
    values: tuple[str, ...]
    # The text and states that its locator asks for, and whatever lets the locator match more.
    words: frozenset[str]
    slack: frozenset[str]
    # The branches, loops and handlers around it, and the exits before it.
    conditions: tuple[str, ...]


def helpers_that_assert(functions: Iterable[Function]) -> dict[str, bool]:
    """By name, with whether the helper's arguments take part in its assertions."""
    waiting, helpers = list(functions), dict[str, bool]()
    while found := {one: nodes for one in waiting if (nodes := list(_walk(one.body, helpers)))}:
        for function, nodes in found.items():
            used = {last_name(part) for node, _ in nodes for part in ast.walk(node)}
            helpers[function.name] = bool(used & {arg.arg for arg in function.args.args} - {"self", "page"})
            waiting.remove(function)
    return helpers


class Reader:
    def __init__(self, function: Function, definitions: Definitions, helpers: dict[str, bool]) -> None:
        self._function, self._definitions, self._helpers = function, definitions, helpers
        self._exits = [node for node in ast.walk(function) if isinstance(node, EXITS)]

    def assertions(self) -> list[Assertion]:
        return [self._read(node, around) for node, around in _walk(self._function.body, self._helpers)]

    def values_of(self, node: ast.AST) -> tuple[str, ...]:
        return tuple(ast.unparse(_without_selectors(value)) for value in self._reached(node, True))

    def _read(self, node: ast.stmt | ast.expr, around: tuple[ast.AST, ...]) -> Assertion:
        checked, subject = self._split(node)
        if _is_negative(checked) and not self._is_also_used(subject):
            frozen = [ast.unparse(call) for part in self._with_origins(subject) for call in _locators(part)]
            form, values = ast.unparse(checked), (*frozen, *self.values_of(subject))
        else:
            checked = _without_selectors(checked)
            form, values = ast.unparse(checked), ()
        words, slack = self._asked_for(subject)
        return Assertion(
            line=node.lineno,
            source=ast.unparse(node),
            form=form,
            values=(*values, *self.values_of(checked), *self._constructed(checked)),
            words=frozenset() if _checks_a_control(node) else words,
            slack=slack,
            conditions=(
                *(text for part in around for text in (ast.unparse(part), *self.values_of(part))),
                *(type(part).__name__ for part in self._exits if part.lineno < node.lineno),
            ),
        )

    def _split(self, node: ast.stmt | ast.expr) -> tuple[ast.AST, ast.AST]:
        """What is checked, and the part that holds its locator."""
        if isinstance(node, ast.Assert):
            return node.test, node.test
        match node:
            case ast.Call(func=ast.Attribute(value=subject, attr=name)) if MATCHER.match(name):
                matcher = ast.Name(f"{last_name(subject)}.{name}")
                return ast.Call(matcher, node.args, _but_timeout(node)), subject
        if not may_assert(node) and self._helpers.get(last_name(node)) is False:
            return ast.Name(last_name(node)), ast.Pass()
        return node, ast.Pass()

    def _is_also_used(self, subject: ast.AST) -> bool:
        """A locator that the test clicks can't be pointed at nothing."""
        if not isinstance(subject, ast.Call) or last_name(subject) != "expect" or not subject.args:
            return False
        return f"{ast.unparse(subject.args[0])}.click(" in ast.unparse(self._function)

    def _constructed(self, checked: ast.AST) -> list[str]:
        """An expected value that a call builds, as in `expected = Money(5)`."""
        if isinstance(checked, ast.Compare):
            expected = checked.comparators
        else:
            expected = checked.args[-1:] if isinstance(checked, ast.Call) else []
        origins = [
            origin for side in expected if isinstance(side, ast.Name) for origin in self._reached(side)
        ]
        calls = [origin for origin in origins[:1] if isinstance(origin, ast.Call)]
        return [ast.unparse(call) for call in calls if isinstance(call.func, ast.Name)]

    def _asked_for(self, subject: ast.AST) -> tuple[frozenset[str], frozenset[str]]:
        words, slack = set[str](), set[str]()
        for call in (call for part in self._with_origins(subject) for call in _locators(part)):
            arguments = [*call.args, *(keyword.value for keyword in _but_timeout(call))]
            if last_name(call) in BY_SELECTOR and call.args:
                selectors = self._constants(arguments.pop(0))
                words.update(*map(words_in, selectors), *map(states_in, selectors))
                slack.update(selector for selector in selectors if selector in WHOLE_PAGE or "," in selector)
            for argument in arguments:
                words.update(self._constants(argument) or [last_name(argument)])
            slack.update({last_name(call)} & {"or_"})
        return frozenset(words - {"page", ""}), frozenset(slack)

    def _constants(self, node: ast.AST) -> list[str]:
        parts = nodes_in([node, *self._reached(node, True)])
        return [str(part.value) for part in parts if isinstance(part, ast.Constant)]

    def _with_origins(self, node: ast.AST) -> list[ast.AST]:
        return [node, *(origin for origin in self._reached(node) if isinstance(origin, ast.expr))]

    def _reached(self, node: ast.AST, values_only: bool = False) -> list[ast.AST]:
        return self._definitions.reached_from(node, self._function, values_only=values_only)


def _walk(
    nodes: Iterable[ast.AST], helpers: dict[str, bool], around: tuple[ast.AST, ...] = ()
) -> Iterator[tuple[ast.stmt | ast.expr, tuple[ast.AST, ...]]]:
    """Each assertion in order, with what decides whether it runs and whether its failure counts."""
    for node in nodes:
        if isinstance(node, ast.Assert | ast.Raise | ast.Call) and (
            may_assert(node) or last_name(node) in helpers
        ):
            yield node, around
        else:
            for field, value in ast.iter_fields(node):
                children = value if isinstance(value, list) else [value]
                inside = (*around, *_conditions(node, field))
                yield from _walk([one for one in children if isinstance(one, ast.AST)], helpers, inside)


def _conditions(node: ast.AST, field: str) -> list[ast.AST]:
    branch = ast.Constant(f"{type(node).__name__}.{field}")
    if isinstance(node, ast.If | ast.While | ast.IfExp):
        return [] if field == "test" else [branch, _without_selectors(node.test)]
    if isinstance(node, ast.For | ast.AsyncFor):
        return [branch, _without_selectors(node.iter)]
    if isinstance(node, ast.With) and field == "body":
        managers = [item.context_expr for item in node.items]
        return [manager for manager in managers if last_name(manager) in ("raises", "suppress")]
    if isinstance(node, ast.Try | ast.TryStar):
        return [branch] if node.handlers and field != "finalbody" else []
    postponed = Function | ast.Lambda | ast.BoolOp | ast.match_case | ast.GeneratorExp | ast.ListComp
    return [branch] if isinstance(node, postponed) else []


def _checks_a_control(node: ast.AST) -> bool:
    """The words in such a locator only name the control."""
    if not isinstance(node, ast.Assert):
        return last_name(node) in CONTROL_MATCHERS
    read, *expected = (
        [node.test.left, *node.test.comparators] if isinstance(node.test, ast.Compare) else [node.test]
    )
    return last_name(read) in STATE_READERS and all(
        isinstance(one, ast.Constant | ast.Name) for one in expected
    )


def _is_negative(checked: ast.AST) -> bool:
    """A check that a wrong locator would satisfy."""
    for node in ast.walk(checked):
        if isinstance(node, NEGATIONS) or re.search(r"not_to_|_hidden$|_empty$", last_name(node)):
            return True
        if isinstance(node, ast.Call | ast.Compare):
            operands = node.comparators if isinstance(node, ast.Compare) else node.args
            if isinstance(node, ast.Call):
                operands = [] if last_name(node) == "nth" else [*operands, *(k.value for k in node.keywords)]
            if any(ast.unparse(operand) in ("0", "False", "None", "[]", "''") for operand in operands):
                return True
    return False


def _but_timeout(call: ast.Call) -> list[ast.keyword]:
    return [keyword for keyword in call.keywords if keyword.arg != "timeout"]


def _is_locator(node: ast.AST) -> bool:
    name = last_name(node)
    finds = name.startswith("get_by_") or name in BY_SELECTOR | {"filter", "nth", "or_", "and_"}
    return isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and finds


def _locators(node: ast.AST) -> list[ast.Call]:
    """Playwright's own calls, and helpers such as `text_on(page, "Welcome")`."""
    return [
        call
        for call in ast.walk(node)
        if isinstance(call, ast.Call)
        and (_is_locator(call) or (len(call.args) > 1 and last_name(call.args[0]) == "page"))
    ]


class _Eraser(ast.NodeTransformer):
    def visit(self, node: ast.AST) -> ast.AST:
        inner = node.value if isinstance(node, ast.Attribute) and node.attr in ("first", "last") else node
        is_playwright = _is_locator(inner) and last_name(inner) != "filter"
        return ast.Name("LOCATOR") if is_playwright else self.generic_visit(node)


def _without_selectors(node: ast.AST) -> ast.AST:
    return _Eraser().visit(deepcopy(node))
