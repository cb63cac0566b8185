"""The pytest-playwright folder of a suite that has run."""

from dataclasses import dataclass, replace
from itertools import groupby
from textwrap import indent

from qagpt.browser.codegen.signing_in import SignInCode
from qagpt.browser.suite.plan import Case, Suite
from qagpt.codegen.browser_fixtures import browser_fixtures
from qagpt.codegen.pages import VERDICTS, Found, PageObjects
from qagpt.codegen.source import docstring, identifier, import_block, literal, unused
from qagpt.documents.kinds import Files
from qagpt.notation.variables import ENVIRONMENT_PREFIX, VARIABLE, name_of, names_in, sole_variable

FILE_LINES = 250
HEADER = "Generated from the suite"
BIND = '''\
@pytest.fixture
def bind():
    """Fill in a text's {{variables}} from the data row, else from the environment."""
    unique = uuid.uuid4().hex[:8]

    def filled(text, row=None):
        def value(variable):
            name = variable[1]
            if row and name in row:
                return filled(row[name])
            if name == "unique":
                return unique
            return os.environ[f"QAGPT_VAR_{name.upper()}"]

        return re.sub(r"\\{\\{(\\w+)\\}\\}", value, text)

    return filled
'''
SIGNED_IN = '@pytest.mark.usefixtures("start_signed_in")'
SIGNED_OUT = "@pytest.mark.browser_context_args(storage_state=None)"


@dataclass(frozen=True)
class Run:
    """A case, its verdict, and the route and locator of each step that was reached."""

    case: Case
    verdict: str
    reached: list[tuple[str, Found | None]]


@dataclass(frozen=True)
class _Test:
    name: str
    source: str
    imports: set[str]


def generate(
    suite: Suite, runs: list[Run], base_url: str, sign_in: SignInCode | None = None
) -> tuple[Files, dict[str, str]]:
    """The files, and each tc_id's pytest node id."""
    pages = PageObjects(f"{suite.folder}/pages", ".pages")
    files: Files = dict.fromkeys(["tests/__init__.py", f"{suite.folder}/__init__.py"], "")
    tests: dict[str, _Test] = {}
    names: set[str] = set()
    for tc_id, rows in groupby(runs, key=lambda run: run.case.tc_id):
        names.add(name := unused(f"test_{identifier(tc_id, 'case')}", names))
        tests[tc_id] = _test(name, list(rows), pages, sign_in is not None)
    files[f"{suite.folder}/conftest.py"] = _conftest(suite, base_url, sign_in, pages)
    node_ids: dict[str, str] = {}
    for batch in _batches(tests):
        path = (
            unused(f"{suite.folder}/test_{identifier(suite.req_id, 'suite')}", {file[:-3] for file in files})
            + ".py"
        )
        imports = import_block(line for test in batch.values() for line in test.imports)
        header = "\n\n".join(filter(None, [docstring(f"{HEADER} {suite.req_id}."), imports]))
        files[path] = "\n\n\n".join([header, *(test.source for test in batch.values())]) + "\n"
        node_ids |= {tc_id: f"{path}::{test.name}" for tc_id, test in batch.items()}
    return files | pages.files(), node_ids


def _batches(tests: dict[str, _Test]) -> list[dict[str, _Test]]:
    batches: list[dict[str, _Test]] = []
    lines = FILE_LINES
    for tc_id, test in tests.items():
        length = test.source.count("\n") + 3
        if lines + length > FILE_LINES:
            batches.append({})
            lines = 0
        batches[-1][tc_id] = test
        lines += length
    return batches


def _conftest(suite: Suite, base_url: str, sign_in: SignInCode | None, pages: PageObjects) -> str:
    imports, fixtures = browser_fixtures(".pages", base_url)
    imports |= {"import re", "import uuid", "from playwright.sync_api import expect"}
    sources, variables = [fixtures, BIND], suite.variables
    if sign_in:
        more_imports, source = sign_in.fixtures(pages)
        imports |= more_imports
        sources.append(source)
        variables |= sign_in.variables
    needed = ", ".join(ENVIRONMENT_PREFIX + name for name in sorted(variables))
    header = docstring(f"Browser set-up. The tests read {needed}." if needed else "Browser set-up.")
    top = f"{header}\n\n{import_block(imports)}\n\nexpect.set_options(timeout=10_000)\n"
    return "\n\n".join([top, *sources])


def _test(name: str, rows: list[Run], pages: PageObjects, has_sign_in: bool) -> _Test:
    case = rows[0].case
    expression = _Expressions([run.case for run in rows])
    code = pages.case(expression, max((run.verdict for run in rows), key=VERDICTS.index))
    body = [docstring(f"{case.tc_id} ({case.req_id}): {case.title or _title(case)}")]
    for index, step in enumerate([*case.opening, *case.steps]):
        route, found = _agreed([run.reached[index] for run in rows if index < len(run.reached)])
        lines = code.lines(step, found, route)
        if step.action == "upload":
            lines[-1] = lines[-1].replace(
                ".set_input_files(", '.set_input_files(Path(__file__).parent / "uploads" / '
            )
            code.imports.add("from pathlib import Path")
        body += lines
    decorators = [_parametrize(rows)] * (case.row_id is not None)
    decorators += [SIGNED_IN] * has_sign_in if case.sign_in else [SIGNED_OUT]
    fixtures = ["page", *["bind"] * expression.binds, *["row"] * (case.row_id is not None)]
    source = [*decorators, f"def {name}({', '.join(fixtures)}):", indent("\n".join(body), "    ")]
    return _Test(name, "\n".join(source), code.imports | ({"import pytest"} if decorators else set()))


def _title(case: Case) -> str:
    last = case.steps[-1]
    return f"shows {last.target}" if last.action == "expect_text" else str(last)


def _agreed(reached: list[tuple[str, Found | None]]) -> tuple[str, Found | None]:
    """Where the rows of a case needed different locators, only the name serves them all."""
    finds = [found for _, found in reached if found]
    route = reached[0][0] if reached else ""
    if len({found.code for found in finds}) > 1:
        return route, replace(finds[0], code="")
    return route, finds[0] if finds else None


def _parametrize(rows: list[Run]) -> str:
    used = {
        name
        for step in [*rows[0].case.opening, *rows[0].case.steps]
        for text in step.texts
        for name in names_in(text)
    }

    def parameter(case: Case) -> str:
        cells = (
            f"{literal(name)}: {literal(_respelled(text))}"
            for name, text in case.data.items()
            if name in used
        )
        return f"        pytest.param({{{', '.join(cells)}}}, id={literal(case.row_id or '')}),\n"

    return (
        '@pytest.mark.parametrize(\n    "row",\n    [\n'
        + "".join(parameter(run.case) for run in rows)
        + "    ],\n)"
    )


def _respelled(text: str) -> str:
    return VARIABLE.sub(lambda variable: "{{" + name_of(variable[1]) + "}}", text)


@dataclass
class _Expressions:
    """Turns a step's texts into Python, and notes whether any needs the `bind` fixture."""

    rows: list[Case]
    binds: bool = False

    def __call__(self, text: str) -> str:
        if not names_in(text):
            return literal(text)
        column = sole_variable(text)
        if column and all(column in case.data and not names_in(case.data[column]) for case in self.rows):
            return f"row[{literal(column)}]"
        self.binds = True
        uses_row = any(name in case.data for case in self.rows for name in names_in(text))
        return f"bind({literal(_respelled(text))}{', row' if uses_row else ''})"
