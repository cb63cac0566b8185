"""An OpenAPI document's text, from a URL or from local files, parsed within the stated limits."""

import json
import os
import ssl
from pathlib import Path
from typing import Any, ClassVar
from urllib.parse import unquote

import httpx
import yaml

from qagpt.errors import InputError, json_problem
from qagpt.files import read_text
from qagpt.limits import NESTING_LEVELS, OPENAPI_BYTES, refuse_if_larger
from qagpt.notation.variables import environment_name, fill, names_in
from qagpt.target import Target, origin

WHAT = "OpenAPI document"
TIMEOUT_S = 30
ALIASED_NODES = 1_000_000
TOO_DEEP = (f"the {WHAT} is nested deeper than the limit of {NESTING_LEVELS} levels.", "Use $ref.")
SMALLER = "Give the part that is tested."
PARTS = "x-parts"
_SUFFIXES = (".json", ".yaml", ".yml")


class _Loader(yaml.CSafeLoader):
    """Keeps every scalar as text, where YAML 1.1 would read a field named "on" or "no" as a boolean."""

    yaml_implicit_resolvers: ClassVar[dict[str, Any]] = {"<": yaml.CSafeLoader.yaml_implicit_resolvers["<"]}  # type: ignore[misc]


def load_document(source: str, target: Target) -> dict[str, Any]:
    document = _parsed(_fetch(source, target), source) if origin(source) else _read(Path(source))
    version = str(document.get("openapi") or document.get("swagger")) if isinstance(document, dict) else ""
    if not version.startswith(("2", "3")):
        remedy = (
            'Give the JSON or YAML document itself, which has "openapi: 3.x" or "swagger: 2.0" at its top.'
        )
        raise InputError("this is not an OpenAPI 2.0, 3.0 or 3.1 document.", remedy, file=source)
    return dict(document) if origin(source) else _with_parts(document, Path(source))


def _with_parts(document: dict[str, Any], path: Path) -> dict[str, Any]:
    """Each file that it refers to is put under PARTS, and each reference is pointed there.

    One to a URL or to a file that is not there stays as it is.
    """
    root = path.resolve()
    pointers, parts = {root: "#"}, dict[str, Any]()
    size, seen = root.stat().st_size, set[int]()
    pending: list[tuple[Any, Path]] = [(document, root)]
    while pending:
        node, home = pending.pop()
        members = node.values() if isinstance(node, dict) else node
        fresh = {id(each): each for each in members if isinstance(each, dict | list) and id(each) not in seen}
        seen.update(fresh)
        pending += [(each, home) for each in fresh.values()]
        if not (isinstance(node, dict) and isinstance(node.get("$ref"), str)):
            continue
        name, _, fragment = node["$ref"].partition("#")
        if not (target := _file_named(name, home)):
            continue
        if target not in pointers:
            size += target.stat().st_size
            refuse_if_larger(size, OPENAPI_BYTES, WHAT, SMALLER, str(path))
            key = str(len(parts))
            parts[key], pointers[target] = _read(target), f"#/{PARTS}/{key}"
            if not isinstance(parts[key], dict | list):
                raise InputError("this is no part of an OpenAPI document.", "Correct it.", file=str(target))
            pending.append((parts[key], target))
        node["$ref"] = pointers[target] + fragment
    return document | {PARTS: parts} if parts else document


def _file_named(name: str, home: Path) -> Path | None:
    if not name:
        return home
    is_local = ":" not in name and "\0" not in unquote(name) and name.lower().endswith(_SUFFIXES)
    target = (home.parent / unquote(name)).resolve() if is_local else None
    return target if target and target.is_file() else None


def _read(path: Path) -> Any:
    return _parsed(read_text(path, OPENAPI_BYTES, WHAT), str(path))


def _parsed(text: str, source: str) -> Any:
    return _json(text, source) if text.lstrip().startswith("{") else _yaml(text, source)


def _fetch(url: str, target: Target) -> str:
    is_target = origin(url) in (origin(target.base_url), origin(target.api_url))
    trust = httpx.create_ssl_context()
    body = bytearray()
    try:
        if target.ca_bundle_pem:
            trust.load_verify_locations(cadata=target.ca_bundle_pem)
        headers = httpx.Headers(_filled(target.headers) if is_target else {})
        with httpx.stream("GET", url, headers=headers, verify=trust, timeout=TIMEOUT_S) as response:
            if not response.is_success:
                remedy = "Give its final address, or save it as a file."
                raise InputError(f"asking for the {WHAT} gave HTTP {response.status_code}.", remedy, file=url)
            for chunk in response.iter_bytes():
                body += chunk
                refuse_if_larger(len(body), OPENAPI_BYTES, WHAT, SMALLER, url)
    except (httpx.HTTPError, httpx.InvalidURL, ssl.SSLError) as error:
        remedy = "Start the application, or save the document as a file."
        raise InputError(f"the {WHAT} can't be fetched ({error}).", remedy, file=url) from None
    return body.decode("utf-8-sig", errors="replace")


def _filled(headers: dict[str, str]) -> dict[bytes, bytes]:
    names = {name: environment_name(name) for value in headers.values() for name in names_in(value)}
    values = {
        name: os.environ[variable].strip() for name, variable in names.items() if variable in os.environ
    }
    return {header.encode(): fill(value, values).encode() for header, value in headers.items()}


def _json(text: str, source: str) -> Any:
    try:
        document = json.loads(text, parse_int=str)
    except json.JSONDecodeError as error:
        problem = f"the {WHAT} is not valid JSON ({json_problem(error)})."
        raise InputError(problem, "Correct this line.", file=source, line=error.lineno) from None
    except RecursionError:
        raise InputError(*TOO_DEEP, file=source) from None
    level = [document]
    for _ in range(NESTING_LEVELS):
        children = (child for node in level for child in (node.values() if isinstance(node, dict) else node))
        level = [child for child in children if isinstance(child, dict | list)]
    if level:
        raise InputError(*TOO_DEEP, file=source)
    return document


def _yaml(text: str, source: str) -> Any:
    try:
        _refuse_if_unbounded(text, source)
        return yaml.load(text, _Loader)
    except (yaml.YAMLError, ValueError) as error:
        # libyaml reads ahead, so on one long line it can reach its own limit before ours.
        if "nesting depth" in str(error):
            raise InputError(*TOO_DEEP, file=source) from None
        mark = getattr(error, "problem_mark", None)
        problem = f"the {WHAT} is not valid YAML ({getattr(error, 'problem', error)})."
        raise InputError(problem, "Correct it.", file=source, line=mark and mark.line + 1) from None


def _refuse_if_unbounded(text: str, source: str) -> None:
    """Measures the document from its stream of events, before anything is built or expanded."""
    sizes: dict[str | None, int] = {}
    open_nodes: list[tuple[str | None, int]] = []
    aliased = 0
    for nodes, event in enumerate(yaml.parse(text, _Loader)):
        line = event.start_mark.line + 1 if event.start_mark else None
        if isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append((event.anchor, nodes + aliased))
            # An alias inside its own anchor has no end.
            sizes[event.anchor] = ALIASED_NODES + 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = open_nodes.pop()
            sizes[anchor] = nodes + aliased - start
        elif isinstance(event, yaml.AliasEvent):
            aliased += sizes.get(event.anchor, 1)
        if len(open_nodes) > NESTING_LEVELS:
            raise InputError(*TOO_DEEP, file=source, line=line)
        if aliased > ALIASED_NODES:
            problem = f"the {WHAT}'s aliases expand past the limit of {ALIASED_NODES:,} values."
            raise InputError(problem, "Use $ref in their place.", file=source, line=line)
