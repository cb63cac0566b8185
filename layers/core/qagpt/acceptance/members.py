"""Merging two versions of a shared module, such as a page object, one definition at a time."""

import ast
import re
from copy import copy
from dataclasses import dataclass

from qagpt.documents.code import SUPPORT_FOLDER, parse_code
from qagpt.documents.syntax import Function, nodes_in
from qagpt.errors import ConflictError

_FINDER_IMPORT = re.compile(rf"^\n?from \.\.{SUPPORT_FOLDER}\.by_name import element\n", re.MULTILINE)
_Definition = Function | ast.ClassDef


@dataclass(frozen=True)
class Member:
    """A function, a constant, a class without its methods, or a method."""

    start: int
    stop: int
    text: str
    docstring: str


def members_of(path: str, text: str) -> dict[tuple[str, str], Member]:
    """By their class, if they have one, and their name."""
    lines, members = text.split("\n"), {}

    def add(owner: str, node: ast.stmt, stop: int | None) -> None:
        start = min(each.lineno for each in [node, *getattr(node, "decorator_list", [])]) - 1
        while start and lines[start - 1].lstrip().startswith("#"):
            start -= 1
        docstring = ast.get_docstring(node) if isinstance(node, _Definition) else ""
        members[owner, _name(node)] = Member(start, stop or 0, "\n".join(lines[start:stop]), docstring or "")

    for node in filter(_name, _body(path, text)):
        add("", node, node.end_lineno)
        for each in filter(_name, node.body) if isinstance(node, ast.ClassDef) else ():
            add(_name(node), each, each.end_lineno)
    return members


def merged(path: str, base: str, ours: str, theirs: str, is_same_by_name: bool = False) -> str:
    """`theirs`, with what `ours` has added to `base` or changed in it. Nothing is removed.

    Of two that were added under one name and say the same of themselves, the one in `theirs` stays.
    """
    old, new = members_of(path, base), members_of(path, ours)
    owners = {owner for owner, _ in new}
    text = theirs
    for key, member in new.items():
        if key in old and old[key].text == member.text:
            continue
        present = members_of(path, text)
        if key not in present:
            text = _inserted(text, key, member, present, path)
        elif present[key].text == member.text or (not key[0] and key[1] in owners):
            continue
        elif key in old and present[key].text == old[key].text:
            text = _spliced(text, present[key].start, present[key].stop, member.text)
        elif key in old or not (is_same_by_name or _says_the_same(present[key], member)):
            raise _conflict(path, key)
    return text if text == theirs else _with_imports(path, text, ours)


def only_adds(path: str, before: str, after: str) -> bool:
    """Whether every definition that the module had is as it was, and there is a new one."""
    if not path.endswith(".py"):
        return False
    old, new = members_of(path, before), members_of(path, after)
    classes = {("", owner) for owner, _ in old}
    return old.keys() < new.keys() and all(old[key].text == new[key].text for key in old.keys() - classes)


def without_idle_finder(text: str) -> str:
    """A heal may have replaced a page object's last use of `element`, whose import ruff would then flag."""
    return text if "element(" in text else _FINDER_IMPORT.sub("", text)


def _inserted(
    text: str, key: tuple[str, str], member: Member, present: dict[tuple[str, str], Member], path: str
) -> str:
    """In alphabetical order, so that two requests seldom add at the same line."""
    owner, name = key
    if not owner:
        return f"{text.rstrip()}\n\n\n{member.text}\n".lstrip("\n")
    if ("", owner) not in present:
        raise _conflict(path, ("", owner))
    siblings = {each: place for (of, each), place in present.items() if of == owner and each[0] != "_"}
    if later := next((place for each, place in siblings.items() if each > name), None):
        return _spliced(text, later.start, later.start, f"{member.text}\n")
    end = present["", owner].stop
    return _spliced(text, end, end, f"\n{member.text}")


def _with_imports(path: str, text: str, ours: str) -> str:
    body = _body(path, text)
    imports = [node for node in body if isinstance(node, ast.Import | ast.ImportFrom)]
    bound = {_bound(alias) for node in imports for alias in node.names}
    used = {each.id for each in nodes_in(body) if isinstance(each, ast.Name)}
    missing = []
    for node in (each for each in _body(path, ours) if isinstance(each, ast.Import | ast.ImportFrom)):
        needed = copy(node)
        needed.names = [alias for alias in node.names if _bound(alias) in used - bound]
        missing += [ast.unparse(needed)] if needed.names else []
    opening: list[ast.stmt] = [*(node for node in body[:1] if isinstance(node, ast.Expr)), *imports]
    end = (opening[-1].end_lineno or 0) if opening else 0
    return _spliced(text, end, end, "\n".join(missing)) if missing else text


def _says_the_same(one: Member, other: Member) -> bool:
    return bool(one.docstring) and one.docstring.lower() == other.docstring.lower()


def _bound(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def _body(path: str, text: str) -> list[ast.stmt]:
    return parse_code({path: text}).modules[0].tree.body


def _name(node: ast.stmt) -> str:
    if isinstance(node, ast.Assign | ast.AnnAssign):
        return ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target)
    return node.name if isinstance(node, _Definition) else ""


def _spliced(text: str, start: int, stop: int, new: str) -> str:
    lines = text.split("\n")
    return "\n".join([*lines[:start], new, *lines[stop:]])


def _conflict(path: str, key: tuple[str, str]) -> ConflictError:
    return ConflictError(
        f"{path} has another {'.'.join(filter(None, key))} than this ticket's tests were written for. "
        "Bring the checkout up to date, push it if QA-GPT runs elsewhere, and start the ticket as a new run."
    )
