"""Which of the suite's shared files a ticket's code relies on."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from qagpt.acceptance.places import FIXTURES
from qagpt.documents.code import SUPPORT_FOLDER, SUPPORT_MODULE, Code, is_copied, parse_code
from qagpt.documents.imports import imports_of
from qagpt.documents.kinds import Files
from qagpt.documents.syntax import Function, fixture_name, is_autouse

# What pytest-playwright's own fixtures ask for.
_BEHIND_A_PAGE = {"base_url", "browser", "browser_context_args", "browser_type_launch_args", "context"}


def needed(files: Files, available: Files, root: str) -> Files:
    """Those of `available` that `files` import or ask for as fixtures, directly or not."""
    providers = _providers({path: available[path] for path in available if _is_fixture_file(path, root)})
    found: Files = {}
    fresh = {path: text for path, text in files.items() if not is_copied(path)}
    while fresh:
        code = parse_code(fresh)
        asked = {"", *_asked(code)}
        asked |= _BEHIND_A_PAGE if asked & {"page", "context", "browser"} else set()
        wanted = {path for name in asked for path in providers.get(name, ())}
        wanted |= {path for module in _imported(code) for path in _files_of(module, available, root)}
        fresh = {path: available[path] for path in sorted(wanted - found.keys() - files.keys())}
        found |= fresh
        fresh = {path: text for path, text in fresh.items() if not is_copied(path)}
    return found


def _is_fixture_file(path: str, root: str) -> bool:
    return str(PurePosixPath(path).parent) == f"{root}/{FIXTURES}"


def _providers(files: Files) -> dict[str, list[str]]:
    """The files that define each fixture. The automatic ones stand under no name."""
    providers: dict[str, list[str]] = {}
    for module in parse_code(files).modules:
        for node in (each for each in module.tree.body if isinstance(each, Function) and fixture_name(each)):
            providers.setdefault("" if is_autouse(node) else fixture_name(node), []).append(module.file)
    return providers


def _asked(code: Code) -> Iterator[str]:
    for unit in code.program.units:
        yield from unit.fixtures_used
        by_request = (call for call in unit.calls if getattr(call.func, "attr", "") == "getfixturevalue")
        yield from (str(getattr(name, "value", "")) for call in by_request for name in call.args)


def _imported(code: Code) -> set[str]:
    return {name for each in imports_of(code) for name in (each.module, f"{each.module}.{each.name}")}


def _files_of(module: str, available: Files, root: str) -> list[str]:
    """A module is named from the top, or from the suite's own folder. The browser's support is one piece."""
    inside = f".{module}".rpartition(f".{PurePosixPath(root).name}.")[2].replace(".", "/")
    path, support = f"{root}/{inside}.py", f"{root}/{SUPPORT_FOLDER}/"
    if path not in available:
        return []
    if path.startswith(support) and inside != f"{SUPPORT_FOLDER}/{SUPPORT_MODULE}":
        return [each for each in available if each.startswith(support) and SUPPORT_MODULE not in each]
    return [path]
