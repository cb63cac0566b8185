"""A plan reuses only what exists, and writes nothing that exists already."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath

from qagpt.documents.checks.existing import essence, page_objects, utilities
from qagpt.documents.checks.rule import Basis, Rule
from qagpt.documents.code import is_test_file
from qagpt.documents.context import Codebase, Symbol
from qagpt.documents.findings import Finding
from qagpt.documents.plan import Plan

MISSING = Rule("reuses-missing", "critical", "Reuse only what the codebase map lists, or plan it as [NEW].")
DUPLICATE = Rule("duplicates-existing", "critical", "Use the existing one, and list it under Utility Reuse.")


def check(plan: Plan, basis: Basis) -> Iterator[Finding]:
    if codebase := basis.context.codebase:
        yield from _missing(plan, codebase)
        for line, name, symbol in _duplicates(plan, codebase):
            message = f"{name} duplicates {symbol.name} in {symbol.path}."
            yield DUPLICATE.at(plan.file, line, message, sure=basis.can_invent)
    elif basis.in_pipeline:
        for planned in (each for each in plan.files if each.status == "reuse"):
            message = f"Without a repository, {planned.path} is not known to exist."
            yield MISSING.at(plan.file, planned.line, message, sure=False)


def _missing(plan: Plan, codebase: Codebase) -> Iterator[Finding]:
    paths, new_files = set(codebase.paths), set(plan.new_files)
    for planned in plan.files:
        if planned.status == "reuse" and planned.path not in paths:
            yield MISSING.at(plan.file, planned.line, f"The repository has no {planned.path}.")
    homes = defaultdict(set)
    for symbol in codebase.symbols:
        homes[symbol.name.rpartition(".")[2]].add(symbol.path)
    for reuse in (
        each for each in plan.reuses if each.source.endswith(".py") and each.source not in new_files
    ):
        found_in = homes[reuse.name.rpartition(".")[2]]
        if "" in found_in:
            # A map that people wrote may not say which file holds it.
            continue
        if reuse.source not in paths:
            yield MISSING.at(plan.file, reuse.line, f"The repository has no {reuse.source}.")
        elif reuse.source not in found_in and reuse.name != PurePosixPath(reuse.source).stem:
            elsewhere = f" It is in {min(found_in)}." if found_in else ""
            # A package may pass on a name from one of its modules, and a class may inherit a method.
            sure = not (found_in and (reuse.source.endswith("__init__.py") or "." in reuse.name))
            yield MISSING.at(
                plan.file, reuse.line, f"{reuse.source} has no {reuse.name}.{elsewhere}", sure=sure
            )


def _duplicates(plan: Plan, codebase: Codebase) -> Iterator[tuple[int, str, Symbol]]:
    pages, helpers = page_objects(codebase), utilities(codebase, plan.new_files)
    reused = {reuse.name.partition(".")[0] for reuse in plan.reuses}
    reused_files = {planned.path for planned in plan.files}
    for each in plan.definitions:
        symbol = helpers.get(each.name) or (pages.get(essence(each.name)) if each.is_class else None)
        # The signatures of what is reused may be shown beside the new ones.
        if symbol and not (symbol.name == each.name and (each.name in reused or symbol.path in reused_files)):
            yield each.line, each.name, symbol
    for planned in (each for each in plan.files if each.status == "new" and not is_test_file(each.path)):
        path = PurePosixPath(planned.path)
        if "page" in planned.path and (page := pages.get(essence(path.stem))) and page.path != planned.path:
            yield planned.line, planned.path, page
        for name in _fixtures_provided(planned.purpose) if path.name == "conftest.py" else ():
            if name in helpers and name not in reused:
                yield planned.line, f"The new fixture {name}", helpers[name]


def _fixtures_provided(purpose: str) -> list[str]:
    provided = re.split(
        r"(?i)\b(us(es|ing)|built on|on top of|wrap|existing|reus|through|with|from)", purpose
    )[0]
    return re.findall(r"`(\w+)`", provided) + re.findall(r"\b(\w+) fixture", provided)
