"""The dotted name by which a test imports each file, and the names that it offers, as the checks see them."""

import sys
from collections.abc import Iterator
from importlib.util import resolve_name
from pathlib import PurePosixPath
from typing import NamedTuple

from qagpt.documents.context import Symbol
from qagpt.knowledge.context import Definition, Module

Folder = tuple[str, ...]


class Found(NamedTuple):
    """A definition, with the module that holds it."""

    module: Module
    definition: Definition


def name_modules(modules: list[Module], paths: list[str], pythonpath: list[str], repo_name: str) -> None:
    packages, conftests = _folders_with("__init__.py", paths), _folders_with("conftest.py", paths)
    configured = {PurePosixPath(entry).parts for entry in pythonpath}
    imported = {
        name
        for module in modules
        for found in module.imports
        for name in (found.module, f"{found.module}.{found.name}")
        if name.partition(".")[0] not in sys.stdlib_module_names
    }
    for module in modules:
        file = PurePosixPath(module.path)
        parts = file.parent.parts if file.stem == "__init__" else file.with_suffix("").parts
        folders = [parts[:depth] for depth in range(len(parts))]
        if () in packages and (not folders or folders[-1] in packages) and repo_name.isidentifier():
            module.name = ".".join((repo_name, *parts))
            continue
        roots = _likely_roots(folders, packages, configured, conftests)
        names = [".".join(parts[len(root) :]) for root in roots]
        # The way that the repository itself imports a file beats any rule.
        module.name = next((name for name in names if name in imported), names[0])


def _likely_roots(
    folders: list[Folder], packages: set[Folder], configured: set[Folder], conftests: set[Folder]
) -> list[Folder]:
    """Those of a file's folders, given from the top, that may be on sys.path; the likeliest comes first."""
    top_package = next((folder for folder in folders if folder and folder in packages), None)
    outside = [folder for folder in folders if top_package is None or len(folder) < len(top_package)]
    nearest_first = outside[::-1]
    return [
        *(folder for folder in nearest_first if folder in configured or folder[-1:] == ("src",)),
        # pytest puts a conftest's folder on sys.path, unless that folder is a package.
        *(folder for folder in nearest_first if folder in conftests),
        *nearest_first[: 1 if top_package else 0],
        (),
    ]


def _folders_with(name: str, paths: list[str]) -> set[Folder]:
    return {file.parent.parts for file in map(PurePosixPath, paths) if file.name == name}


def symbols_of(modules: list[Module]) -> tuple[Symbol, ...]:
    """Every definition outside the test files, and what packages export again."""
    names = _Names(modules)
    return tuple(symbol for module in modules if module.role != "test" for symbol in names.symbols(module))


def absolute(imported: str, module: Module) -> str:
    package = module.name if _is_package(module) else module.name.rpartition(".")[0]
    try:
        return resolve_name(imported, package)
    except ImportError:
        return imported


def _is_package(module: Module) -> bool:
    return module.path.endswith("__init__.py")


def _own(module: Module) -> dict[str, Found]:
    return {definition.name: Found(module, definition) for definition in module.definitions}


class _Names:
    def __init__(self, modules: list[Module]) -> None:
        self._modules = {module.name: module for module in modules}
        self._scopes: dict[int, dict[str, Found]] = {}

    def symbols(self, module: Module) -> Iterator[Symbol]:
        for name, (home, definition) in self._scope(module).items():
            if home is not module and not _is_package(module):
                continue
            methods = self._methods(home, definition, set())
            signature = methods["__init__"].signature if "__init__" in methods else definition.signature
            yield Symbol(name, definition.kind, module.path, module.name, signature)
            # Inherited methods would multiply the size of a large codebase, so only test support has them.
            for method in methods.values() if module.role == "support" else definition.methods:
                yield Symbol(f"{name}.{method.name}", "method", module.path, module.name, method.signature)

    def _scope(self, module: Module) -> dict[str, Found]:
        if id(module) not in self._scopes:
            # Stored before it is complete, so that circular imports end.
            scope = self._scopes[id(module)] = _own(module)
            for imported in module.imports:
                source = self._modules.get(absolute(imported.module, module))
                if source and imported.name and source is not module:
                    # Chains of plain modules are not followed: in a large repository they exhaust the stack.
                    passes_on = _is_package(module) or _is_package(source)
                    offered = self._scope(source) if passes_on else _own(source)
                    if imported.name == "*":
                        scope |= offered | scope
                    elif imported.name in offered:
                        scope.setdefault(imported.bound_as, offered[imported.name])
        return self._scopes[id(module)]

    def _methods(self, module: Module, definition: Definition, seen: set[int]) -> dict[str, Definition]:
        seen.add(id(definition))
        methods: dict[str, Definition] = {}
        constructor_known = not definition.stub.startswith("@")
        for base in definition.bases:
            found = self._scope(module).get(base)
            inherited = self._methods(*found, seen) if found and id(found.definition) not in seen else {}
            if not constructor_known:
                inherited.pop("__init__", None)
            # A decorator, or an earlier base from elsewhere, may bring a constructor of its own.
            constructor_known = False
            methods = inherited | methods
        return methods | {method.name: method for method in definition.methods}
