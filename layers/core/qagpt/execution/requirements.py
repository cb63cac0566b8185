"""What must be installed to run a folder of tests on its own."""

import ast
from collections.abc import Iterator
from contextlib import suppress

from qagpt.documents.kinds import Files
from qagpt.runtime.adapters.versions import requirement

ALWAYS = (requirement("pytest", "8"), "pytest-base-url>=2,<3")
# Only well-known libraries are listed. Any other import may be the team's own code, and installing
# a stranger's package of the same name would be dangerous.
BY_IMPORT = {
    "aiohttp": requirement("aiohttp"),
    "bs4": "beautifulsoup4",
    "dateutil": "python-dateutil",
    "faker": "faker",
    "freezegun": "freezegun",
    "httpx": requirement("httpx", "0.27"),
    "hypothesis": "hypothesis",
    "jsonschema": "jsonschema",
    "jwt": "pyjwt",
    "playwright": "pytest-playwright>=0.7,<1",
    "pydantic": "pydantic",
    "pytest_asyncio": "pytest-asyncio",
    "pytest_mock": "pytest-mock",
    "requests": "requests",
    "responses": "responses",
    "respx": "respx",
    "yaml": "pyyaml",
}
FOR_NAMED_ELEMENTS = requirement("playwright", "1.66")
BY_FIXTURE = {"page": BY_IMPORT["playwright"], "mocker": BY_IMPORT["pytest_mock"]}


def requirements_txt(files: Files) -> str:
    needed = set(ALWAYS)
    for name, text in files.items():
        if name.endswith("/by_name.py"):
            needed.add(FOR_NAMED_ELEMENTS)
        if name.endswith(".py"):
            with suppress(SyntaxError):
                needed.update(filter(None, _needs(ast.parse(text.removeprefix("\ufeff")))))
    if BY_IMPORT["playwright"] in needed and FOR_NAMED_ELEMENTS not in needed:
        needed.add(requirement("playwright"))
    return "".join(f"{line}\n" for line in sorted(needed))


def _needs(module: ast.Module) -> Iterator[str | None]:
    for node in ast.walk(module):
        if isinstance(node, ast.Import):
            yield from (BY_IMPORT.get(alias.name.partition(".")[0]) for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield BY_IMPORT.get(node.module.partition(".")[0])
        elif isinstance(node, ast.FunctionDef) and node.name.startswith("test"):
            yield from (BY_FIXTURE.get(argument.arg) for argument in node.args.args)
