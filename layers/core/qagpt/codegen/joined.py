"""A ticket's fixtures, helpers and page objects, laid out as its part of a repository's suite."""

from collections.abc import Collection

from qagpt.acceptance.places import FIXTURES, PAGES
from qagpt.codegen.fixtures import Fixtures
from qagpt.codegen.function import Function, helpers_for, module
from qagpt.codegen.helpers import HELPERS, PYTEST, Snippet
from qagpt.codegen.scaffold import with_suite_imports
from qagpt.documents.kinds import Files


def joined_files(
    tests: Collection[Function], fixtures: Fixtures, root: str, folder: str
) -> tuple[Files, dict[str, str]]:
    """Each file with its purpose. The functions come to import the helpers that they held.

    What follows from the profile alone has a file to itself, which two requests can both add.
    """
    snippets, functions = fixtures.snippets(tests), fixtures.functions
    snippets |= helpers_for([*tests, *functions.values(), *snippets.values()])
    for function in (*tests, *functions.values()):
        function.imports = {*map(with_suite_imports, function.imports), *_imports_of(function.helpers)}
        function.helpers = set()
    files, purposes = {}, {}

    def add(path: str, purpose: str, text: str) -> None:
        files[path], purposes[path] = text, purpose

    for name, snippet in snippets.items():
        lines = (*map(with_suite_imports, snippet.imports), *_imports_of(snippet.helpers))
        parts = [Snippet(snippet.source, lines), *[PYTEST] * (name not in HELPERS)]
        add(f"{root}/{FIXTURES}/{name}.py", "shared by every ticket", module("", {}, parts))
    for name in sorted(functions.keys() - fixtures.own):
        text = module("", {name: functions[name]}, [PYTEST])
        add(f"{root}/{FIXTURES}/{name}.py", "shared by every ticket, as the profile says", text)
    for page in fixtures.library.pages.written.values():
        text = with_suite_imports(page.source)
        add(f"{root}/{PAGES}/{page.module}.py", f"the page object {page.name}", text)
    if own := {name: function for name, function in functions.items() if name in fixtures.own}:
        text = module(f"Around each test of: {fixtures.feature}", own, [PYTEST])
        add(f"{folder}/conftest.py", "this ticket's set-up and clean-up", text)
    return files, purposes


def _imports_of(helpers: Collection[str]) -> list[str]:
    return [f"from ..{FIXTURES}.{name} import {name}" for name in helpers]
