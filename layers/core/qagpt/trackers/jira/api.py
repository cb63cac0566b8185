"""Jira's REST API: comments, in ADF on Cloud (version 3) and in wiki markup on Server (version 2)."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from qagpt.ticket import Origin
from qagpt.trackers.client import PAGE_SIZE, Access, Client
from qagpt.trackers.jira.comment import as_adf, as_wiki
from qagpt.trackers.summary import MARKER, Summary


def headers(access: Access) -> dict[str, str]:
    if access.email:
        return {"Authorization": access.basic}
    return {"Authorization": f"Bearer {access.token}"}


def keep_comment(client: Client, origin: Origin, summary: Summary) -> None:
    is_cloud = bool(client.access.email)
    api, identity = ("/rest/api/3", "accountId") if is_cloud else ("/rest/api/2", "name")
    path = f"{api}/issue/{quote(origin.key)}/comment"
    body = {"body": as_adf(summary) if is_cloud else as_wiki(summary)}
    us = client.json("GET", f"{api}/myself")[identity]
    for comment in _comments(client, path):
        if MARKER in str(comment["body"]) and comment.get("author", {}).get(identity) == us:
            client.send("PUT", f"{path}/{comment['id']}", body)
            return
    client.send("POST", path, body)


def _comments(client: Client, path: str) -> Iterator[dict[str, Any]]:
    start = 0
    while True:
        page = client.json("GET", path, startAt=start, maxResults=PAGE_SIZE)
        yield from page["comments"]
        start += len(page["comments"])
        if not page["comments"] or start >= page["total"]:
            return
