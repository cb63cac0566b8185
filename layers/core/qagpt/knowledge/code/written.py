"""The symbols in a codebase map that people wrote."""

import logging
import re
from collections.abc import Iterator
from itertools import zip_longest
from textwrap import dedent

from qagpt.documents.context import Codebase
from qagpt.knowledge.code.module import read_module
from qagpt.knowledge.code.symbols import name_modules, symbols_of
from qagpt.knowledge.context import UNPLACED, Module
from qagpt.markdown.parser import block_tokens

PYTHON_PATH = re.compile(r"(?<![\w./\\<>*-])[\w./\\-]+\.py\b")
PATH_COMMENT = re.compile(r"^#+ *(?:\w+: *)?([\w./\\-]+\.py)\b.*$", re.MULTILINE)
DECLARATION = re.compile(
    r"(\s*(?:(?:async )?def \w+\(.*\)|class \w+(?:\(.*\))?|\))(?: *->[^:#]+?)?) *:? *(?:#.*)?"
)

logger = logging.getLogger(__name__)


def written_codebase(markdown: str, file: str) -> Codebase | None:
    modules = []
    for path, code, line in _blocks(markdown):
        if module := read_module(path, code) or read_module(path, _with_bodies(code)):
            modules.append(module)
        else:
            logger.warning("%s:%s: this block is not valid Python, so the checks don't see it.", file, line)
    if not any(module.definitions for module in modules):
        return None
    _locate_by_imports(modules)
    mentioned = [path for path in map(_posix, PYTHON_PATH.findall(markdown)) if "/" in path]
    paths = sorted({module.path for module in modules if module.path}.union(mentioned))
    name_modules([module for module in modules if module.path], paths, ["."], "")
    for module in modules:
        module.path = module.path or UNPLACED
    return Codebase(tuple(paths), symbols_of(modules))


def _blocks(markdown: str) -> Iterator[tuple[str, str, int]]:
    """Python blocks, each with the file that a comment in it, or the text or a heading above it, names."""
    by_level: dict[int, str] = {}
    level = 0
    for token in block_tokens(markdown):
        if token.type == "heading_open":
            level = int(token.tag[1])
            by_level = {above: path for above, path in by_level.items() if above < level}
        elif token.type == "inline" and (found := PYTHON_PATH.search(token.content)):
            by_level[level] = found[0]
        elif token.type == "fence" and token.map and re.match(r"py|$", token.info):
            path = by_level[max(by_level)] if by_level else ""
            pieces = [path, *PATH_COMMENT.split(dedent(token.content))]
            for path, code in zip(pieces[::2], pieces[1::2], strict=True):
                if re.search(r"\b(def|class|import) |=", code):
                    yield _posix(path), code, token.map[0] + 1


def _with_bodies(code: str) -> str:
    """People list signatures with no body, and often with no colon."""
    lines = [line for line in code.splitlines() if line.strip() and not line.lstrip().startswith("#")]
    mended = []
    for line, following in zip_longest(lines, lines[1:], fillvalue=""):
        declaration = DECLARATION.fullmatch(line)
        if declaration and declaration[1].strip() != ")":
            has_body = len(following) - len(following.lstrip()) > len(line) - len(line.lstrip())
            line = declaration[1] + (":" if has_body else ": ...")
        mended.append(line)
    return "\n".join(mended)


def _locate_by_imports(modules: list[Module]) -> None:
    """A block that names no file belongs where the map imports one of its definitions from."""
    homes = {one.name: one.module for module in modules for one in module.imports if one.name}
    for module in modules:
        home = next((homes[found.name] for found in module.definitions if found.name in homes), "")
        if not module.path and home and not home.startswith("."):
            module.path = home.replace(".", "/") + ".py"


def _posix(path: str) -> str:
    return path.replace("\\", "/").removeprefix("./")
