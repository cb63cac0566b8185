"""The suite's folders. Each holds files one level down, so that `..` is the suite from any of them."""

from collections.abc import Collection, Iterable
from pathlib import PurePosixPath

from qagpt.documents.code import SUPPORT_FOLDER, is_test_file

PAGES, FIXTURES, DOCUMENTS = "pages", "shared", "documents"
SHARED_FOLDERS = (PAGES, FIXTURES, SUPPORT_FOLDER)
_MARKER = f"/{SUPPORT_FOLDER}/__init__.py"
# Where the runtime, too, takes code for the tests' own.
_TEST_FOLDERS = ("tests", "test", "e2e")
# pytest doesn't look into the last four.
_RESERVED = (*SHARED_FOLDERS, "conftest", "build", "dist", "venv", "node_modules")


def root_of(paths: Iterable[str]) -> str:
    """The suite that a ticket's files belong to. Empty for tests that stand alone."""
    return min((path.removesuffix(_MARKER) for path in paths if path.endswith(_MARKER)), default="")


def is_shared(path: str, root: str) -> bool:
    if not (root and path.startswith(f"{root}/")):
        return False
    first, _, rest = path.removeprefix(f"{root}/").partition("/")
    return first in SHARED_FOLDERS if rest else first in ("conftest.py", "__init__.py")


def new_root(paths: Collection[str]) -> str:
    """Among the team's own tests, so that their conftest.py reaches it."""
    files = (PurePosixPath(path) for path in paths if is_test_file(path) or path.endswith("/conftest.py"))
    used = {parent for file in files for parent in file.parents if parent.name in _TEST_FOLDERS}
    nearest = sorted(used, key=lambda each: (len(each.parts), _TEST_FOLDERS.index(each.name), each))
    root = f"{nearest[0] if nearest else 'tests'}/acceptance"
    while any(path.startswith((f"{root}/", f"{root}.py")) for path in paths):
        root += "_suite"
    return root


def ticket_folder(root: str, name: str) -> str:
    folder = name.replace("-", "_")
    return f"{root}/ticket_{folder}" if folder in _RESERVED or folder[0].isdigit() else f"{root}/{folder}"
