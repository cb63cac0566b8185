"""GitHub's REST API: comments, and pull requests made through the git database."""

from base64 import b64decode
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

import httpx

from qagpt.errors import TransientError
from qagpt.ticket import Origin
from qagpt.trackers.client import Access, Client, RefusedError
from qagpt.trackers.repository import Change, Request
from qagpt.trackers.summary import MARKER, Summary, as_markdown


def headers(access: Access) -> dict[str, str]:
    return {
        "Authorization": f"Bearer {access.token}",
        "Accept": "application/vnd.github+json",
        "X-GitHub-Api-Version": "2022-11-28",
    }


def keep_comment(client: Client, origin: Origin, summary: Summary) -> None:
    issues = f"/repos/{quote(origin.project)}/issues"
    comments, body = f"{issues}/{quote(origin.key)}/comments", {"body": as_markdown(summary)}
    for comment in client.pages(comments):
        if MARKER in (comment["body"] or "") and _is_us(client, comment["user"] or {}):
            client.send("PATCH", f"{issues}/comments/{comment['id']}", body)
            return
    client.send("POST", comments, body)


def _is_us(client: Client, author: dict[str, Any]) -> bool:
    try:
        return bool(author.get("id") == client.json("GET", "/user")["id"])
    except RefusedError as error:
        # An app's installation token belongs to no user, and its comments are a bot's.
        if error.status == httpx.codes.FORBIDDEN:
            return author.get("type") == "Bot"
        raise


def repository(client: Client, name: str) -> "_Repository":
    return _Repository(client, f"/repos/{quote(name)}", owner=name.partition("/")[0])


@dataclass(frozen=True)
class _Repository:
    client: Client
    path: str
    owner: str

    def default_branch(self) -> str:
        return str(self.client.json("GET", self.path)["default_branch"])

    def head(self, branch: str) -> str | None:
        found = self.client.find(f"{self.path}/git/ref/heads/{quote(branch)}")
        return str(found.json()["object"]["sha"]) if found else None

    def read(self, path: str, commit: str) -> str | None:
        found = self.client.find(f"{self.path}/contents/{quote(path)}", ref=commit)
        if found is None:
            return None
        entry = found.json()
        is_readable = isinstance(entry, dict) and entry.get("encoding") == "base64"
        # A folder, a link or a huge file has no text to compare, and is certainly not ours.
        return b64decode(entry["content"]).decode(errors="replace") if is_readable else found.text

    def commit(self, branch: str, parent: str, changes: list[Change], message: str, is_new: bool) -> None:
        git, call = f"{self.path}/git", self.client.json
        base_tree = call("GET", f"{git}/commits/{parent}")["tree"]["sha"]
        tree = call("POST", f"{git}/trees", {"base_tree": base_tree, "tree": list(map(_entry, changes))})
        commit = call(
            "POST", f"{git}/commits", {"message": message, "tree": tree["sha"], "parents": [parent]}
        )
        try:
            if is_new:
                call("POST", f"{git}/refs", {"ref": f"refs/heads/{branch}", "sha": commit["sha"]})
            else:
                call("PATCH", f"{git}/refs/heads/{quote(branch)}", {"sha": commit["sha"]})
        except RefusedError:
            if self.head(branch) in (None, parent):
                raise
            raise TransientError(f"Someone pushed to {branch} during the delivery.") from None

    def latest_request(self, branch: str) -> Request | None:
        newest_first = self.client.pages(f"{self.path}/pulls", head=f"{self.owner}:{branch}", state="all")
        # GitHub answers a filter that it can't use with every pull request.
        own = (pull for pull in newest_first if pull["head"]["ref"] == branch)
        return max(map(_request, own), key=lambda request: request.is_open, default=None)

    def create_request(self, branch: str, base: str, title: str, description: str) -> Request:
        body = {"head": branch, "base": base, "title": title, "body": description}
        return _request(self.client.json("POST", f"{self.path}/pulls", body))

    def update_request(self, request: Request, title: str, description: str) -> None:
        self.client.send(
            "PATCH", f"{self.path}/pulls/{request.number}", {"title": title, "body": description}
        )


def _entry(change: Change) -> dict[str, str | None]:
    entry = {"path": change.path, "mode": "100644", "type": "blob"}
    return {**entry, "sha": None} if change.after is None else {**entry, "content": change.after}


def _request(pull: dict[str, Any]) -> Request:
    return Request(pull["number"], pull["html_url"], pull["state"] == "open", pull["head"]["sha"])
