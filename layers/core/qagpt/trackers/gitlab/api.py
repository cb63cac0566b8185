"""GitLab's REST API: notes, commits and merge requests."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from qagpt.ticket import Origin
from qagpt.trackers.client import Access, Client
from qagpt.trackers.repository import Change, Request
from qagpt.trackers.summary import MARKER, Summary, as_markdown


def headers(access: Access) -> dict[str, str]:
    return {"PRIVATE-TOKEN": access.token}


def keep_comment(client: Client, origin: Origin, summary: Summary) -> None:
    notes = f"/projects/{_segment(origin.project)}/issues/{_segment(origin.key)}/notes"
    body = {"body": as_markdown(summary)}
    for note in client.pages(notes, sort="asc"):
        if MARKER in note["body"] and note["author"]["id"] == client.json("GET", "/user")["id"]:
            client.send("PUT", f"{notes}/{note['id']}", body)
            return
    client.send("POST", notes, body)


def repository(client: Client, name: str) -> "_Repository":
    return _Repository(client, f"/projects/{_segment(name)}")


@dataclass(frozen=True)
class _Repository:
    client: Client
    path: str

    def default_branch(self) -> str:
        return str(self.client.json("GET", self.path)["default_branch"])

    def head(self, branch: str) -> str | None:
        found = self.client.find(f"{self.path}/repository/branches/{_segment(branch)}")
        return str(found.json()["commit"]["id"]) if found else None

    def read(self, path: str, commit: str) -> str | None:
        found = self.client.find(f"{self.path}/repository/files/{_segment(path)}/raw", ref=commit)
        return found.text if found else None

    def commit(self, branch: str, parent: str, changes: list[Change], message: str, is_new: bool) -> None:
        actions = list(map(_action, changes))
        start = {"start_sha": parent} if is_new else {}
        body = {"branch": branch, "commit_message": message, "actions": actions, **start}
        self.client.send("POST", f"{self.path}/repository/commits", body)

    def latest_request(self, branch: str) -> Request | None:
        newest_first = self.client.pages(f"{self.path}/merge_requests", source_branch=branch, state="all")
        # A fork can have a branch of the same name.
        own = (found for found in newest_first if found["source_project_id"] == found["target_project_id"])
        return max(map(_request, own), key=lambda request: request.is_open, default=None)

    def create_request(self, branch: str, base: str, title: str, description: str) -> Request:
        body = {"source_branch": branch, "target_branch": base, "title": title, "description": description}
        return _request(self.client.json("POST", f"{self.path}/merge_requests", body))

    def update_request(self, request: Request, title: str, description: str) -> None:
        body = {"title": title, "description": description}
        self.client.send("PUT", f"{self.path}/merge_requests/{request.number}", body)


def _segment(name: str) -> str:
    return quote(name, safe="")


def _action(change: Change) -> dict[str, str]:
    if change.after is None:
        return {"action": "delete", "file_path": change.path}
    action = "create" if change.before is None else "update"
    return {"action": action, "file_path": change.path, "content": change.after}


def _request(found: dict[str, Any]) -> Request:
    return Request(found["iid"], found["web_url"], found["state"] in ("opened", "locked"), found["sha"])
