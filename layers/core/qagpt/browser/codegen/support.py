"""The support code that generated tests carry with them, read without importing it."""

import ast
from functools import cache
from pathlib import Path

from qagpt.documents.kinds import Files
from qagpt.runtime import support

FOLDER = Path(support.__file__).parent


def support_files() -> Files:
    paths = [*sorted(FOLDER.glob("[!_]*.py")), *sorted(FOLDER.glob("scripts/*.js"))]
    return {path.relative_to(FOLDER).as_posix(): path.read_text(encoding="utf-8") for path in paths}


def import_line(name: str, package: str) -> str:
    """How a verb's statement gets that name. Empty for a fixture."""
    if name == "expect":
        return "from playwright.sync_api import expect"
    return f"from {package}.{_homes()[name]} import {name}" if name in _homes() else ""


@cache
def _homes() -> dict[str, str]:
    modules = {path.stem: ast.parse(path.read_bytes()) for path in sorted(FOLDER.glob("*.py"))}
    return {
        node.name: module
        for module, tree in modules.items()
        for node in tree.body
        if isinstance(node, ast.FunctionDef | ast.ClassDef)
    }
