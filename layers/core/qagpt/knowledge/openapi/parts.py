"""An OpenAPI document that spans local files, gathered into one."""

from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from qagpt.errors import InputError
from qagpt.limits import OPENAPI_BYTES, refuse_if_larger

PARTS = "x-parts"
_SUFFIXES = (".json", ".yaml", ".yml")


def with_parts(document: dict[str, Any], path: Path, read: Callable[[Path], Any]) -> dict[str, Any]:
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
            refuse_if_larger(
                size, OPENAPI_BYTES, "OpenAPI document", "Give the part that is tested.", str(path)
            )
            key = str(len(parts))
            parts[key], pointers[target] = read(target), f"#/{PARTS}/{key}"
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
