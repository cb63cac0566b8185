"""Holds the roles that an example names to those of the profile."""

from collections.abc import Iterator
from difflib import get_close_matches

from qagpt.errors import InputError
from qagpt.notation.examples import Example, uses_of
from qagpt.notation.http import Exchange
from qagpt.notation.roles import DEFAULT, NOBODY, acting, is_switch, role_key, roles_meant
from qagpt.notation.sign_in import captures_by_role
from qagpt.notation.variables import sole_variable
from qagpt.target import Target


def role_mistakes(example: Example, target: Target, file: str, line: int = 0) -> Iterator[InputError]:
    """`line` is that of the words which give the whole example its role."""
    for role, at in _named(example, line or example.actions[0].line if example else line):
        if sole_variable(role):
            problem = f"{role} is no column of the example's table, so it names no role."
            yield InputError(problem, "Write the role's name, or add that column.", file=file, line=at)
        elif role not in (*target.roles, DEFAULT, NOBODY):
            yield InputError(
                f"the profile has no role named {role}.", _remedy(role, target), file=file, line=at
            )
    yield from _ambiguous(example, captures_by_role(target), file)


def _named(example: Example, line: int) -> Iterator[tuple[str, int]]:
    written = [(example.role, line)]
    for action in example.actions:
        if isinstance(action, Exchange):
            directives = (at for at, text in action.request.comments if "@as" in text.lower())
            written.append((action.request.role, max(directives, default=action.line)))
        elif is_switch(action):
            written.append((action.target, action.line))
    for role, at in (each for each in written if each[0]):
        column = sole_variable(role)
        if column and example.table and column in example.columns:
            cells = zip(example.table.column(column), example.table.rows, strict=True)
            yield from ((role_key(cell), row.line) for cell, row in cells)
        else:
            yield role_key(role), at


def _remedy(role: str, target: Target) -> str:
    adding = f"add [roles.{role}] to qagpt.toml"
    if not target.roles:
        return f"It has no roles yet: {adding}, or remove the name."
    close = get_close_matches(role, target.roles, n=1)
    known = f"Its roles are {', '.join(target.roles)}."
    return f"{known} Did you mean {close[0]}?" if close else f"{known} Use one of those, or {adding}."


def _ambiguous(example: Example, captures: dict[str, set[str]], file: str) -> Iterator[InputError]:
    for role, action in acting(example):
        for use in (use for use in uses_of(action) if use.name not in example.columns):
            owners = [name for name, captured in captures.items() if use.name in captured]
            if len(owners) > 1 and DEFAULT not in owners and not {*roles_meant(role, example)} <= {*owners}:
                problem = f"{{{{{use.name}}}}} is captured by the sign-ins of {' and '.join(owners)}."
                remedy = f"Use it as one of those, or give each its own name, such as {owners[0]}_{use.name}."
                yield InputError(problem, remedy, file=file, line=use.line)
