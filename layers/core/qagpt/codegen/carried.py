"""What generated tests carry with them: the support module, and the files that the ticket names."""

import ast
import re
from base64 import b64decode, encodebytes
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path, PurePosixPath
from typing import Any

from qagpt.documents.code import SUPPORT_MODULE
from qagpt.documents.kinds import Files
from qagpt.limits import KB
from qagpt.runtime.support import api
from qagpt.runtime.support.api.sending import ATTACHMENTS, ENCODED

# Each needs only those before it.
_PARTS = ("values", "patterns", "texts", "matchers", "comparing", "replies", "polling", "sending")
_SUMMARY = '"""Builds requests and compares responses, for the tests in this folder. Written by QA-GPT."""'
_PLAIN_NAME = re.compile(r"(?!(.*/)?test).*\.(txt|log|md|csv|tsv|json|xml|html|svg|ya?ml)")
_PLAIN_TEXT = re.compile(r"[^\r\0\ufeff]*\n")
PACKAGE = '"""Acceptance tests."""\n'


def support_import(name: str) -> str:
    return f"from .{SUPPORT_MODULE} import {name}"


def support_files(files: Files, planned: Iterable[str] = ()) -> Files:
    """What these files import and lack: the support module, and the package that makes it importable."""
    folders = {PurePosixPath(path).parent for path, text in files.items() if support_import("") in text}
    folders |= {PurePosixPath(path).parent for path in planned if path.endswith(f"/{SUPPORT_MODULE}.py")}
    needed = {"__init__.py": PACKAGE, f"{SUPPORT_MODULE}.py": support_source()} if folders else {}
    beside = {str(folder / name): text for folder in sorted(folders) for name, text in needed.items()}
    return {path: text for path, text in beside.items() if path not in files}


def attached_files(files: Files, attachments: Mapping[str, str]) -> Files:
    """The ticket's files, given in base64, as they are kept beside each support module."""
    folders = [PurePosixPath(path).parent for path in files if path.endswith(f"/{SUPPORT_MODULE}.py")]
    return attached_in(folders, attachments)


def attached_in(folders: Iterable[PurePosixPath], attachments: Mapping[str, str]) -> Files:
    kept = dict(_kept(name, b64decode(encoded)) for name, encoded in attachments.items())
    return {str(folder / ATTACHMENTS / name): text for folder in folders for name, text in kept.items()}


def _kept(name: str, data: bytes) -> tuple[str, str]:
    """As it is only where no editor, Git setting or pytest would change or collect it."""
    with suppress(UnicodeDecodeError):
        if _PLAIN_NAME.fullmatch(name) and len(data) < 64 * KB and _PLAIN_TEXT.fullmatch(data.decode()):
            return name, data.decode()
    return name + ENCODED, encodebytes(data).decode()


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
