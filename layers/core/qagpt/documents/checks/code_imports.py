"""What the code imports exists, and none of it is QA-GPT."""

import sys
from collections.abc import Iterator

from qagpt.documents.checks.rule import Basis, Rule
from qagpt.documents.code import Code
from qagpt.documents.findings import Finding
from qagpt.documents.imports import Import, Sources, imports_of
from qagpt.documents.values import Value

UNKNOWN = Rule("unknown-import", "error", "Import it from the module that defines it.")
NOT_STANDALONE = Rule(
    "not-standalone", "error", "The tests must run where QA-GPT is not installed: remove it."
)


def check(code: Code, basis: Basis) -> Iterator[Finding]:
    if not basis.holds_to_conventions(code) and not basis.context.codebase:
        return
    sources = Sources(code, basis.context.codebase)
    for each in imports_of(code):
        package = each.module.partition(".")[0]
        if package == "qagpt" and not sources.find(package, each.file):
            yield NOT_STANDALONE.at(each.file, each.line, "This imports qagpt.")
        elif package not in sys.stdlib_module_names:
            yield from _unknown(each, sources, basis)


def _unknown(imported: Import, sources: Sources, basis: Basis) -> Iterator[Finding]:
    module, name, place = imported.module, imported.name, (imported.file, imported.line)
    source = sources.find(module, imported.file)
    if name and sources.find(f"{module}.{name}", imported.file):
        return
    homes = sources.homes.get(name, [])
    elsewhere = f" {name} is in {homes[0].path}." if homes else ""
    # Tests may be written before the code that the ticket asks for.
    is_awaited = Value("text", name or module) in basis.stated and not homes
    if source is None:
        package = module.partition(".")[0]
        is_local = package == "tests" or sources.find(package, imported.file)
        if "." in module and is_local and basis.in_pipeline:
            yield UNKNOWN.at(*place, f"There is no module {module}.{elsewhere}", sure=not is_awaited)
    elif name not in ("", "*") and source.symbols and not source.symbols.keys() & {name, "*", "__getattr__"}:
        # The map leaves out what a module merely imports, and that can be imported from it too.
        sure = source.is_new or (basis.in_pipeline and not homes and not is_awaited)
        yield UNKNOWN.at(*place, f"{source.path} defines no {name}.{elsewhere}", sure=sure)
