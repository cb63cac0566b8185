"""Generated functions, and the module that holds them."""

import textwrap
from collections.abc import Iterable
from dataclasses import dataclass, field

from qagpt.codegen.helpers import HELPERS


@dataclass
class Function:
    """A test or a fixture. A test gets its name from the plan, so the name is kept apart."""

    docstring: str = ""
    decorators: list[str] = field(default_factory=list)
    arguments: list[str] = field(default_factory=list)
    body: list[str] = field(default_factory=list)
    imports: set[str] = field(default_factory=set)
    helpers: set[str] = field(default_factory=set)

    def source(self, name: str) -> str:
        head = [*self.decorators, f"def {name}({', '.join(self.arguments)}):"]
        body = [docstring(self.docstring), *self.body] if self.docstring else self.body
        return "\n".join([*head, textwrap.indent("\n".join(body), "    ")])


def docstring(text: str) -> str:
    escaped = "".join(char if char.isprintable() and char != "\\" else repr(char)[1:-1] for char in text)
    escaped = escaped.replace('"""', r"\"\"\"")
    return f'"""{escaped} """' if escaped.endswith('"') else f'"""{escaped}"""'


def module(summary: str, functions: dict[str, Function], imports: Iterable[str] = (), head: str = "") -> str:
    """The functions, after only those imports and helpers that they need."""
    needed = {name for function in functions.values() for name in function.helpers}
    helpers = [helper for name, helper in HELPERS.items() if name in needed]
    lines = {*imports, *(line for helper in helpers for line in helper.imports)}
    lines |= {line for function in functions.values() for line in function.imports}
    sources = [helper.source for helper in helpers] + [each.source(name) for name, each in functions.items()]
    return "\n\n".join([docstring(summary), "\n".join(sorted(lines)), head, *sources])
