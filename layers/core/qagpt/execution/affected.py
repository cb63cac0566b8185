"""The tests that a change touches: in their own code, or in a helper, fixture or table that they use."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from qagpt.documents.code import is_test_file
from qagpt.documents.syntax import Function, fixture_name, is_autouse

# What applies to every test of a file without being named by one, and the file as a whole.
IMPLICIT, WHOLE = "", "*"
IMPLICIT_NAMES = ("pytestmark", "pytest_", "setup_module", "setup_function", "setUpModule")

# A file, and a name in it. A test method is "Class::method", and its class is all the rest of the class.
Place = tuple[str, str]


@dataclass
class Definition:
    # Without comments and layout.
    code: list[str] = field(default_factory=list)
    uses: set[str] = field(default_factory=set)
    # The last part of a module's name, and a name in that module.
    imports: set[tuple[str, str]] = field(default_factory=set)
    is_fixture: bool = False


def affected_tests(now: Mapping[str, bytes], before: Mapping[str, bytes]) -> list[str]:
    """Node ids, or prefixes of them. Names are matched loosely, which can only add a test too many."""
    modules = {file: _definitions(source) for file, source in now.items()}
    changed: set[Place] = set()
    for file in (file for file in now if now[file] != before.get(file)):
        new, old = modules[file], _definitions(before.get(file, b""))
        changed |= {(file, name) for name in new.keys() | old.keys() if new[name].code != old[name].code}
        for name in old:
            new[name].is_fixture |= old[name].is_fixture
    users: dict[Place, set[Place]] = defaultdict(set)
    for user, used in _uses(modules):
        users[used].add(user)
    pending = list(changed)
    while pending:
        reached = users[pending.pop()] - changed
        changed |= reached
        pending += reached
    return sorted({f"{file}::{name}" if name else _scope_of(file) for file, name in changed if name != WHOLE})


def _scope_of(file: str) -> str:
    path = PurePosixPath(file)
    return str(path.parent) if path.name == "conftest.py" else file


def _uses(modules: dict[str, dict[str, Definition]]) -> Iterator[tuple[Place, Place]]:
    by_name, fixtures = defaultdict(list), defaultdict(list)
    for file, definitions in modules.items():
        path = PurePosixPath(file)
        by_name[path.parent.name if path.stem == "__init__" else path.stem].append(file)
        for name, definition in definitions.items():
            if definition.is_fixture and not is_test_file(file):
                fixtures[name].append(file)
    for file, definitions in modules.items():
        for name, definition in definitions.items():
            yield (file, WHOLE), (file, name)
            for used in definition.uses:
                homes = [file, *(home for home in fixtures.get(used, ()) if _serves(home, file))]
                yield from (((file, name), (home, used)) for home in homes)
            for module, imported in definition.imports:
                yield from (((file, name), (home, imported)) for home in by_name.get(module, ()))


def _serves(home: str, file: str) -> bool:
    """A fixture outside a conftest.py is taken for a plugin's."""
    return _scope_of(home) == home or PurePosixPath(file).is_relative_to(_scope_of(home))


def _definitions(source: bytes) -> dict[str, Definition]:
    found: dict[str, Definition] = defaultdict(Definition)
    try:
        module = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        # The tests' Python may be newer than ours, so any change to such a file is one to all its tests.
        found[IMPLICIT].code.append(repr(source))
        return found
    for statement in module.body[ast.get_docstring(module) is not None :]:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            _add_imports(statement, found)
            continue
        if isinstance(statement, ast.ClassDef):
            tests = [
                one for one in statement.body if isinstance(one, Function) and one.name.startswith("test")
            ]
            statement.body = [one for one in statement.body if one not in tests]
            for test in tests:
                _add(test, found[f"{statement.name}::{test.name}"])
        for name in _names_of(statement):
            _add(statement, found[name])
    return found


def _names_of(statement: ast.stmt) -> list[str]:
    if isinstance(statement, Function | ast.ClassDef):
        if isinstance(statement, Function) and (alias := fixture_name(statement)):
            return [*{statement.name, alias}, *([IMPLICIT] if is_autouse(statement) else [])]
        names = [statement.name]
    elif isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign):
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        names = [node.id for target in targets for node in ast.walk(target) if isinstance(node, ast.Name)]
    else:
        names = [IMPLICIT]
    return [*names, *([IMPLICIT] if any(name.startswith(IMPLICIT_NAMES) for name in names) else [])]


def _add(statement: ast.stmt, definition: Definition) -> None:
    definition.code.append(ast.dump(statement))
    definition.is_fixture |= isinstance(statement, Function) and bool(fixture_name(statement))
    for node in ast.walk(statement):
        match node:
            # A fixture is also asked for by a string, as in `usefixtures`.
            case ast.Name(id=name) | ast.arg(arg=name) | ast.Constant(value=str(name)) if name.isidentifier():
                definition.uses.add(name)
            case ast.Import() | ast.ImportFrom():
                definition.imports.update(one for alias in node.names for one in _imported(node, alias))


def _add_imports(statement: ast.Import | ast.ImportFrom, found: dict[str, Definition]) -> None:
    for alias in statement.names:
        definition = found[IMPLICIT if alias.name == WHOLE else alias.asname or alias.name.partition(".")[0]]
        definition.code.append(f"{getattr(statement, 'module', '')}.{alias.name}")
        definition.imports.update(_imported(statement, alias))


def _imported(statement: ast.Import | ast.ImportFrom, alias: ast.alias) -> list[tuple[str, str]]:
    """`from a import b` names something in the module a, or the whole of the module b."""
    parent = getattr(statement, "module", None) or ""
    return [(parent.rpartition(".")[2], alias.name), (alias.name.rpartition(".")[2], WHOLE)]
