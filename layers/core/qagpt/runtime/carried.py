"""The browser's support code, which generated tests carry with them. It is read here, and not imported."""

from __future__ import annotations

import ast
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).with_name("support")
FACADE = "by_name"


def support_files() -> dict[str, str]:
    paths = [path for part in ("[!_]*.py", "on_page/*.py", "scripts/*.js") for path in FOLDER.glob(part)]
    return {path.relative_to(FOLDER).as_posix(): path.read_text(encoding="utf-8") for path in sorted(paths)}


def import_line(name: str, package: str) -> str:
    """How a verb's statement gets that name. Empty for a fixture."""
    if name == "expect":
        return "from playwright.sync_api import expect"
    return f"from {package}.{FACADE} import {name}" if name in _offered() else ""


@cache
def _offered() -> set[str]:
    body = ast.parse((FOLDER / f"{FACADE}.py").read_bytes()).body
    imported = {alias.name for node in body if isinstance(node, ast.ImportFrom) for alias in node.names}
    return imported | {node.name for node in body if isinstance(node, ast.FunctionDef)}
