"""Everything that the scenarios compile to, before the plan gives it files and names."""

from dataclasses import dataclass, field

from qagpt.acceptance.places import FIXTURES, PAGES
from qagpt.codegen.carried import PACKAGE, support_files
from qagpt.codegen.cases import Case, InSuite, Scenarios
from qagpt.codegen.fixtures import Fixtures, with_visitors
from qagpt.codegen.function import Function, helpers_for, module
from qagpt.codegen.helpers import HELPERS, PYTEST, Snippet
from qagpt.codegen.pages import PageObjects
from qagpt.codegen.scaffold import with_suite_imports
from qagpt.codegen.scope import Scope
from qagpt.codegen.signing_in import role_fixtures
from qagpt.documents.kinds import Files
from qagpt.notation.examples import Example
from qagpt.target import Target

# A relative import works under each of pytest's import modes, and can't find the team's own `pages`.
_PAGES = ".pages"


@dataclass
class Project:
    scenarios: Scenarios
    # By case id.
    tests: dict[str, Function]
    # Everything but the test modules, not yet formatted, and what each is for.
    support: Files = field(default_factory=dict)
    purposes: dict[str, str] = field(default_factory=dict)
    page_objects: str = ""
    # What it uses of the team's own: each name, with its file if that is known.
    borrowed: dict[str, str] = field(default_factory=dict)

    def add(self, path: str, purpose: str, text: str) -> None:
        self.support[path], self.purposes[path] = text, purpose

    def module(self, names: dict[str, str], summary: str = "") -> str:
        """The tests of these cases, under these names."""
        tests = {name: self.tests[case] for case, name in names.items()}
        kind = "Acceptance tests" if self.tests else "No case has an example, so there are no tests"
        return module(summary or f"{kind}: {self.scenarios.feature}", tests)


def compile_cases(scenarios: Scenarios, target: Target, folder: str) -> Project:
    scenarios = with_visitors(scenarios, target)
    pages = PageObjects(f"{folder}/pages", _PAGES, scenarios.uploads, scenarios.suite, dict(scenarios.plain))
    fixtures = Fixtures(scenarios, target, pages)
    tests = {case.id: _test(case, fixtures) for case in scenarios.cases}
    asked = fixtures.asked_by(tests.values())
    fixtures.functions |= role_fixtures(asked, target, pages, scenarios.api_url)
    project = Project(scenarios, tests)
    if scenarios.suite:
        _join_suite(project, fixtures, pages, scenarios.suite)
    else:
        _stand_alone(project, fixtures, pages, folder)
    return project


def _stand_alone(project: Project, fixtures: Fixtures, pages: PageObjects, folder: str) -> None:
    snippets, conftest = fixtures.snippets(project.tests.values()), ""
    if snippets or fixtures.functions:
        conftest = module("Fixtures that the tests share.", fixtures.functions, [*snippets.values(), PYTEST])
        project.add(f"{folder}/conftest.py", "shared fixtures", conftest)
    imports = "\n".join(line for each in project.tests.values() for line in each.imports)
    for path, text in support_files({f"{folder}/conftest.py": conftest + imports}).items():
        project.add(path, "supports the tests' requests and checks", text)
    if "browser" in snippets:
        project.add(f"{folder}/__init__.py", "lets the tests import their page objects", PACKAGE)
        project.support |= pages.files()
        project.purposes |= pages.purposes()
        project.page_objects = pages.signatures()


def _join_suite(project: Project, fixtures: Fixtures, pages: PageObjects, suite: InSuite) -> None:
    """The functions come to import the helpers that they held.

    What follows from the profile alone has a file to itself, which two requests can both add.
    """
    tests, functions, shared = project.tests.values(), fixtures.functions, f"{suite.root}/{FIXTURES}"
    project.page_objects = pages.signatures()
    project.borrowed = {page.name: page.path for page in pages.borrowed} | fixtures.borrowed(tests)
    snippets = fixtures.snippets(tests)
    snippets |= helpers_for([*tests, *functions.values(), *snippets.values()])
    for function in (*tests, *functions.values()):
        function.imports, function.helpers = set(_imports_in_suite(function)), set()
    for name, snippet in snippets.items():
        parts = [Snippet(snippet.source, _imports_in_suite(snippet)), *[PYTEST] * (name not in HELPERS)]
        project.add(f"{shared}/{name}.py", "shared by every ticket", module("", {}, parts))
    for name in sorted(functions.keys() - fixtures.own):
        text = module("", {name: functions[name]}, [PYTEST])
        project.add(f"{shared}/{name}.py", "shared by every ticket, as the profile says", text)
    for page in pages.written.values():
        text = with_suite_imports(page.source)
        project.add(f"{suite.root}/{PAGES}/{page.module}.py", f"the page object {page.name}", text)
    if own := {name: function for name, function in functions.items() if name in fixtures.own}:
        text = module(f"Around each test of: {project.scenarios.feature}", own, [PYTEST])
        project.add(f"{suite.folder}/conftest.py", "this ticket's set-up and clean-up", text)


def _imports_in_suite(code: Function | Snippet) -> tuple[str, ...]:
    helpers = (f"from ..{FIXTURES}.{name} import {name}" for name in code.helpers)
    return (*map(with_suite_imports, code.imports), *helpers)


def _test(case: Case, fixtures: Fixtures) -> Function:
    body = fixtures.body_of(case)
    scope, function = body.scope, body.function(f"{case.id} ({', '.join(case.requirements)}): {case.title}")
    if used := fixtures.names_for(case):
        marker = f"@{scope.library('pytest')}.mark.usefixtures"
        function.decorators.append(f"{marker}({', '.join(map(repr, used))})")
    if case.row_ids and not scope.parameters:
        scope.parameters["row_id"] = list(map(repr, case.row_ids))
    if scope.parameters:
        function.decorators.append(_parametrize(scope, list(case.row_ids) or _row_ids(case.example)))
        function.arguments += scope.parameters
    return function


def _parametrize(scope: Scope, ids: list[str]) -> str:
    rows = zip(*scope.parameters.values(), (f"id={row_id!r}" for row_id in ids), strict=True)
    values = "".join(f"pytest.param({', '.join(row)}), " for row in rows)
    names = tuple(scope.parameters) if len(scope.parameters) > 1 else next(iter(scope.parameters))
    return f"@{scope.library('pytest')}.mark.parametrize({names!r}, [{values}])"


def _row_ids(example: Example) -> list[str]:
    """The column `row_id`, or else the first that the example doesn't use, names the rows."""
    assert example.table
    used = {use.name for use in example.uses} - {"row_id"}
    for name in sorted(example.columns, key=lambda column: column != "row_id"):
        cells = example.table.column(name)
        if name not in used and all(cells) and len(set(cells)) == len(cells):
            return cells
    return [f"row-{number}" for number in range(1, len(example.table.rows) + 1)]
