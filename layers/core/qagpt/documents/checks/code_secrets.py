"""No secret is written into the code. A finding never repeats the secret."""

import ast
import re
from collections.abc import Iterator

from qagpt.documents.checks.rule import Basis, Findings, Rule
from qagpt.documents.code import Code
from qagpt.documents.syntax import dotted, last_name, text_of
from qagpt.documents.values import Value
from qagpt.runtime.secrets import is_secret_name

SECRET = Rule("hard-coded-secret", "error", 'Read it when the test runs, as os.environ["QAGPT_VAR_<NAME>"].')

_ISSUED = re.compile(
    r"\b(AKIA[0-9A-Z]{16}|gh[pousr]_\w{30}|glpat-[\w-]{20}|[sr]k_live_\w{16}|sk-[\w-]{32}|xox[abp]-[\w-]{20}"
    r"|AIza[\w-]{35})"
)
_CREDENTIAL = re.compile(r"(Bearer|Token|Basic) [\w.=+/-]{16,}$|-----BEGIN [A-Z ]{0,20}PRIVATE KEY")
_MADE_UP = re.compile(
    r"(?i)wrong|invalid|incorrect|bad|fake|dummy|example|test|expired|bogus|not|short|other|unknown|placeholder"
    r"|[{<\s]|^QAGPT_|^[#\[/]|^(.)\1*$|^password$"
)


def check_secrets(code: Code, basis: Basis) -> Findings:
    for unit in code.program.units:
        for node in unit.nodes:
            if isinstance(node, ast.Constant) and isinstance(text := node.value, str):
                is_credential = _CREDENTIAL.match(text) and not _MADE_UP.search(text.partition(" ")[2][:16])
                if (_ISSUED.search(text) and "EXAMPLE" not in text) or (basis.is_ours and is_credential):
                    sure = basis.can_invent and Value("text", text) not in basis.stated
                    yield SECRET.at(unit.file, node.lineno, "This looks like a real key or token.", sure=sure)
            for name, value in _named_values(node) if basis.is_ours else ():
                if _is_secret(name, text_of(value)) and Value("text", text_of(value)) not in basis.stated:
                    sure = basis.can_invent and _is_surely_real(name, text_of(value))
                    yield SECRET.at(unit.file, value.lineno, f"{name} is a literal.", sure=sure)


def _is_secret(name: str, value: str) -> bool:
    is_made_up = _MADE_UP.search(value) or re.search(r"(?i)wrong|invalid|bad|fake|weak|short|expired", name)
    return is_secret_name(name) and len(value) >= 6 and not is_made_up


def _is_surely_real(name: str, value: str) -> bool:
    """A password that a test sends may be for an account of its own, and a short token may be a mock's."""
    return name.isupper() if "password" in name.lower() else len(value) >= 16


def _named_values(node: ast.AST) -> Iterator[tuple[str, ast.expr]]:
    match node:
        case (
            ast.Assign(targets=[target], value=value)
            | ast.AnnAssign(target=target, value=ast.expr() as value)
        ):
            yield last_name(target), value
        case ast.keyword(arg="auth", value=ast.Tuple(elts=[_, value])):
            yield "password", value
        case ast.keyword(arg=str(name), value=value):
            yield name, value
        case ast.Dict(keys=keys, values=values):
            yield from zip(map(text_of, keys), values, strict=True)
        case ast.Call(args=[variable, fallback]) if dotted(node) in ("os.getenv", "os.environ.get"):
            yield text_of(variable), fallback
