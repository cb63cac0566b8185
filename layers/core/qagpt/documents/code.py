"""The typed view of pytest files, read without running them."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import PurePosixPath

from qagpt.documents.ids import CASE_ID, requirement_ids
from qagpt.documents.kinds import Files
from qagpt.documents.program import Program
from qagpt.documents.source import normalised
from qagpt.documents.syntax import Function, fixture_name
from qagpt.errors import InputError
from qagpt.limits import NESTING_LEVELS, too_deep

# QA-GPT copies this module beside the tests that import it.
SUPPORT_MODULE = "http_support"
# In a repository's suite, that module and the browser's support code stand once, in this folder.
SUPPORT_FOLDER = "qagpt_support"
SEALED = "# Written by QA-GPT"
_LABEL = re.compile(rf"({CASE_ID.pattern}) ?(?:[(\[]([^)\]]*)[)\]])?[ :–—-]*(.*)", re.IGNORECASE)


@dataclass(frozen=True)
class Module:
    file: str
    text: str = field(repr=False)
    tree: ast.Module = field(repr=False, compare=False)


@dataclass(frozen=True)
class CodeTest:
    """A test function. Its node id has no parametrize id."""

    node_id: str
    file: str
    line: int
    name: str
    tc_id: str
    requirements: tuple[str, ...]
    title: str
    function: Function = field(repr=False, compare=False)
    owner: ast.ClassDef | None = field(repr=False, compare=False)


@dataclass(frozen=True)
class Code:
    files: Files = field(repr=False)
    modules: list[Module]
    tests: list[CodeTest]

    @cached_property
    def program(self) -> Program:
        return Program({module.file: module.tree for module in self.modules if not is_copied(module.file)})


def is_test_file(path: str) -> bool:
    """Whether pytest collects the file from a folder by default."""
    name = PurePosixPath(path).name
    return name.endswith("_test.py") or (name.startswith("test_") and name.endswith(".py"))


def is_copied(path: str) -> bool:
    """Whether it is support code or a file that the ticket names, which no author writes."""
    parsed = PurePosixPath(path)
    is_support = parsed.name == f"{SUPPORT_MODULE}.py" or SUPPORT_FOLDER in parsed.parts
    return is_support or ("attachments" in parsed.parent.parts and parsed.suffix != ".py")


def is_carried(path: str) -> bool:
    """Whether the file may travel with the tests without being in their plan."""
    return is_copied(path) or PurePosixPath(path).name == "__init__.py"


def parse_code(files: Files) -> Code:
    modules = [_module(file, text) for file, text in files.items() if file.endswith(".py")]
    tests = [
        test
        for module in modules
        if PurePosixPath(module.file).name != "conftest.py"
        for test in _tests(module.tree, module.file, module.file)
    ]
    return Code(files, modules, tests)


@lru_cache(maxsize=128)
def _module(file: str, text: str) -> Module:
    """Each stage reads the same files, the support code among them. Nothing may change the tree."""
    text = normalised(text, file)
    try:
        tree = ast.parse(text, file)
    except (SyntaxError, ValueError) as error:
        problem = f"this is not valid Python: {getattr(error, 'msg', error)}."
        line = getattr(error, "lineno", None) or 1
        raise InputError(problem, "Correct the syntax.", file=file, line=line) from None
    except (RecursionError, MemoryError):
        raise too_deep("this", file, 1) from None
    _refuse_deep_nesting(tree, file)
    return Module(file, text, tree)


def _refuse_deep_nesting(tree: ast.Module, file: str) -> None:
    pending: list[tuple[ast.AST, int]] = [(tree, 0)]
    while pending:
        node, depth = pending.pop()
        if isinstance(node, ast.stmt | ast.expr | ast.pattern):
            # A value at the limit stands in a call, in a loop, in a test.
            if depth > NESTING_LEVELS + 20:
                raise too_deep("this", file, node.lineno)
            depth += 1
        pending += [(child, depth) for child in ast.iter_child_nodes(node)]


def _tests(parent: ast.Module | ast.ClassDef, file: str, prefix: str) -> Iterator[CodeTest]:
    for node in parent.body:
        if isinstance(node, ast.ClassDef) and _is_test_class(node):
            yield from _tests(node, file, f"{prefix}::{node.name}")
        elif isinstance(node, Function) and node.name.startswith("test") and not fixture_name(node):
            summary = " ".join((ast.get_docstring(node) or "").partition("\n\n")[0].split())
            label = _LABEL.match(summary)
            yield CodeTest(
                node_id=f"{prefix}::{node.name}",
                file=file,
                line=node.lineno,
                name=node.name,
                tc_id=label[1].upper() if label else "",
                requirements=requirement_ids(label[2] or "") if label else (),
                title=label[3] if label else summary,
                function=node,
                owner=parent if isinstance(parent, ast.ClassDef) else None,
            )


def _is_test_class(node: ast.ClassDef) -> bool:
    return node.name.startswith("Test") or any(ast.unparse(base).endswith("TestCase") for base in node.bases)
