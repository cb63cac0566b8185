"""Jira's REST API: comments, in ADF on Cloud (version 3) and in wiki markup on Server (version 2)."""

import re
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import quote

from qagpt.ticket import Origin
from qagpt.trackers.client import PAGE_SIZE, Access, Client
from qagpt.trackers.summary import COLUMNS, MARKER, Summary

Adf = dict[str, Any]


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


def as_adf(summary: Summary) -> Adf:
    values = {label: _text(value) for label, value in summary.facts.items()} | {
        label: _text(url, {"type": "link", "attrs": {"href": url}}) for label, url in summary.links.items()
    }
    blocks = [
        _node("paragraph", _text(f"{label}: ", {"type": "strong"}) + value) for label, value in values.items()
    ]
    if summary.rows:
        rows = [_row("tableHeader", COLUMNS), *(_row("tableCell", row) for row in summary.rows)]
        blocks.append(_node("table", rows))
    return {"version": 1, **_node("doc", [*blocks, _node("paragraph", _text(MARKER))])}


def as_wiki(summary: Summary) -> str:
    lines = [f"*{label}:* {_escaped(value)}" for label, value in summary.facts.items()]
    lines += [f"*{label}:* [{url}]" for label, url in summary.links.items()]
    if summary.rows:
        lines += ["", f"||{'||'.join(COLUMNS)}||"]
        lines += [f"|{'|'.join(_escaped(cell) or ' ' for cell in row)}|" for row in summary.rows]
    return "\n".join([*lines, "", MARKER])


def _comments(client: Client, path: str) -> Iterator[dict[str, Any]]:
    start = 0
    while True:
        page = client.json("GET", path, startAt=start, maxResults=PAGE_SIZE)
        yield from page["comments"]
        start += len(page["comments"])
        if not page["comments"] or start >= page["total"]:
            return


def _node(kind: str, content: list[Adf]) -> Adf:
    return {"type": kind, "content": content}


def _text(text: str, *marks: Adf) -> list[Adf]:
    """Jira refuses an empty text node."""
    return [{"type": "text", "text": text, "marks": list(marks)}] if text else []


def _row(kind: str, cells: Sequence[str]) -> Adf:
    return _node("tableRow", [_node(kind, [_node("paragraph", _text(cell))]) for cell in cells])


def _escaped(text: str) -> str:
    """As character references, since a backslash can't escape a backslash."""
    return re.sub(r"[][{}|*+^~!?#\\&<>]|\b_|_\b|\B-|-\B", lambda found: f"&#{ord(found[0])};", text)
