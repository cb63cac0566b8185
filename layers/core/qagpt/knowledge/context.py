"""What is read from a team's files once, with no ticket in sight."""

from typing import Literal

from pydantic import Field

from qagpt.acceptance.memory import Kept
from qagpt.datamodel import DataModel
from qagpt.documents.context import Codebase, Operation
from qagpt.knowledge.bundle import Standard

# "support" is what tests share: conftest files, page objects and helpers.
Role = Literal["support", "test", "source"]
# The path of a definition for which a written map names no file.
UNPLACED = "codebase_map.md"


class Definition(DataModel):
    name: str
    kind: Literal["fixture", "page_object", "class", "function", "method", "constant"]
    signature: str = ""
    # The declaration and its docstring. A class's holds its attributes too.
    stub: str
    # Empty for a class, and for what is too long to show.
    code: str = ""
    bases: list[str] = []
    methods: list["Definition"] = []


class Import(DataModel):
    """One name that a module imports. A relative module starts with its dots."""

    module: str
    name: str = ""
    bound_as: str


class Module(DataModel):
    path: str
    name: str = ""
    role: Role
    imports: list[Import] = []
    definitions: list[Definition] = []


class Repository(DataModel):
    codebase: Codebase
    modules: list[Module]
    pytest_options: dict[str, str] = {}


class Endpoint(DataModel):
    # One for each base path that serves it.
    operations: list[Operation]
    # Its tags and id, which help to rank it.
    keywords: str = ""
    details: list[str] = []


class TeamContext(DataModel):
    tech_context: str = ""
    written_map: str = ""
    written_codebase: Codebase | None = None
    repository: Repository | None = None
    kept: Kept = Field(default_factory=Kept)
    endpoints: list[Endpoint] = []
    library: list[Standard] = []
