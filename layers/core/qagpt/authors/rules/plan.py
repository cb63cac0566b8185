"""Writes the code plan, from the approved Gherkin."""

import re
import sys
from collections.abc import Iterable

from qagpt.acceptance.memory import Home
from qagpt.authors.base import Brief
from qagpt.authors.rules.code import compile_project, read_layout
from qagpt.authors.rules.joining import as_shared, suite_for
from qagpt.authors.rules.scenarios import read_scenarios
from qagpt.codegen.cases import Case
from qagpt.codegen.layout import Layout, lay_out
from qagpt.codegen.naming import slug
from qagpt.codegen.project import Project
from qagpt.codegen.tidy import tidy
from qagpt.documents.kinds import Files, Kind
from qagpt.markdown.writing import document, table

_CHECKLIST = (
    "Each automated scenario has one test, whose docstring names its case and requirements.",
    "Every expected value comes from the approved scenarios.",
    "Clean-up runs after a failure too.",
    "No secret is written in the code.",
    "The files are clean under ruff, and run under plain pytest.",
)
_CONVENTIONS = {
    "Test Data": "Values stand in the tests, rows are parameters, and secrets come from the environment.",
    "Naming": "A test is named after its scenario. To rename a test or a file, edit it above.",
    "Complexity": "Low: each test is a straight sequence of calls and assertions.",
    "Validation Checklist": "\n".join(f"- [ ] {item}" for item in _CHECKLIST),
}


def write_plan(brief: Brief, earlier_plan: str) -> str:
    features = brief.approved[Kind.TEST_CASES]
    feature = read_scenarios(features).feature
    folder, earlier = read_layout(earlier_plan) if earlier_plan else (_folder(feature, brief), {})
    suite = suite_for(earlier_plan, brief.knowledge)
    home, folder = brief.knowledge.home if suite else None, suite.folder if suite else folder
    project = compile_project(features, brief.target, folder, suite, brief.plain)
    kept = _kept_names(project, earlier, brief.approved_before(Kind.TEST_CASES))
    names = _name_tests(project.scenarios.cases, kept)
    layout = lay_out(names, _sizes(project, names), f"{folder}/test_{slug(feature)}", earlier)
    # With nothing automated the plan still lists one file, which says so.
    layout = layout or {f"{folder}/test_{slug(feature)}.py": {}}
    files = tidy(project.support | {path: project.module(tests) for path, tests in layout.items()})
    rows = [
        (case, f"`{path}`", f"`{name}`") for path, tests in layout.items() for case, name in tests.items()
    ]
    page_objects = project.page_objects
    sections = {
        "File Structure": "\n".join(_entry(path, text, project, home) for path, text in files.items()),
        "Page Objects": f"```python\n{page_objects.strip()}\n```" if page_objects else "None.",
        "Scenario Map": table([("Case", "File", "Test"), *rows]),
        "Utility Reuse": _reuse(project, brief),
        "Imports": _imports(files),
    }
    return document(f"Code plan: {feature}", sections | _CONVENTIONS)


def _folder(feature: str, brief: Brief) -> str:
    """One of the ticket's own, wherever its conftest.py could meet the team's tests or another ticket's."""
    existing = brief.knowledge.codebase.paths if brief.knowledge.codebase else ()
    origin = brief.ticket.origin
    if not origin and not any(path.startswith("tests/") for path in existing):
        return "tests"
    folder = f"tests/{slug(brief.ticket.req_id if origin else feature, 30)}_acceptance"
    while any(path.startswith(f"{folder}/") for path in existing):
        folder += "_new"
    return folder


def _name_tests(cases: Iterable[Case], kept: dict[str, str]) -> dict[str, str]:
    """By case id. `kept` are the names that some already have."""
    names, taken = {}, set(kept.values())
    for case in cases:
        name = f"test_{slug(case.title, 60, slug(case.id))}"
        names[case.id] = kept.get(case.id) or (f"{name}_{slug(case.id)}" if name in taken else name)
        taken.add(names[case.id])
    return names


def _kept_names(project: Project, earlier: Layout, earlier_features: Files) -> dict[str, str]:
    """A test keeps its name, unless that came from a title which has changed."""
    planned = {case: name for tests in earlier.values() for case, name in tests.items()}
    old = read_scenarios(earlier_features).cases if earlier_features else []
    titles, derived = {case.id: case.title for case in project.scenarios.cases}, _name_tests(old, {})
    stale = {
        case.id
        for case in old
        if titles.get(case.id) != case.title and planned.get(case.id) == derived[case.id]
    }
    return {case: name for case, name in planned.items() if case not in stale}


def _sizes(project: Project, names: dict[str, str]) -> dict[str, int]:
    """Each test's formatted lines, with those of the imports that no earlier test has."""
    sources = tidy({f"{case}.py": project.tests[case].source(name) for case, name in names.items()}).values()
    sizes, imported = {}, set[str]()
    for case, source in zip(names, sources, strict=True):
        sizes[case] = source.count("\n") + 2 + len(project.tests[case].imports - imported)
        imported |= project.tests[case].imports
    return sizes


def _reuse(project: Project, brief: Brief) -> str:
    symbols = brief.knowledge.codebase.symbols if brief.knowledge.codebase else ()
    fixtures = {each.name: each.path for each in symbols if each.kind == "fixture"}
    rows = [
        (f"`{name}`", path or fixtures.get(name) or "a plugin") for name, path in project.borrowed.items()
    ]
    return table([("Name", "From"), *rows]) if rows else "None: the tests use only what their examples name."


def _imports(files: Files) -> str:
    statement = re.compile(r"^ *(?:from (\w[\w.]*) import |import (\w[\w.]*))", re.MULTILINE)
    python = (text for path, text in files.items() if path.endswith(".py"))
    modules = {"".join(found) for text in python for found in statement.findall(text)}
    others = sorted(name for name in modules if name.partition(".")[0] not in sys.stdlib_module_names)
    return "\n".join(["- The standard library", *(f"- `{name}`" for name in others)])


def _entry(path: str, text: str, project: Project, home: Home | None) -> str:
    if home and path in home.shared:
        present, text = home.shared[path], as_shared(path, text, home)
        added = max(text.count("\n") - present.count("\n"), 0)
        mark = "[EXISTING - REUSE]" if text == present else f"[EXTEND] (~{added} lines)"
        return f"- `{path}` {mark}: {project.purposes[path]}"
    lines = text.count("\n")
    estimate = lines if lines > 290 else -(-lines // 10) * 10
    return f"- `{path}` [NEW] (~{estimate} lines): {project.purposes.get(path, 'tests')}"
