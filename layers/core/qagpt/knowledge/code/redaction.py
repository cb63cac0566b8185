"""Hiding secret-looking values in source before any of it is stored or shown to a model."""

import ast
import re
from collections.abc import Iterator
from itertools import chain

from qagpt.runtime.secrets import SECRET_WORDS, is_secret_field, is_secret_name

HIDDEN = "<secret>"
SECRET_TEXT = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*"
    r"|\b(?:AKIA|ASIA)[A-Z0-9]{16}"
    r"|\b(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|sk-|[sr]k_(?:live|test)_|whsec_|AIza)[\w-]{12,}"
    r"|\beyJ[\w-]{8,}\.[\w-]+\.[\w-]*"
    r"|(?P<before>://[^\s/:@]*:)[^\s/]+(?=@)"
    rf"|(?P<name>(?i:{SECRET_WORDS})(?:=|\": ?\"))[^\s&;\"'{{%]+"
    r"|(?P<scheme>\b(?:Bearer|Basic|Token) )(?=\S*[\d=])[\w.+/=-]{8,}"
    r"|\b[0-9a-f]{32,}\b"
    r"|(?<![A-Za-z\d+])(?=[A-Za-z+]*\d)(?=[a-z\d+]*[A-Z])(?=[A-Z\d+]*[a-z])[A-Za-z\d+]{24,}"
)
SELECTOR = re.compile(r"(?:[#.\[]|//|input\b|css=|xpath=|id_).*(?:pass|pwd|token|secret|key)", re.IGNORECASE)
SHORT_WORD = re.compile(r"'[A-Za-z]{1,5}'")
SIGN_IN = re.compile(r"(log_?in(_as)?|sign_?in(_as)?|authenticate|create_(super)?user|Auth)$")
# Calls whose first argument says where to look, and so is no secret.
LOOKUP = re.compile(r"get|find|query|locator|pop|env|config|str$", re.ASCII)


def hide_in_text(text: str) -> str:
    return SECRET_TEXT.sub(lambda m: (m["before"] or m["name"] or m["scheme"] or "") + HIDDEN, text)


def hide_secrets(tree: ast.AST) -> None:
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            node.value = hide_in_text(node.value)
        elif isinstance(node, ast.Call):
            if _ends_with_secret(node):
                _hide(node.args[-1])
        else:
            for holder, value in _bindings(node):
                if value and is_secret_name(_name(holder)) and not _is_a_word(holder, value):
                    _hide(value)


def _is_a_word(holder: ast.AST | None, value: ast.expr) -> bool:
    """A parser's token, as in token="rc", is shorter than any that is issued."""
    return _name(holder).lower() == "token" and bool(SHORT_WORD.fullmatch(ast.unparse(value)))


def _bindings(node: ast.AST) -> Iterator[tuple[ast.AST | None, ast.expr | None]]:
    """The values that a node gives to names, or compares with them."""
    match node:
        case ast.Assign(targets=[ast.Tuple(elts=names)], value=ast.Tuple(elts=values)):
            yield from zip(names, values, strict=False)
        case ast.Assign():
            yield from ((target, node.value) for target in node.targets)
        case ast.AnnAssign():
            yield node.target, node.value
        case ast.keyword():
            yield node, node.value
        case ast.Dict():
            yield from zip(node.keys, node.values, strict=True)
        case ast.Compare(ops=[ast.Eq() | ast.NotEq()]):
            yield node.left, node.comparators[0]
        case ast.arguments():
            yield from zip(reversed(node.posonlyargs + node.args), reversed(node.defaults), strict=False)
            yield from zip(node.kwonlyargs, node.kw_defaults, strict=True)
        case ast.FunctionDef(body=[*_, ast.Return(value=value) | ast.Expr(ast.Yield(value=value))]):
            yield node, value


def _name(node: ast.AST | None) -> str:
    match node:
        case ast.Name(name) | ast.Attribute(attr=name) | ast.arg(name) | ast.FunctionDef(name):
            return name
        case ast.Constant(str(name)) | ast.keyword(str(name)):
            return name
        case ast.Subscript(slice=key) | ast.Call(args=[key, *_]):
            return _name(key)
    return ""


def _ends_with_secret(call: ast.Call) -> bool:
    """As in getenv("TOKEN", x), password_field.fill(x), set_password(x) and login(user, x)."""
    function = _name(call.func)
    if not call.args or (len(call.args) == 1 and LOOKUP.match(function)):
        return False
    if len(call.args) > 1 and SIGN_IN.search(function):
        return True
    if isinstance(call.func, ast.Attribute) and function in ("fill", "type", "send_keys"):
        return any(is_secret_field(_name(node)) for node in ast.walk(call))
    return any(is_secret_name(_name(node)) for node in chain([call.func], call.args[-2:-1]))


def _hide(value: ast.expr) -> None:
    parts: list[ast.expr] = []
    match value:
        case ast.Constant(str(text)) if text and not SELECTOR.match(text):
            value.value = HIDDEN
        case ast.Constant(bytes()):
            value.value = HIDDEN.encode()
        case ast.Tuple(elts=[ast.Attribute(ast.Name("By")), _]):
            pass
        case ast.Tuple(parts) | ast.List(parts) | ast.BoolOp(values=parts) | ast.Dict(values=parts):
            pass
        case ast.IfExp(body=first, orelse=second) | ast.BinOp(left=first, right=second):
            parts = [first, second]
        case ast.Call() if not LOOKUP.match(_name(value.func)):
            parts = value.args
        case ast.Call():
            parts = [keyword.value for keyword in value.keywords if keyword.arg == "default"]
    for part in parts:
        _hide(part)
