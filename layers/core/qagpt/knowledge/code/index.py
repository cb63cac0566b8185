"""Indexing a repository."""

import configparser
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

from qagpt.acceptance.memory import Kept, read_kept
from qagpt.documents.code import is_copied
from qagpt.documents.context import Codebase
from qagpt.documents.kinds import SPEC_FILE
from qagpt.knowledge.code.module import read_module
from qagpt.knowledge.code.redaction import hide_in_text
from qagpt.knowledge.code.symbols import name_modules, symbols_of
from qagpt.knowledge.context import Repository
from qagpt.knowledge.source import source_files
from qagpt.limits import DOCUMENT_BYTES

# In pytest's order of precedence.
PYTEST_SECTIONS = (
    ("pytest.toml", "pytest"),
    ("pytest.ini", "pytest"),
    ("pyproject.toml", "tool.pytest.ini_options"),
    ("pyproject.toml", "tool.pytest"),
    ("tox.ini", "pytest"),
    ("setup.cfg", "tool:pytest"),
)
SHOWN_OPTIONS = ("testpaths", "pythonpath", "python_files", "addopts", "markers", "asyncio_mode")


def index_repository(repo: Path) -> tuple[Repository, Kept]:
    """A ticket's own files and QA-GPT's support code are nothing to reuse, so they are not indexed."""
    paths = source_files(repo)
    kept = read_kept(repo, paths)
    # A run's output folder may lie inside the repository, with copies of its files.
    folders = (path.removesuffix(SPEC_FILE) for path in paths if path.endswith(f"/{SPEC_FILE}"))
    copies = tuple(folder for folder in folders if (repo / folder / ".qagpt").is_dir())
    paths = [path for path in paths if not path.startswith(copies)]
    tickets = {path for ticket in kept.tickets.values() for path in ticket.files}
    offered = (p for p in paths if p.endswith(".py") and p not in tickets and not is_copied(p))
    python = [p for p in offered if (repo / p).stat().st_size <= DOCUMENT_BYTES]
    modules = [module for path in python if (module := read_module(path, (repo / path).read_bytes()))]
    options = _pytest_options(repo, paths)
    name_modules(modules, paths, options.get("pythonpath", "").split(), repo.resolve().name)
    codebase = Codebase(tuple(paths), symbols_of(modules))
    return Repository(codebase=codebase, modules=modules, pytest_options=options), kept


def _pytest_options(repo: Path, paths: list[str]) -> dict[str, str]:
    sections = (_section(repo / file, name) for file, name in PYTEST_SECTIONS if file in paths)
    options = next(filter(None, sections), {})
    values = {key: options[key] for key in SHOWN_OPTIONS if key in options}
    texts = {key: " ".join(map(str, v)) if isinstance(v, list) else str(v) for key, v in values.items()}
    return {key: hide_in_text(" ".join(text.split())) for key, text in texts.items()}


def _section(file: Path, name: str) -> dict[str, Any]:
    with suppress(ValueError, KeyError, TypeError, configparser.Error):
        text = file.read_text(encoding="utf-8-sig")
        if file.suffix != ".toml":
            parser = configparser.ConfigParser(interpolation=None)
            parser.read_string(text)
            return dict(parser[name])
        table = tomllib.loads(text)
        for key in name.split("."):
            table = table[key]
        return dict(table)
    return {}
