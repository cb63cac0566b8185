"""The operations of an OpenAPI 2.0, 3.0 or 3.1 document, with their fields' names and types.

Examples, defaults and enums are never read.
"""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import islice
from typing import Any
from urllib.parse import unquote

from qagpt.documents.context import Operation
from qagpt.errors import InputError
from qagpt.knowledge.context import Endpoint

METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace")
SUMMARY_CHARACTERS = 120
Table = dict[str, Any]

FIELDS_SHOWN = 40
FIELD_DEPTH = 4


def endpoints_of(document: Table, source: str) -> list[Endpoint]:
    endpoints = []
    if reference := resolve(document.get("paths"), document).get("$ref"):
        raise InputError(f"paths refers to {reference}, which is not here.", "Correct it.", file=source)
    for path, node in resolve(document.get("paths"), document).items():
        if not str(path).startswith("/"):
            continue
        item = resolve(node, document)
        if "$ref" in item:
            remedy = (
                "Correct the reference. A file is followed from a document that is a file, and a URL never."
            )
            raise InputError(f"{path} refers to {item['$ref']}, which is not here.", remedy, file=source)
        endpoints += [_endpoint(method, path, item, document) for method in item if method in METHODS]
    if not endpoints:
        raise InputError("the OpenAPI document has no operations.", 'List them under "paths".', file=source)
    return endpoints


def _endpoint(method: str, path: str, item: Table, document: Table) -> Endpoint:
    operation = resolve(item[method], document)
    summary = " ".join(str(operation.get("summary") or "").split())[:SUMMARY_CHARACTERS]
    servers = items(operation.get("servers") or item.get("servers") or document.get("servers"))
    bases = [_base_path(table(server)) for server in servers or [{"url": document.get("basePath")}]]
    details = {
        **_parameters([*items(item.get("parameters")), *items(operation.get("parameters"))], document),
        **_bodies(operation, document),
        "auth": _auth(operation, document),
    }
    return Endpoint(
        operations=[Operation(method.upper(), base + path, summary) for base in dict.fromkeys(bases)],
        keywords=" ".join(map(str, [*items(operation.get("tags")), operation.get("operationId", "")])),
        details=[" ".join(f"{label}: {text}".split()) for label, text in details.items() if text],
    )


def _base_path(server: Table) -> str:
    variables = table(server.get("variables"))
    url = str(server.get("url") or "")
    url = re.sub(r"\{([^{}]+)\}", lambda name: str(table(variables.get(name[1])).get("default", "")), url)
    path = re.sub(r"^[^/]*//[^/]*|^\./?|^[^/]*[.:][^/]*", "", url).strip("/")
    return f"/{path}" if path else ""


def _parameters(nodes: list[Any], document: Table) -> dict[str, str]:
    resolved = (resolve(node, document) for node in nodes)
    by_place = {(str(one["in"]), str(one["name"])): one for one in resolved if {"in", "name"} <= one.keys()}
    places = defaultdict(list)
    for (place, name), parameter in by_place.items():
        schema = parameter.get("schema", parameter)
        required = str(parameter.get("required")).lower() == "true"
        text = fields([schema], document) if place == "body" else described(name, schema, required, document)
        places[place].append(text)
    return {place: ", ".join(texts) for place, texts in places.items()}


def _bodies(operation: Table, document: Table) -> dict[str, str]:
    """Field names only: a status code is an expected value, and those come from the ticket."""
    content = table(resolve(operation.get("requestBody"), document).get("content"))
    schemas = defaultdict(list)
    schemas[f"body ({', '.join(map(str, content))})"] = [table(one).get("schema") for one in content.values()]
    for status, node in table(operation.get("responses")).items():
        response = resolve(node, document)
        media = list(table(response.get("content")).values()) or [response]
        label = "response fields" if str(status).startswith("2") else "error fields"
        schemas[label] += [table(one).get("schema") for one in media]
    return {label: fields(found, document) for label, found in schemas.items()}


def _auth(operation: Table, document: Table) -> str:
    schemes = table(
        table(document.get("components")).get("securitySchemes") or document.get("securityDefinitions")
    )
    choices = items(operation.get("security", document.get("security")))
    ways = []
    for name in dict.fromkeys(name for choice in choices for name in table(choice)):
        scheme = resolve(schemes.get(name), document)
        ways.append(" ".join(str(scheme[key]) for key in ("type", "scheme", "in", "name") if key in scheme))
    return " or ".join(filter(None, ways))


def table(value: Any) -> Table:
    return value if isinstance(value, dict) else {}


def items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def resolve(node: Any, document: Table) -> Table:
    """What a node refers to, under its own keys. A $ref that dangles, loops or leaves the document stays."""
    resolved, seen = table(node), set()
    while isinstance(ref := resolved.get("$ref"), str) and ref.startswith("#/") and ref not in seen:
        seen.add(ref)
        target: Any = document
        for step in unquote(ref).split("/")[1:]:
            members = {str(index): item for index, item in enumerate(items(target))} or table(target)
            target = members.get(step.replace("~1", "/").replace("~0", "~"))
        if not isinstance(target, dict):
            break
        siblings = {key: value for key, value in resolved.items() if key != "$ref"}
        resolved = target | siblings if siblings else target
    return resolved


def described(name: str, schema: Any, required: bool, document: Table) -> str:
    declared = [part.get("type") for part, _ in _parts(schema, document)]
    types = [kind for one in declared for kind in items(one) or [one] if isinstance(kind, str)]
    notes = [" or ".join(dict.fromkeys(types)), "required" if required else ""]
    return f"{name} ({', '.join(filter(None, notes))})" if any(notes) else name


def fields(schemas: list[Any], document: Table) -> str:
    """Dotted names, from the outermost in, such as "article (object, required), article.tags (array)"."""
    found = list(islice(_fields(schemas, document), FIELDS_SHOWN + 1))
    shown = list(dict.fromkeys(found[:FIELDS_SHOWN]))
    return ", ".join(shown + ["and more"] * (len(found) > FIELDS_SHOWN))


def _fields(schemas: list[Any], document: Table) -> Iterator[str]:
    queue: deque[tuple[str, Any, tuple[set[int], ...]]] = deque(("", schema, ()) for schema in schemas)
    while queue:
        prefix, schema, ancestors = queue.popleft()
        if len(ancestors) >= FIELD_DEPTH:
            continue
        above = set().union(*ancestors)
        parts = [(part, binding) for part, binding in _parts(schema, document) if id(part) not in above]
        inside = (*ancestors, {id(part) for part, _ in parts})
        required = [name for part, binding in parts if binding for name in items(part.get("required"))]
        for part, _ in parts:
            if "items" in part:
                queue.append((f"{prefix}[]", part["items"], inside))
            for name, field in table(part.get("properties")).items():
                path = f"{prefix}.{name}" if prefix else name
                yield described(path, field, name in required, document)
                queue.append((path, field, inside))


def _parts(schema: Any, document: Table) -> Iterator[tuple[Table, bool]]:
    """A schema and those that it combines, each once, and whether it binds or is one choice of several."""
    queue, seen = deque([(schema, True)]), set()
    while queue:
        node, binding = queue.popleft()
        if id(node) not in seen:
            seen.add(id(node))
            part = resolve(node, document)
            yield part, binding
            for key in ("allOf", "oneOf", "anyOf"):
                queue.extend((member, binding and key == "allOf") for member in items(part.get(key)))
