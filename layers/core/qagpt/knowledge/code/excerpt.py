"""Chosen definitions of one module, as Markdown."""

import re
from textwrap import indent

from qagpt.knowledge.code.symbols import absolute
from qagpt.knowledge.context import Definition, Import, Module
from qagpt.knowledge.relevance import best_first, fitting, names_in, scores, tokens
from qagpt.markdown.writing import code_block

DEPRECATED = re.compile(r"@[\w.]*deprecat|\.\. deprecated::|['\"]{3}\W*Deprecated\b", re.IGNORECASE)
WARNS = re.compile(r"^ {4}[\w.]*warn\(.*DeprecationWarning", re.MULTILINE)


def is_deprecated(definition: Definition) -> bool:
    text = definition.code or definition.stub
    return bool(DEPRECATED.search(text) or WARNS.search(text))


def outline(definition: Definition, budget: int) -> str:
    """Signatures and docstrings alone."""
    stubs = (indent(method.stub, "    ") for method in definition.methods if _is_public(method))
    return "\n".join([definition.stub, *fitting(stubs, budget - tokens(definition.stub))])


def in_full(definition: Definition, ticket: str, budget: int) -> str:
    """The code. A long class keeps the bodies of the methods that the ticket is most about."""
    methods, named = definition.methods, names_in(ticket)
    if not methods:
        is_shown = definition.code and not is_deprecated(definition) and tokens(definition.code) <= budget
        return definition.code if is_shown else definition.stub
    ranks = scores(ticket, [(method.name, method.code or method.stub) for method in methods])
    order = sorted(
        best_first(ranks), key=lambda at: (methods[at].name not in named, methods[at].name != "__init__")
    )
    current = [index for index in order if methods[index].name in named or not is_deprecated(methods[index])]
    first = max(3, sum(method.name in named or method.name == "__init__" for method in methods))
    room = budget - tokens(definition.stub)
    shown: dict[int, str] = {}
    # The named or the three best in full, then every public signature, then as many more bodies as fit.
    wishes = [(index, methods[index].code) for index in current[:first]]
    wishes += [(index, methods[index].stub) for index in order if _is_public(methods[index])]
    wishes += [(index, methods[index].code) for index in current]
    for index, text in wishes:
        wish = indent(text, "    ")
        cost = tokens(wish) - (tokens(shown[index]) if index in shown else 0)
        if len(wish) > len(shown.get(index, "")) and cost <= room:
            shown[index], room = wish, room - cost
    omitted = [f"    # {len(methods) - len(shown)} more methods"] if len(shown) < len(methods) else []
    return "\n".join([definition.stub, *(shown[index] for index in sorted(shown)), *omitted])


def excerpt(module: Module, texts: list[str]) -> str:
    code = "\n\n".join(texts)
    used = set(re.findall(r"\w+", code))
    imports = [_statement(one, module) for one in module.imports if one.bound_as.partition(".")[0] in used]
    code = "\n\n".join(filter(None, ["\n".join(dict.fromkeys(imports)), code]))
    return f"### `{module.path}` ({_use(module)})\n\n{code_block(code, 'python')}"


def _use(module: Module) -> str:
    if module.role == "test":
        return "an existing test, as an example of the team's style"
    if module.path.rpartition("/")[2] == "conftest.py":
        return "ask for its fixtures by name"
    return f"import from `{module.name}`"


def _statement(imported: Import, module: Module) -> str:
    alias = f" as {imported.bound_as}" if imported.bound_as != (imported.name or imported.module) else ""
    if imported.name:
        return f"from {absolute(imported.module, module)} import {imported.name}{alias}"
    return f"import {imported.module}{alias}"


def _is_public(method: Definition) -> bool:
    return not method.name.startswith("_") or method.name == "__init__"
