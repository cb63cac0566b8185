"""The operations that a ticket is about, within a budget of tokens."""

import re
from itertools import filterfalse

from qagpt.knowledge.context import Endpoint
from qagpt.knowledge.relevance import best_first, fitting, scores, tokens

DETAILED_SHARE = 0.75
CLOSING_TOKENS = 25
TIED = 100
# Beside the operations of the resources that a ticket names.
OTHERS_DESCRIBED, OTHERS_LISTED = 2, 10
ITEM = re.compile(r"(?:/\{[^/]*\})?/?$")
# It says no more than the path does.
PLAIN_PATH = re.compile(r"path: (?:[\w-]+ \(string, required\)(?:, )?)+")
REQUEST = re.compile(r"(?:\b([A-Z]{3,7})[ `]+)?(?:https?://[^/\s]+)?(/[^\s`\"'?#),]*)")


def api_outline(endpoints: list[Endpoint], ticket: str, budget: int) -> str:
    documents = [(f"{_title(one)} {one.keywords}", " ".join(one.details)) for one in endpoints]
    ties = _ties(endpoints, ticket)
    ranks = [score + TIED * tie for tie, score in zip(ties, scores(ticket, documents), strict=True)]
    ranked = [endpoints[index] for index in best_first(ranks)]
    described = ranked
    if own := sum(map(bool, ties)):
        ranked, described = ranked[: own + OTHERS_LISTED], ranked[: own + OTHERS_DESCRIBED]
    # Details never crowd out an operation of the ticket's own, which a test may need to clean up.
    room = budget - CLOSING_TOKENS
    reserved = sum(tokens(_title(one)) + 1 for one in ranked[:own])
    detailed = set(fitting(map(_in_detail, described), min(int(budget * DETAILED_SHARE), room - reserved)))
    room -= sum(tokens(text) + 1 for text in detailed)
    listed = set(fitting((_title(one) for one in ranked if _in_detail(one) not in detailed), room))
    lines = [_in_detail(one) for one in ranked if _in_detail(one) in detailed]
    lines += [_title(one) for one in ranked if _title(one) in listed]
    if len(lines) < len(endpoints):
        lines.append(f"\n{len(endpoints) - len(lines)} less relevant operations are not shown.")
    return "\n".join(lines)


def _ties(endpoints: list[Endpoint], ticket: str) -> list[int]:
    """How closely the ticket names each. A collection and its items are one resource."""
    named = {(method, path.rstrip("./")) for method, path in REQUEST.findall(ticket)}
    levels = [_named(endpoint, named) for endpoint in endpoints]
    resources = [ITEM.sub("", endpoint.operations[0].path) for endpoint in endpoints]
    own = {resource for resource, level in zip(resources, levels, strict=True) if level}
    return [level + (resource in own) for resource, level in zip(resources, levels, strict=True)]


def _named(endpoint: Endpoint, named: set[tuple[str, str]]) -> int:
    """2 when the ticket names the operation, and 1 when it names only its path."""
    operation = endpoint.operations[0]
    template = operation.path.rstrip("/").split("/")
    methods = {method for method, path in named if _fits(path.split("/"), template)}
    return bool(methods) + (operation.method in methods)


def _fits(path: list[str], template: list[str]) -> bool:
    """The ticket may leave out a base path, but must name one of the template's own words."""
    if not 1 < len(path) <= len(template):
        return False
    pairs = list(zip(path[1:], template[1 - len(path) :], strict=True))
    return "{" not in pairs[0][1] and all(own == given or "{" in own for given, own in pairs)


def _title(endpoint: Endpoint) -> str:
    operation = endpoint.operations[0]
    return f"- `{operation.method} {operation.path}` {operation.summary}".rstrip()


def _in_detail(endpoint: Endpoint) -> str:
    return "\n  - ".join([_title(endpoint), *filterfalse(PLAIN_PATH.fullmatch, endpoint.details)])
