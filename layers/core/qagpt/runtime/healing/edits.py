"""The smallest change to a test's source that makes a heal permanent."""

from __future__ import annotations

import ast
import re
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..adapters.playwright_verbs import BUILDERS
from ..order import ORDER
from .healer import Healed
from .locators import literal

PAGE_NAME = re.compile(r"(self\.)?_?page")

Edit = dict[str, Any]


@dataclass(frozen=True)
class Site:
    file: str
    line: int
    function: str


@dataclass(frozen=True)
class Origin:
    """The last call in the making of a locator."""

    method: str
    argument: object
    # How many calls lead to it from the page; 0 if it didn't start from one.
    links: int
    # Where it was called, then the callers of that.
    sites: list[Site]


class _Source:
    def __init__(self, file: str) -> None:
        self.file = file
        self.text = Path(ORDER.root, file).read_text(encoding="utf-8-sig")
        self.nodes: list[Any] = list(ast.walk(ast.parse(self.text)))

    def around(self, line: int, kind: Any) -> list[Any]:
        """Outermost first."""
        return [
            node for node in self.nodes if isinstance(node, kind) and node.lineno <= line <= node.end_lineno
        ]

    def edit(self, first: Any, last: Any, text: str, *, up_to: bool = False) -> Edit:
        """Columns count UTF-8 bytes, as in `ast`."""
        end = [last.lineno, last.col_offset] if up_to else [last.end_lineno, last.end_col_offset]
        return {"file": self.file, "line": first.lineno, "column": first.col_offset, "end": end, "text": text}


def edits_for(origin: Origin, healed: Healed) -> list[Edit]:
    """Empty if no one place in the source stands for this element alone."""
    by_name = [at for at, site in enumerate(origin.sites) if site.function == "element"]
    if by_name and str(origin.argument).startswith("named="):
        return _caller_edits(replace(origin, sites=origin.sites[by_name[-1] :]), healed)
    site = origin.sites[0]
    source = _Source(site.file)
    last = _last_link(source, site.line, origin)
    if last is None:
        return []
    links, base = _chain(last)
    is_literal = not any(_names_in(link) for link in links)
    if not is_literal and (constant := _constant_edit(origin, healed)):
        return [constant]
    if is_literal or not set().union(*map(_names_in, links)) & _variables_at(source, site.line):
        page = ast.unparse(base) if len(links) == origin.links else _page_at(source, site.line, base)
        return [
            _replacement(source, last, origin, f"{page}.{healed.code}"),
            *_reveals(source, last, page, healed),
        ]
    return _caller_edits(origin, healed)


def _last_link(source: _Source, line: int, origin: Origin) -> Any:
    calls = source.around(line, ast.Call)
    found = [call for call in calls if getattr(call.func, "attr", "") == origin.method]
    found = [
        call for call in found if getattr(next(iter(call.args), None), "value", None) == origin.argument
    ] or found
    found = found or [node for node in source.around(line, ast.Attribute) if node.attr == origin.method]
    return found[0] if len(found) == 1 else None


def _chain(last: Any) -> tuple[list[Any], Any]:
    """The links of `base.locator(...).first`, and its base."""
    links: list[Any] = []
    node = last
    while True:
        member = node.func if isinstance(node, ast.Call) else node
        if not isinstance(member, ast.Attribute) or (links and member.attr not in BUILDERS):
            return links, node
        links.append(node)
        node = member.value


def _names_in(link: Any) -> set[str]:
    """The names that decide what a link finds. In `page.fill(selector, text)`, the text decides nothing."""
    if not isinstance(link, ast.Call):
        return set()
    is_builder = getattr(link.func, "attr", "") in BUILDERS
    parts = [*link.args, *link.keywords] if is_builder else link.args[:1]
    return {node.id for part in parts for node in ast.walk(part) if isinstance(node, ast.Name)}


def _variables_at(source: _Source, line: int) -> set[str]:
    """The names that may stand for something else on another call or another turn of a loop."""
    parameters = [node.args for node in source.around(line, (ast.FunctionDef, ast.Lambda))]
    targets = [node.target for node in source.around(line, ast.For)]
    parts = [part for node in (*parameters, *targets) for part in ast.walk(node)]
    return {getattr(part, "arg", None) or getattr(part, "id", "") for part in parts} - {"self", "page"}


def _page_at(source: _Source, line: int, base: Any) -> str:
    for scope in reversed(source.around(line, (ast.FunctionDef, ast.ClassDef))):
        kinds = (ast.arg, ast.Attribute) if isinstance(scope, ast.FunctionDef) else ast.Attribute
        for node in ast.walk(scope):
            name = ast.unparse(node).partition(":")[0] if isinstance(node, kinds) else ""
            if PAGE_NAME.fullmatch(name):
                return name
    return f"{ast.unparse(base)}.page"


def _replacement(source: _Source, last: Any, origin: Origin, locator: str) -> Edit:
    if origin.method in BUILDERS:
        return source.edit(last, last, locator)
    start = f"{locator}.{origin.method.replace('wait_for_selector', 'wait_for')}("
    others = [*last.args[1:], *last.keywords]
    return source.edit(last, others[0], start, up_to=True) if others else source.edit(last, last, start + ")")


def _reveals(source: _Source, last: Any, page: str, healed: Healed) -> list[Edit]:
    """The clicks that show the element go before the statement that finds it, unless that only stores it."""
    statement = source.around(last.lineno, ast.stmt)[-1]
    if not healed.revealed_by or not isinstance(statement, (ast.Expr, ast.Return)):
        return []
    indent = source.text.split("\n")[statement.lineno - 1][: statement.col_offset]
    clicks = "".join(f"{page}.{opener}.click()\n{indent}" for opener in healed.revealed_by)
    return [source.edit(statement, statement, clicks, up_to=True)]


def _constant_edit(origin: Origin, healed: Healed) -> Edit | None:
    """A selector that is kept in a constant, or handed to a helper, is changed where it is written."""
    takes_selector = origin.method == "locator" or origin.method not in BUILDERS
    if not (takes_selector and origin.links == 1 and healed.selector) or healed.revealed_by:
        return None
    on_stack = {(site.file, site.line) for site in origin.sites}
    for files in ([file for file, _ in on_stack], _imported_files()):
        sources = [_Source(file) for file in sorted(set(files))]
        found = [
            (source, node)
            for source in sources
            for node in source.nodes
            if isinstance(node, ast.Constant) and node.value == origin.argument
        ]
        found = [(source, node) for source, node in found if (source.file, node.lineno) in on_stack] or found
        if len(found) == 1:
            source, node = found[0]
            return source.edit(node, node, literal(healed.selector))
    return None


def _imported_files() -> list[str]:
    files = (
        Path(vars(module).get("__file__") or "")
        for module in list(sys.modules.values())
        if hasattr(module, "__dict__")
    )
    own = [file for file in files if file.is_relative_to(ORDER.root) and "site-packages" not in file.parts]
    return [file.relative_to(ORDER.root).as_posix() for file in own if file.suffix == ".py"]


def _caller_edits(origin: Origin, healed: Healed) -> list[Edit]:
    """A helper that makes a locator of its arguments serves other elements too, so its call is replaced."""
    helper, *callers = origin.sites
    if not callers or not _Source(helper.file).around(helper.line, ast.Return):
        return []
    source, line = _Source(callers[0].file), callers[0].line
    calls = [
        call
        for call in source.around(line, ast.Call)
        if ast.unparse(call.func).split(".")[-1] == helper.function
    ]
    if len(calls) != 1 or any(
        not isinstance(node, ast.Constant) and not PAGE_NAME.fullmatch(ast.unparse(node))
        for node in [*calls[0].args, *(keyword.value for keyword in calls[0].keywords)]
    ):
        return []
    page = _page_at(source, line, getattr(calls[0].func, "value", calls[0].func))
    return [
        source.edit(calls[0], calls[0], f"{page}.{healed.code}"),
        *_reveals(source, calls[0], page, healed),
    ]
