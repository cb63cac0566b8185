"""Everything that the scenarios compile to, before the plan gives it files and names."""

from dataclasses import dataclass, field

from qagpt.codegen.carried import PACKAGE, support_files
from qagpt.codegen.cases import Case, Scenarios
from qagpt.codegen.fixtures import Fixtures
from qagpt.codegen.flows import with_visitors
from qagpt.codegen.function import Function, module
from qagpt.codegen.helpers import PYTEST
from qagpt.codegen.joined import joined_files
from qagpt.codegen.pages import PageObjects
from qagpt.codegen.roles import role_fixtures
from qagpt.codegen.scope import Scope
from qagpt.documents.kinds import Files
from qagpt.notation.examples import Example
from qagpt.target import Target

# A relative import works under each of pytest's import modes, and can't find the team's own `pages`.
_PAGES = ".pages"


@dataclass(frozen=True)
class Project:
    scenarios: Scenarios
    # By case id.
    tests: dict[str, Function]
    # Everything but the test modules, not yet formatted, and what each is for.
    support: Files
    purposes: dict[str, str]
    page_objects: str
    # What it uses of the team's own: each name, with its file if that is known.
    borrowed: dict[str, str] = field(default_factory=dict)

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
    fixtures.functions |= role_fixtures(asked, target, fixtures.library, scenarios.api_url)
    if scenarios.suite:
        borrowed = {page.name: page.path for page in pages.borrowed} | fixtures.borrowed(tests.values())
        files = joined_files(tests.values(), fixtures, scenarios.suite.root, scenarios.suite.folder)
        return Project(scenarios, tests, *files, pages.signatures(), borrowed)
    support, purposes, conftest = {}, {}, ""
    snippets = fixtures.snippets(tests.values())
    if snippets or fixtures.functions:
        conftest = module("Fixtures that the tests share.", fixtures.functions, [*snippets.values(), PYTEST])
        support[f"{folder}/conftest.py"], purposes[f"{folder}/conftest.py"] = conftest, "shared fixtures"
    imports = "\n".join(line for each in tests.values() for line in each.imports)
    for path, text in support_files({f"{folder}/conftest.py": conftest + imports}).items():
        support[path], purposes[path] = text, "supports the tests' requests and checks"
    if "browser" not in snippets:
        return Project(scenarios, tests, support, purposes, "")
    support |= {f"{folder}/__init__.py": PACKAGE, **pages.files()}
    purposes |= {f"{folder}/__init__.py": "lets the tests import their page objects", **pages.purposes()}
    return Project(scenarios, tests, support, purposes, pages.signatures())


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
