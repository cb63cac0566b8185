"""Reading which elements the team's page objects hold."""

import ast
import re
from collections.abc import Iterator

from qagpt.acceptance.team_pages import TeamElement, TeamPage
from qagpt.documents.syntax import keyword, last_name
from qagpt.knowledge.context import Definition, Module
from qagpt.runtime.discovery.found import route_of

_TAKES_A_PAGE = re.compile(r"\(self, page(: [\w.'\"]+)?(, \w+(: [^=,]+)? ?= ?[^,]+)*\)")
_ROUTE = re.compile(r"""(?i)(?:\.goto\(|\b(?:url|path|route)\b[\w: ]*= ?)f?['"](?:\{[^}]*\})?(/[^'"]*)['"]""")
_BY_SELECTOR = ("locator", "get_by_test_id")


def team_pages(modules: list[Module]) -> list[TeamPage]:
    found = ((module, each) for module in modules if module.role == "support" for each in module.definitions)
    pages = (_page(module, each) for module, each in found if each.kind == "page_object")
    return [page for page in pages if page]


def _page(module: Module, definition: Definition) -> TeamPage | None:
    is_async = any("async_api" in each.module for each in module.imports)
    is_importable = all(part.isidentifier() for part in module.name.split("."))
    if is_async or module.path.endswith("conftest.py") or not is_importable:
        return None
    # With no constructor of its own it has its base's, which is taken to be the usual one.
    if not (_TAKES_A_PAGE.match(definition.signature) if definition.signature else definition.bases):
        return None
    elements = tuple(element for method in definition.methods for element in _elements(method))
    text = "\n".join([definition.stub, *(method.code for method in definition.methods)])
    routes = tuple(map(route_of, _ROUTE.findall(text)))
    return TeamPage(definition.name, module.name, module.path, routes, elements) if elements else None


def _elements(method: Definition) -> Iterator[TeamElement]:
    is_property = re.match(r"@(functools\.)?(cached_)?property\b", method.code)
    if not (method.code and (is_property or method.name == "__init__")):
        return
    for node in ast.walk(ast.parse(method.code)):
        match node:
            case ast.Return(value=ast.Call() as call) if is_property:
                yield from _element(method.name, call)
            case (
                ast.Assign(targets=[ast.Attribute(attr=name)], value=ast.Call() as call)
                | ast.AnnAssign(target=ast.Attribute(attr=name), value=ast.Call() as call)
            ) if not is_property:
                yield from _element(name, call)


def _element(attribute: str, call: ast.Call) -> Iterator[TeamElement]:
    first = getattr(next(iter(call.args), None), "value", None)
    name = getattr(keyword(call, "name"), "value", None)
    if attribute.startswith("_") or not isinstance(first, str):
        return
    if last_name(call) in ("get_by_label", "get_by_placeholder"):
        yield TeamElement(attribute, "label", first)
    elif last_name(call) == "get_by_role" and isinstance(name, str):
        yield TeamElement(attribute, first, name)
    elif last_name(call) in _BY_SELECTOR:
        yield TeamElement(attribute)
