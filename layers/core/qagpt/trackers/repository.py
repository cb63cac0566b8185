"""What delivery needs from a host of git repositories."""

from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class Change:
    """None stands for a file that isn't there."""

    path: str
    before: str | None
    after: str | None


@dataclass(frozen=True)
class Request:
    """A pull request or a merge request."""

    number: int
    url: str
    is_open: bool
    head: str


class Repository(Protocol):
    def default_branch(self) -> str: ...

    def head(self, branch: str) -> str | None: ...

    def read(self, path: str, commit: str) -> str | None: ...

    def commit(self, branch: str, parent: str, changes: list[Change], message: str, is_new: bool) -> None: ...

    def latest_request(self, branch: str) -> Request | None: ...

    def create_request(self, branch: str, base: str, title: str, description: str) -> Request: ...

    def update_request(self, request: Request, title: str, description: str) -> None: ...
