"""Requests go to operations that exist, at the configured address, and what they create is removed."""

import ast
import re
from functools import cache

from qagpt.documents.checks.rule import Basis, Findings, Rule, listed
from qagpt.documents.code import Code
from qagpt.documents.program import Unit, requests_of
from qagpt.documents.syntax import keyword, last_name, text_of
from qagpt.documents.urls import Paths
from qagpt.documents.values import Value

UNKNOWN = Rule(
    "unknown-operation", "error", "Call an operation of the OpenAPI document, or update the document."
)
FIXED_ADDRESS = Rule(
    "hard-coded-address", "error", "Use a path, and take the address from the base_url fixture."
)
NO_CLEANUP = Rule("no-cleanup", "warning", "Remove what the tests create after a fixture's yield.")

_REMOVES = re.compile(r"(?i).*(delete|remove|clean|tear_?down|addfinalizer).*")
_CHANGES_NOTHING = re.compile(r"(?i)log-?(in|out)|sign-?(in|out)|auth|token|search|query")


def check_operations(code: Code, basis: Basis) -> Findings:
    if not basis.context.operations:
        return

    @cache
    def documented(method: str) -> Paths:
        return Paths(each.path for each in basis.context.operations if each.method.upper() == method)

    @cache
    def asked_for(method: str) -> Paths:
        """The ticket may add an operation, or ask what happens without it."""
        return Paths(re.findall(rf"\b{method}\W{{1,3}}?(/[^\s`\"]*)", basis.text))

    for unit in code.program.units:
        for request in (each for each in requests_of(unit) if re.match(r"/[^{]", each.url)):
            if request.url not in documented(request.method):
                sure = basis.can_invent and request.url not in asked_for(request.method)
                message = f"The OpenAPI document has no {request.method} {request.url}."
                yield UNKNOWN.at(unit.file, request.line, message, sure=sure)


def check_addresses(code: Code, basis: Basis) -> Findings:
    if not basis.is_ours:
        return
    for unit in code.program.units:
        addresses = [(request.line, request.url) for request in requests_of(unit)]
        for call in unit.calls:
            opened = call.args[0] if last_name(call) == "goto" and call.args else keyword(call, "base_url")
            addresses.append((call.lineno, text_of(opened)))
        if isinstance(unit.node, ast.Assign) and re.search(
            r"(?i)(base|api)_url", last_name(unit.node.targets[0])
        ):
            addresses.append((unit.node.lineno, text_of(unit.node.value)))
        for line, address in addresses:
            if origin := re.match(r"https?://[^/{]+", address):
                sure = Value("text", origin[0]) not in basis.stated
                yield FIXED_ADDRESS.at(unit.file, line, f"{origin[0]} is written into the code.", sure=sure)


def check_cleanup(code: Code, basis: Basis) -> Findings:
    if not basis.is_ours:
        return
    writes, cleans = cache(_writes), cache(_cleans)
    untidy = []
    for test in code.tests:
        reach = code.program.reach(test.function, with_fixtures=True)
        if any(map(writes, reach)) and not any(map(cleans, reach)):
            untidy.append(test)
    if untidy:
        message = f"Nothing cleans up after the writes of {listed(test.name for test in untidy)}."
        yield NO_CLEANUP.at(untidy[0].file, untidy[0].line, message)


def _writes(unit: Unit) -> bool:
    """A test that expects a refusal has written nothing."""
    constants = {node.value for node in unit.every(ast.Constant)}
    is_refused = constants & set(range(400, 430)) and not constants & set(range(200, 205))
    sent = (each for each in requests_of(unit) if each.method in ("POST", "PUT", "PATCH"))
    return not is_refused and any(not _CHANGES_NOTHING.search(each.url) for each in sent)


def _cleans(unit: Unit) -> bool:
    removals = [call for call in unit.calls if _REMOVES.fullmatch(last_name(call))]
    return bool(removals) or any(request.method == "DELETE" for request in requests_of(unit))
