"""The support module that generated tests carry with them."""

import ast
from functools import cache
from importlib import import_module
from pathlib import Path, PurePosixPath
from typing import Any

from qagpt.documents.code import SUPPORT_MODULE
from qagpt.documents.kinds import Files
from qagpt.runtime.support import api

# Each needs only those before it.
_PARTS = ("values", "texts", "matchers", "comparing", "replies", "sending")
_SUMMARY = '"""Builds requests and compares responses, for the tests in this folder. Written by QA-GPT."""'
PACKAGE = '"""Acceptance tests."""\n'


def support_import(name: str) -> str:
    return f"from .{SUPPORT_MODULE} import {name}"


def support_files(files: Files) -> Files:
    """What these files import and lack: the support module, and the package that makes it importable."""
    folders = {PurePosixPath(path).parent for path, text in files.items() if support_import("") in text}
    needed = {"__init__.py": PACKAGE, f"{SUPPORT_MODULE}.py": support_source()} if folders else {}
    beside = {str(folder / name): text for folder in sorted(folders) for name, text in needed.items()}
    return {path: text for path, text in beside.items() if path not in files}


def support_names() -> dict[str, Any]:
    """The module's contents, for running generated statements in this process."""
    modules = (import_module(f"{api.__name__}.{part}") for part in _PARTS)
    return {name: each for module in modules for name, each in vars(module).items() if name[0] != "_"}


@cache
def support_source() -> str:
    imports, bodies = set(), []
    for part in _PARTS:
        source = Path(api.__file__).with_name(f"{part}.py").read_text(encoding="utf-8")
        head = [node for node in ast.parse(source).body if isinstance(node, ast.Import | ast.ImportFrom)]
        imports |= {ast.unparse(node) for node in head if not getattr(node, "level", 0)}
        bodies.append("\n".join(source.split("\n")[head[-1].end_lineno :]))
    return "\n".join([_SUMMARY, "", *sorted(imports), *bodies])
