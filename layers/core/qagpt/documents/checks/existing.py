"""Finding the team's own version of something that is about to be written."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from qagpt.documents.context import Codebase, Symbol

_DECORATION = re.compile(r"^(new|my)|(pageobject|object|page|pom|screen|form|helper|v?2)+$")


def essence(name: str) -> str:
    """The same for LoginPage, login_page and SignInPageObject."""
    return _DECORATION.sub("", name[:200].replace("_", "").lower()).replace("signin", "login")


def page_objects(codebase: Codebase) -> dict[str, Symbol]:
    pages = (each for each in codebase.symbols if each.kind == "page_object")
    return {essence(each.name): each for each in pages if essence(each.name)}


def utilities(codebase: Codebase, new_files: Iterable[str]) -> dict[str, Symbol]:
    """The fixtures and test helpers that the new files could use, by name."""
    folders = {parent for path in new_files for parent in PurePosixPath(path).parents}
    return {each.name: each for each in codebase.symbols if _is_within_reach(each, folders)}


def _is_within_reach(symbol: Symbol, folders: set[PurePosixPath]) -> bool:
    path = PurePosixPath(symbol.path)
    if symbol.kind == "fixture":
        # A suite's conftest.py offers all that its folder shared/ holds.
        is_offered = path.parent.name == "shared" and path.parent.parent in folders
        return not symbol.path or is_offered or (path.name == "conftest.py" and path.parent in folders)
    is_support = symbol.path.startswith(("tests/", "test/")) and path.name != "conftest.py"
    return is_support and symbol.kind in ("class", "function", "page_object")
