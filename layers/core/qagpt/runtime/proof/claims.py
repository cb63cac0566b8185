"""What a condition states of the value that it examines. Each claim has its faults in `wrongs`."""

from __future__ import annotations

import ast
import re
from collections.abc import Mapping
from contextlib import suppress
from types import FrameType
from typing import Any

from ..order import ORDER
from .expectation import Expectation, mentions, parts_in
from .peeking import UNKNOWN, peek, strings_in
from .statements import SCHEMA_CALLS, Statement, called_name, names_in, unawaited
from .texts import DECOY, example_of

# These state only a type or a presence. They are a test's point only where it states nothing more.
SHAPES = {"type", "member", "filled", "not_none", "natural"}
_OPPOSITES = {ast.Eq: ast.NotEq, ast.Is: ast.IsNot, ast.In: ast.NotIn, ast.Lt: ast.GtE, ast.Gt: ast.LtE}
OPPOSITE: dict[Any, Any] = {**_OPPOSITES, **{right: left for left, right in _OPPOSITES.items()}}
SEARCHES = {"match", "search", "fullmatch", "findall"}
IN_ANY_PAGE = re.compile(r"(?i)[\s<>/!]*(doctype|html|doctype html|head|body|div|title|http:?)?[\s<>/]*")
EARLIER = re.compile(r"before|initial|old|prev|orig")


def expectation_of(statement: Statement, frame: FrameType) -> Expectation:
    found = mentions(statement.expressions, frame)
    reader = _Reader(found, frame)
    for expression in map(unawaited, statement.expressions):
        if called_name(expression) in SCHEMA_CALLS and statement.is_command:
            reader.claim(expression, "type", "member")
        elif called_name(expression) in ("assert_not_called", "assert_not_awaited"):
            reader.claim(expression, "empty")
        elif (statement.is_assertion and not statement.is_command) or _is_judgement(expression):
            reader.read(expression, negated=False)
        else:
            for part in ast.walk(expression):
                if isinstance(part, ast.Lambda):
                    reader.read(part.body, negated=False)
                elif isinstance(part, ast.comprehension):
                    reader.note_filters(part)
    if statement.context.must_raise or statement.context.is_watched:
        found.claims = {("", "idle" if statement.context.takes_any_error else "equal")}
    return found


def _is_judgement(node: ast.expr) -> bool:
    return isinstance(node, ast.Compare) or called_name(node) in ("all", "any", *SEARCHES)


class _Reader:
    def __init__(self, found: Expectation, frame: FrameType) -> None:
        self.found, self._frame = found, frame

    def claim(self, node: ast.AST, *claims: str) -> None:
        parts = set(parts_in(node)) or {""}
        self.found.claims.update((part, claim) for part in parts for claim in claims)

    def read(self, node: ast.expr, negated: bool) -> None:
        node = unawaited(node)
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            self.read(node.operand, not negated)
        elif isinstance(node, ast.BoolOp):
            self._connected(node, negated)
        elif isinstance(node, ast.Compare) and len(node.ops) > 1:
            is_equality = all(isinstance(operator, ast.Eq) for operator in node.ops)
            ends = ("shorter", "longer") if _is_length(node.comparators[0]) else ("halved", "higher")
            self.claim(node, *(["equal"] if is_equality else ends))
        elif isinstance(node, ast.Compare):
            operator = OPPOSITE[type(node.ops[0])] if negated else type(node.ops[0])
            self.claim(node, *self._compared(node.left, operator, node.comparators[0]))
        elif isinstance(node, ast.Call) and (claims := self._called(node, negated)) is not None:
            self.claim(node, *claims)
        else:
            for part in ast.walk(node):
                if isinstance(part, ast.comprehension):
                    self.note_filters(part)
            self.claim(node, "empty" if negated else "equal" if self._peek(node) is True else "filled")

    def note_filters(self, loop: ast.comprehension) -> None:
        """What a list is searched for, which must be put there if nothing is to be found."""
        for test in (part for each in loop.ifs for part in ast.walk(each) if isinstance(part, ast.Compare)):
            self._seek(self.found.wanted, test.left, *test.comparators)

    def _connected(self, node: ast.BoolOp, negated: bool) -> None:
        """Of alternatives, one that gives the value is the point, and the others only excuse it."""
        options = [_Reader(Expectation(), self._frame) for _ in node.values]
        for option, value in zip(options, node.values):
            option.read(value, negated)
        exact = [option for option in options if option.found.claims_about() == {"equal"}]
        for option in exact if exact and isinstance(node.op, ast.Or) != negated else options:
            self.found.add(option.found)

    def _compared(self, left: ast.expr, operator: Any, right: ast.expr) -> list[str]:
        if operator in (ast.In, ast.NotIn):
            return self._contained(left, right, operator is ast.NotIn)
        if isinstance(left, ast.Constant):
            mirrored = {ast.Lt: ast.Gt, ast.Gt: ast.Lt, ast.LtE: ast.GtE, ast.GtE: ast.LtE}
            left, operator, right = right, mirrored.get(operator, operator), left
        if operator in (ast.Eq, ast.Is):
            return self._equal(left, right)
        if operator not in (ast.NotEq, ast.IsNot):
            return self._bounded(left, operator, right)
        if _is_nothing(right):
            return ["not_none" if self._peek(right) is None else "filled"]
        self._seek(self.found.unwanted, right, *([] if isinstance(right, ast.Constant) else [left]))
        return ["absent"]

    def _equal(self, left: ast.expr, right: ast.expr) -> list[str]:
        sides = (left, right)
        if any(called_name(side) == "type" or getattr(side, "attr", "") == "__class__" for side in sides):
            return ["type"]
        for one, other in (sides, sides[::-1]):
            arguments = getattr(one, "args", []) if called_name(one) == "sorted" else []
            if arguments and ast.dump(arguments[0]) == ast.dump(other):
                return ["order"]
        if _is_nothing(right):
            self.read(left, negated=True)
            return ["empty"]
        if any(map(_is_length, sides)):
            return ["longer"]
        self._seek(self.found.wanted, *sides)
        return ["equal", *(["keys"] if any(map(self._is_key_set, sides)) else [])]

    def _bounded(self, left: ast.expr, operator: Any, right: ast.expr) -> list[str]:
        is_floor, limit = operator in (ast.Gt, ast.GtE), self._peek(right)
        if any(map(self._is_key_set, (left, right))):
            return ["keys", "equal"]
        if any(called_name(side) == "items" or isinstance(side, ast.Set) for side in (left, right)):
            self._seek(self.found.wanted, right if is_floor else left)
            return ["equal"]
        if called_name(left) == "abs":
            return ["equal"]
        is_written = isinstance(right, (ast.Constant, ast.UnaryOp))
        if is_floor and operator is ast.GtE and not is_written and EARLIER.search(ast.unparse(right)):
            return ["less"]
        if _is_length(left):
            is_presence = is_written and (operator, limit) in ((ast.Gt, 0), (ast.GtE, 1))
            return ["filled" if is_presence else "shorter" if is_floor else "longer"]
        if is_written:
            return ["natural" if operator is ast.GtE and limit == 0 else "lower" if is_floor else "higher"]
        in_turn = names_in([left]) & names_in([right])
        return [*(["order"] if in_turn else []), *(["lower", "higher"] if is_floor else ["higher", "lower"])]

    def _contained(self, item: ast.expr, container: ast.expr, negated: bool) -> list[str]:
        choices = getattr(container, "elts", None)
        if negated:
            self._seek(self.found.unwanted, *(choices or [item]))
            return ["absent"]
        if called_name(container) == "range":
            return ["shorter", "longer"] if _is_length(item) else ["halved", "higher"]
        needle, holder = self._peek(item), self._peek(container)
        if isinstance(needle, str) and not choices:
            self.found.members.add(needle)
        if isinstance(holder, Mapping) or self._is_key_set(container):
            return ["member"]
        self._seek(self.found.wanted, item)
        if isinstance(needle, (str, bytes)) and not choices and not isinstance(holder, (list, tuple, set)):
            return _found_in_text(next(strings_in(needle)))
        return ["equal", *(["keys"] if needle is UNKNOWN and not choices else [])]

    def _called(self, call: ast.Call, negated: bool) -> list[str] | None:
        name, first = called_name(call), call.args[0] if call.args else ast.Constant(None)
        if name in ("all", "any") and isinstance(first, (ast.GeneratorExp, ast.ListComp)):
            self.read(first.elt, negated)
            return []
        if name in SEARCHES and call.args:
            return self._searched(call, negated)
        if name in ("startswith", "endswith"):
            self._seek(self.found.unwanted if negated else self.found.wanted, first)
            return ["absent"] if negated else _found_in_text(next(strings_in(self._peek(first)), "text"))
        if name == "isdisjoint":
            self._seek(
                self.found.unwanted, *(part for part in ast.walk(call) if isinstance(part, ast.Constant))
            )
            return ["absent"]
        if negated:
            return None
        if re.fullmatch(r"is(upper|lower|digit|alpha|alnum|numeric|decimal|title)", name):
            return ["pattern"]
        known = {"isinstance": ["type"], "hasattr": ["member"], "isclose": ["equal"]}
        return ["keys", "equal"] if name in ("issubset", "issuperset") else known.get(name)

    def _searched(self, call: ast.Call, negated: bool) -> list[str]:
        compiled = self._peek(getattr(call.func, "value", call.args[0]))
        pattern = compiled if isinstance(compiled, re.Pattern) else self._peek(call.args[0])
        for text in strings_in(getattr(pattern, "pattern", pattern)):
            if negated:
                self._seek(self.found.unwanted, ast.Constant(example_of(text)))
                return ["absent"]
            with suppress(re.error):
                if getattr(re, called_name(call))(text, DECOY):
                    return ["idle"]
                self.found.patterns.add(text)
        return ["pattern"]

    def _is_key_set(self, node: ast.expr) -> bool:
        if isinstance(node, ast.Call) and called_name(node) in ("set", "sorted", "list") and node.args:
            return self._is_key_set(node.args[0]) or isinstance(self._peek(node.args[0]), Mapping)
        return called_name(node) == "keys"

    def _seek(self, sought: dict[ast.expr, Any], *nodes: ast.expr) -> None:
        sought.update((node, self._peek(node)) for node in nodes)

    def _peek(self, node: ast.expr) -> Any:
        return peek(node, self._frame)


def _found_in_text(needle: str) -> list[str]:
    """A letter is in any text, as a tag is in any page. A sign such as "@" states a format."""
    if (needle != "/" and IN_ANY_PAGE.fullmatch(needle)) or (len(needle) > 4 and needle in ORDER.base_url):
        return ["idle"]
    return (
        ["pattern"] if len(needle) < 3 and needle in DECOY + "@$#%!?-_=&:;'\"{}[]()" else ["equal", "member"]
    )


def _is_length(node: ast.expr) -> bool:
    return called_name(node) == "len"


def _is_nothing(node: ast.expr) -> bool:
    with suppress(ValueError, TypeError):
        value = ast.literal_eval(node)
        return not value and value is not False
    return False
