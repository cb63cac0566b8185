"""Every fixture that the code asks for is defined somewhere."""

import ast
import re
from collections.abc import Iterator

from qagpt.documents.checks.rule import Basis, Rule, listed
from qagpt.documents.code import Code
from qagpt.documents.findings import Finding
from qagpt.documents.imports import imports_of
from qagpt.documents.syntax import Function, keyword, last_name, required_parameters, text_of

UNKNOWN = Rule("unknown-fixture", "error", "Define it, or ask for one that exists.")

# Those of pytest, pytest-base-url and pytest-playwright.
_PROVIDED = re.compile(
    r"self|cls|request|pytestconfig|cache|cap(sys|fd)(binary)?|capteesys|caplog|monkeypatch|recwarn|subtests"
    r"|tmp(_path|dir)(_factory)?|record_\w+|doctest_namespace|base_url|page|(new_)?context|playwright|device"
    r"|browser(_name|_channel|_type|_context_args|_type_launch_args)?|launch_browser|output_path"
    r"|is_(chromium|firefox|webkit)|connect_options"
)


def check(code: Code, basis: Basis) -> Iterator[Finding]:
    if not basis.plan:
        return
    codebase = basis.context.codebase
    known = {unit.fixture for unit in code.program.units} | {each.alias for each in imports_of(code)}
    known |= {each.name for each in (codebase.symbols if codebase else ()) if each.kind == "fixture"}
    askers = [(test.file, test.function, test.owner) for test in code.tests]
    fixtures = (each for each in code.program.units if each.fixture)
    askers += [(each.file, each.node, None) for each in fixtures if isinstance(each.node, Function)]
    # A test's parameters reach the fixtures that it uses, too.
    rows = {
        name for test in code.tests for each in test.function.decorator_list for name in _parametrized(each)
    }
    for file, function, owner in askers:
        decorators = [*function.decorator_list, *(owner.decorator_list if owner else ())]
        if any(last_name(each) not in ("parametrize", "fixture", "usefixtures") for each in decorators):
            # Another decorator, such as mock.patch, may fill a parameter.
            continue
        given = {name for each in decorators for name in _parametrized(each)}
        given |= set() if function.name.startswith("test") else rows
        asked = [name for name in required_parameters(function.args) if name not in given]
        if unknown := [name for name in asked if name not in known and not _PROVIDED.fullmatch(name)]:
            # A repository's plugins bring fixtures that its source doesn't show.
            yield UNKNOWN.at(
                file, function.lineno, f"There is no fixture {listed(unknown)}.", sure=not codebase
            )


def _parametrized(decorator: ast.expr) -> list[str]:
    if not isinstance(decorator, ast.Call) or last_name(decorator) != "parametrize":
        return []
    names = decorator.args[0] if decorator.args else keyword(decorator, "argnames")
    return re.findall(r"\w+", " ".join(map(text_of, ast.walk(names)))) if names else []
