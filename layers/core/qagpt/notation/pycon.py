"""`pycon` blocks: Python statements and what they show, in doctest form."""

import ast
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from qagpt.errors import InputError
from qagpt.limits import NESTING_LEVELS, too_deep
from qagpt.notation.variables import VARIABLE, Use, name_of, uses_in

if TYPE_CHECKING:
    from doctest import Example

# What stands for a variable in parsed source. Hex keeps any name a valid identifier.
MARKER = re.compile(r"QAGPT_VARIABLE_([0-9a-f]+)_")
_EXCEPTION_LINE = re.compile(r"[\w.]+(Error|Exception)(: .*)?")


@dataclass(frozen=True)
class Statement:
    source: str
    line: int
    # What the statement shows, or the last lines of the traceback when it raises.
    expected: str = ""
    raises: bool = False

    @property
    def uses(self) -> Iterator[Use]:
        yield from uses_in(self.source, self.line)
        yield from uses_in(self.expected, self.line + self.source.count("\n") + 1)

    @property
    def tree(self) -> ast.Module:
        """The parsed source, with a MARKER for each variable."""
        marked = VARIABLE.sub(
            lambda found: f"QAGPT_VARIABLE_{name_of(found[1]).encode().hex()}_", self.source
        )
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(marked)

    @property
    def checks(self) -> bool:
        """Whether it can disagree with the code. An expression that shows nothing must give None."""
        tree = self.tree
        return (
            bool(self.expected) or ends_in_value(tree) or any(type(n) is ast.Assert for n in ast.walk(tree))
        )

    @property
    def options(self) -> set[str]:
        """The names of the doctest options that a comment switches on."""
        comments = re.findall(r"#\s*doctest:([^\n'\"]*)$", self.source, re.MULTILINE)
        return set(re.findall(r"\+(\w+)", " ".join(comments)))


def ends_in_value(tree: ast.Module) -> bool:
    last = tree.body[-1] if tree.body else None
    return isinstance(last, ast.Expr) and not ast.unparse(last).startswith(("print(", "pprint("))


def marked_name(digits: str) -> str:
    return bytes.fromhex(digits).decode()


def parse_pycon(text: str, file: str = "", first_line: int = 1) -> list[Statement]:
    statements, line = [], first_line
    for part in _parts(text, file, first_line):
        if not isinstance(part, str):
            expected = (part.exc_msg or part.want).removesuffix("\n")
            expected = re.sub(r"(?m)^<BLANKLINE>\s*?$", "", expected)
            source = part.source.rstrip()
            # People leave the line "Traceback ..." out.
            raises = bool(part.exc_msg or (_EXCEPTION_LINE.fullmatch(expected) and "print" not in source))
            statements.append(Statement(source, first_line + part.lineno, expected, raises))
            line = first_line + part.lineno + part.source.count("\n") + part.want.count("\n")
        elif stray := re.search(r"(?m)^[ \t]*[^#\s]", part):
            remedy = 'Start a statement with ">>> ", and write an empty line of output as <BLANKLINE>.'
            line += part.count("\n", 0, stray.start())
            raise InputError("this line is neither a statement nor its output.", remedy, file=file, line=line)
    for statement in statements:
        check_statement(statement, file)
    # Spaces after a value can't be seen, and no repr ends in one. Printed text may.
    return [
        replace(each, expected=each.expected.rstrip(" \t"))
        if each.raises or ends_in_value(each.tree)
        else each
        for each in statements
    ]


def check_statement(statement: Statement, file: str) -> None:
    if "SKIP" in statement.options:
        remedy = "Remove +SKIP, or the statement."
        raise InputError("a skipped statement checks nothing.", remedy, file=file, line=statement.line)
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(tree := statement.tree, file, "exec")
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        line = statement.line + (getattr(error, "lineno", None) or 1) - 1
        problem = f"this is not valid Python ({getattr(error, 'msg', error)})."
        raise InputError(problem, "Correct the statement.", file=file, line=line) from None
    if _depth(tree) > NESTING_LEVELS:
        raise too_deep("the statement", file, statement.line, "Split it up.")
    if _places_for_values(tree) < len(MARKER.findall(ast.dump(tree))):
        remedy = "Use it as a whole value, or inside a string."
        raise InputError("a variable stands where code must.", remedy, file=file, line=statement.line)


def _depth(tree: ast.AST) -> int:
    level, depth = [tree], 0
    while level := [child for node in level for child in ast.iter_child_nodes(node)]:
        depth += 1
    return depth


def _places_for_values(tree: ast.Module) -> int:
    places = 0
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            places += len(MARKER.findall(node.value))
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            places += bool(MARKER.fullmatch(node.id))
    return places


def _parts(text: str, file: str, first_line: int) -> "list[str | Example]":
    # It loads a debugger and unittest, and most tickets have no such block.
    import doctest

    try:
        return doctest.DocTestParser().parse(
            re.sub(r"(?m)^( *>>>)(?:\xa0|(?=\S))", r"\1 ", text) + "\n", "example"
        )
    except ValueError as error:
        line, cause = re.findall(r"(?s)line (\d+) .*? example (.*?):", str(error))[0]
        remedy = 'Start statements with ">>> " and their further lines with "... ", all at one indent.'
        raise InputError(f"this line {cause}.", remedy, file=file, line=first_line + int(line) - 1) from None
