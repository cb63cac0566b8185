"""Generated functions, and the module that holds them."""

import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from qagpt.codegen.helpers import HELPERS, Snippet
from qagpt.runtime.verbs import STEP_COMMENT


@dataclass
class Function:
    """A test or a fixture. A test gets its name from the plan, so the name is kept apart."""

    docstring: str = ""
    decorators: list[str] = field(default_factory=list)
    arguments: list[str] = field(default_factory=list)
    body: list[str] = field(default_factory=list)
    imports: set[str] = field(default_factory=set)
    helpers: set[str] = field(default_factory=set)

    @property
    def length(self) -> int:
        """About how many lines it takes once formatted, with each data row on its own."""
        source = self.source("test")
        return source.count("\n") + source.count("pytest.param(") + 3

    def source(self, name: str) -> str:
        head = [*self.decorators, f"def {name}({', '.join(self.arguments)}):"]
        body = [docstring(self.docstring), *self.body] if self.docstring else self.body
        return "\n".join([*head, textwrap.indent("\n".join(body), "    ")])


def docstring(text: str) -> str:
    escaped = "".join(char if char.isprintable() and char != "\\" else repr(char)[1:-1] for char in text)
    escaped = escaped.replace('"""', r"\"\"\"")
    return f'"""{escaped} """' if escaped.endswith('"') else f'"""{escaped}"""'


def step_comment(words: str) -> str:
    return STEP_COMMENT + "".join(char if char.isprintable() else repr(char)[1:-1] for char in words)


def helpers_for(users: Iterable[Function | Snippet]) -> dict[str, Snippet]:
    needed = {name for each in users for name in each.helpers}
    return {name: helper for name, helper in HELPERS.items() if name in needed}


def module(summary: str, functions: dict[str, Function], snippets: Sequence[Snippet] = ()) -> str:
    """The functions, after only those imports and helpers that they need."""
    given = [*helpers_for([*functions.values(), *snippets]).values(), *snippets]
    imports = {line for function in functions.values() for line in function.imports}
    imports |= {line for snippet in given for line in snippet.imports}
    sources = [each.source for each in given] + [each.source(name) for name, each in functions.items()]
    return "\n\n".join([summary and docstring(summary), "\n".join(sorted(imports)), *sources])
