"""Small questions about Python syntax trees, and whether a call fits a signature."""

import ast
from collections.abc import Iterable
from contextlib import suppress

from qagpt.runtime.assertions import last_name as last_name

Function = ast.FunctionDef | ast.AsyncFunctionDef


def dotted(node: ast.AST) -> str:
    """The name of what an expression refers to or calls: "pytest.mark.skip" for `pytest.mark.skip("why")`."""
    match node:
        case ast.Name(id=name):
            return name
        case ast.Attribute(value=value, attr=attribute):
            return f"{dotted(value)}.{attribute}"
        case ast.Call(func=inner) | ast.Await(value=inner):
            return dotted(inner)
    return ""


def nodes_in(roots: Iterable[ast.AST]) -> list[ast.AST]:
    return [node for root in roots for node in ast.walk(root)]


def fixture_name(function: Function) -> str:
    """The name by which tests ask for it, or nothing when it is no fixture."""
    for decorator in function.decorator_list:
        if last_name(decorator) == "fixture":
            return text_of(keyword(decorator, "name")) or function.name
    return ""


def is_autouse(function: Function) -> bool:
    return any("autouse=True" in ast.unparse(each) for each in function.decorator_list)


def keyword(call: ast.expr, name: str) -> ast.expr | None:
    keywords = call.keywords if isinstance(call, ast.Call) else ()
    return next((each.value for each in keywords if each.arg == name), None)


def text_of(node: ast.AST | None) -> str:
    """A string's text, with {} for each computed part. Empty for anything but a string."""
    match node:
        case ast.Constant(value=str(text)):
            return text
        case ast.JoinedStr(values=parts):
            return "".join(text_of(part) or "{}" for part in parts)
        case ast.BinOp(left=left, op=ast.Add(), right=right):
            texts = text_of(left), text_of(right)
            return "".join(text or "{}" for text in texts) if any(texts) else ""
    return ""


def parameter_names(arguments: ast.arguments) -> list[str]:
    return [each.arg for each in (*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs)]


def required_parameters(arguments: ast.arguments) -> list[str]:
    positional = [*arguments.posonlyargs, *arguments.args]
    named = zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
    required = positional[: len(positional) - len(arguments.defaults)]
    return [each.arg for each in required] + [each.arg for each, default in named if default is None]


def read_signature(signature: str) -> ast.arguments | None:
    """The parameters of a signature such as "(self, user, *, remember=False) -> None"."""
    with suppress(SyntaxError, ValueError):
        match ast.parse(f"def _{signature}: ...").body:
            case [ast.FunctionDef(args=arguments)]:
                return arguments
    return None


def mismatch(call: ast.Call, parameters: ast.arguments) -> str:
    """What is wrong with the call's arguments, or nothing. A leading self or cls is taken as bound."""
    if any(isinstance(each, ast.Starred) for each in call.args) or not all(
        each.arg for each in call.keywords
    ):
        return ""
    positional = [each.arg for each in (*parameters.posonlyargs, *parameters.args)]
    bound = [name for name in positional[:1] if name in ("self", "cls")]
    filled = positional[: len(bound) + len(call.args)]
    if len(bound) + len(call.args) > len(positional) and not parameters.vararg:
        return f"takes at most {len(positional) - len(bound)} positional arguments, not {len(call.args)}"
    named = {each.arg for each in (*parameters.args, *parameters.kwonlyargs)}
    keywords = [each.arg for each in call.keywords]
    for name in keywords:
        if name in filled and name in named:
            return f"is given {name} twice"
        if name not in named and not parameters.kwarg:
            return f"has no parameter {name}"
    missing = [name for name in required_parameters(parameters) if name not in filled + keywords]
    return f"needs {', '.join(missing)}" if missing else ""
