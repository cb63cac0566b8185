"""The part of a repository that a ticket is about, within a budget of tokens."""

import re
from collections import Counter, defaultdict
from pathlib import PurePosixPath

from qagpt.knowledge.code.excerpt import excerpt, in_full, is_deprecated, outline
from qagpt.knowledge.code.symbols import Found, absolute
from qagpt.knowledge.context import Definition, Module, Repository, Role
from qagpt.knowledge.relevance import best_first, fitting, names_in, scores, tokens

# Each section's share of what the sections before it left.
SECTIONS: tuple[tuple[Role, str, float], ...] = (
    ("support", "## Fixtures, page objects and helpers to reuse", 0.55),
    ("test", "## Existing tests", 0.15),
    ("source", "## Code under test", 1),
)
LAYOUT_SHARE = 0.12
DEFINITION_TOKENS = 1500
# The rest of a section is for signatures, so that a few long bodies can't crowd out everything else.
FULL_CODE_SHARE = 0.7
NAMED_METHODS_SHARE = 0.6
NAMED_IN_TICKET = 100
CANDIDATES = 200
EXAMPLE_TESTS = 3
LISTED = 12


def codebase_map(repository: Repository, ticket: str, budget: int) -> str:
    layout = fitting(_layout_lines(repository), int(budget * LAYOUT_SHARE))
    parts = ["\n".join(["## Layout of the repository", "", *layout])]
    for role, heading, share in SECTIONS:
        room = int((budget - sum(tokens(part) + 1 for part in parts)) * share) - tokens(heading) - 1
        entries = _ranked([module for module in repository.modules if module.role == role], ticket)
        if excerpts := _excerpts(entries[: EXAMPLE_TESTS if role == "test" else CANDIDATES], ticket, room):
            parts += [heading, *excerpts]
    return "\n\n".join(parts)


def _ranked(modules: list[Module], ticket: str) -> list[Found]:
    entries = [Found(module, definition) for module in modules for definition in module.definitions]
    documents = [(f"{e.definition.name} {e.module.path}", _text(e.definition)) for e in entries]
    named = names_in(ticket)
    ranks = [
        (score + NAMED_IN_TICKET * _is_named(entry.definition, named)) * _weight(entry.definition)
        + (entry.definition.kind in ("fixture", "page_object"))
        for entry, score in zip(entries, scores(ticket, documents), strict=True)
    ]
    return _with_dependencies([entries[index] for index in best_first(ranks)])


def _is_named(definition: Definition, named: set[str]) -> bool:
    return any(each.name in named and not is_deprecated(each) for each in [definition, *definition.methods])


def _text(definition: Definition) -> str:
    return " ".join([definition.code or definition.stub, *(method.stub for method in definition.methods)])


def _weight(definition: Definition) -> float:
    is_minor = definition.kind == "constant" or definition.name.startswith("_") or is_deprecated(definition)
    return 0.3 if is_minor else 1


def _with_dependencies(ranked: list[Found]) -> list[Found]:
    """Moves what the best entry uses up behind it: its base class, its errors, the client that it calls."""
    if not ranked or ranked[0].module.role == "test":
        return ranked
    best, *rest = ranked
    code = " ".join(found.code or found.stub for found in [best.definition, *best.definition.methods])
    used = set(re.findall(r"\w+", code))
    imported = {(absolute(one.module, best.module), one.name) for one in best.module.imports}

    def is_used(entry: Found) -> bool:
        name = entry.definition.name
        return name in used and (entry.module is best.module or (entry.module.name, name) in imported)

    return [best, *rest[:2], *sorted(rest[2:], key=lambda entry: not is_used(entry))]


def _excerpts(entries: list[Found], ticket: str, budget: int) -> list[str]:
    chosen: dict[str, list[str]] = defaultdict(list)
    excerpts: dict[str, str] = {}
    spent, named = 0, names_in(ticket)
    for entry in entries:
        path, most = entry.module.path, min(DEFINITION_TOKENS, budget // 2)
        if any(method.name in named for method in entry.definition.methods):
            most = max(most, int(budget * NAMED_METHODS_SHARE))
        before = tokens(excerpts[path]) + 1 if path in excerpts else 0
        choices = (
            (in_full(entry.definition, ticket, most), budget * FULL_CODE_SHARE),
            (outline(entry.definition, most), budget),
        )
        for text, ceiling in choices:
            longer = excerpt(entry.module, [*chosen[path], text])
            if (total := spent - before + tokens(longer) + 1) <= ceiling:
                chosen[path].append(text)
                excerpts[path], spent = longer, total
                break
    return list(excerpts.values())


def _layout_lines(repository: Repository) -> list[str]:
    """Where the repository keeps its tests, and how they import things."""
    modules = repository.modules
    return [
        *_import_roots(modules),
        *(f"- pytest's `{key}` is `{value}`." for key, value in repository.pytest_options.items()),
        *_conftests(modules),
        *_test_folders(modules),
    ]


def _import_roots(modules: list[Module]) -> list[str]:
    roots: Counter[tuple[str, str]] = Counter()
    for module in modules:
        parts, names = module.path.removesuffix("/__init__.py").split("/"), module.name.split(".")
        if module.role != "test" and parts[-1] != "conftest.py" and len(parts) > len(names):
            roots["/".join(parts[: -len(names)]), names[0]] += 1
    return [
        f"- `{root}/` is an import root: import `{package}`, with no `{root.replace('/', '.')}.` before it."
        for (root, package), _ in roots.most_common(LISTED)
    ]


def _conftests(modules: list[Module]) -> list[str]:
    conftests = [module for module in modules if PurePosixPath(module.path).name == "conftest.py"]
    lines = []
    for module in sorted(conftests, key=lambda module: module.path.count("/"))[:LISTED]:
        folder = module.path.removesuffix("conftest.py")
        scope = f"tests under `{folder}` only" if folder else "every test"
        fixtures = ", ".join(found.name for found in module.definitions if found.kind == "fixture")
        lines.append(f"- `{module.path}` serves {scope}. Its fixtures, never imported: {fixtures or 'none'}.")
    return lines


def _test_folders(modules: list[Module]) -> list[str]:
    folders = defaultdict(list)
    for file in (PurePosixPath(module.path) for module in modules if module.role == "test"):
        folders[file.parent].append(file.name)
    largest = sorted(folders.items(), key=lambda item: -len(item[1]))[:LISTED]
    lines = [
        f"- Tests in `{folder}/`: {', '.join(names[:LISTED])}"
        + (f" and {len(names) - LISTED} more." if len(names) > LISTED else ".")
        for folder, names in largest
    ]
    return lines or ["- There are no tests yet."]
