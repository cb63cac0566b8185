"""The files of a repository's suite that no author writes, and the imports that lead to what is shared."""

import re
from functools import cache
from pathlib import PurePosixPath

from qagpt.acceptance.memory import Home
from qagpt.acceptance.needs import needed
from qagpt.acceptance.places import FIXTURES, PAGES
from qagpt.acceptance.seals import SUPPORT_VERSION, reconciled, sealed
from qagpt.codegen.carried import attached_in, support_source
from qagpt.codegen.carried import support_files as support_files_beside
from qagpt.codegen.function import docstring
from qagpt.codegen.tidy import tidy
from qagpt.documents.code import SUPPORT_FOLDER, SUPPORT_MODULE, is_test_file
from qagpt.documents.kinds import Files
from qagpt.runtime.carried import support_files
from qagpt.ticket import Ticket

_CONFTEST = f'''"""Gives every test here the fixtures in {FIXTURES}/. To add one, add a file there."""

from importlib import import_module
from pathlib import Path

for _file in sorted(Path(__file__).with_name("{FIXTURES}").glob("[!_]*.py")):
    _module = import_module(f".{FIXTURES}.{{_file.stem}}", __package__)
    globals().update(
        {{name: value for name, value in vars(_module).items() if name[0] != "_"}}
    )
'''
_ALWAYS = {
    "__init__.py": '"""Acceptance tests: a folder for each ticket, and what they share."""\n',
    "conftest.py": _CONFTEST,
    f"{SUPPORT_FOLDER}/__init__.py": (
        f'"""What lets these tests run without QA-GPT."""\n\nVERSION = {SUPPORT_VERSION}\n'
    ),
}
_PACKAGES = {
    f"{PAGES}/__init__.py": '"""One page object for each page."""\n',
    f"{FIXTURES}/__init__.py": '"""The fixtures and helpers that tickets share, each in its own file."""\n',
}
_RELATIVE_IMPORT = re.compile(rf"^from \.({PAGES}\.)?(\w+)(?= import )", re.MULTILINE)


def with_suite_imports(text: str) -> str:
    """Code that was written to stand beside its support code and page objects, moved into a suite."""
    support = {PurePosixPath(name).stem for name in support_files() if "/" not in name} | {SUPPORT_MODULE}

    def moved(found: re.Match[str]) -> str:
        if found[2] in support:
            return f"from ..{SUPPORT_FOLDER}.{found[2]}"
        return f"from ..{PAGES}.{found[2]}" if found[1] else found[0]

    return _RELATIVE_IMPORT.sub(moved, text)


def joined(written: Files, home: Home, ticket: Ticket) -> Files:
    """A ticket's whole code, with its tests first. It runs with or without the repository."""
    files = {
        path: with_suite_imports(text) if str(PurePosixPath(path).parent.parent) == home.root else text
        for path, text in sorted(written.items(), key=lambda each: not is_test_file(each[0]))
    }
    files |= tidy(support_files_beside(files))
    users = {PurePosixPath(path).parent for path, text in files.items() if "attachment(" in text}
    return files | _scaffold(files, home, ticket) | attached_in(users, ticket.files)


def _scaffold(files: Files, home: Home, ticket: Ticket) -> Files:
    """All that a ticket's files need beside them, as the repository has it unless ours is newer."""
    ours = {f"{home.root}/{name}": text for name, text in _sealed_files().items()}
    wanted = {*needed(files, ours | home.shared, home.root), *(f"{home.root}/{name}" for name in _ALWAYS)}
    folders = {str(PurePosixPath(path).parent) for path in (*files, *wanted)}
    wanted |= {f"{folder}/__init__.py" for folder in folders} & ours.keys()
    found = {
        path: reconciled(path, home.shared.get(path), ours[path]) if path in ours else home.shared[path]
        for path in sorted(wanted - files.keys())
    }
    package = f"{home.folder}/__init__.py"
    if home.folder in folders and package not in files:
        found[package] = home.code.get(package, docstring(f"The tests of {ticket.key}.") + "\n")
    return found


@cache
def _sealed_files() -> Files:
    support = support_files() | {f"{SUPPORT_MODULE}.py": support_source()}
    files = tidy(_ALWAYS | _PACKAGES | {f"{SUPPORT_FOLDER}/{name}": text for name, text in support.items()})
    return {name: sealed(name, text) for name, text in files.items()}
