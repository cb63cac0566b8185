"""GitLab's issue events, and its REST issue."""

import re
from collections.abc import Mapping
from datetime import datetime
from typing import Annotated

from pydantic import AliasChoices, AliasPath, BaseModel, BeforeValidator, Field

from qagpt.ticket import Origin
from qagpt.trackers.issue import Happening, Ignored, Issue
from qagpt.trackers.payloads import Payload, shaped
from qagpt.trackers.signatures import is_secret

_EVENTS = ("Issue Hook", "Confidential Issue Hook")


def _iso_time(time: object) -> object:
    """Many versions write a time as "2024-05-01 09:30:00 UTC"."""
    return time.replace(" UTC", "Z").replace(" +", "+").replace(" -", "-") if isinstance(time, str) else time


class _Label(BaseModel):
    title: str = Field(validation_alias=AliasChoices("title", "name"))


class _Issue(BaseModel):
    iid: int
    title: str
    description: str | None = None
    state: str = "opened"
    action: str | None = None
    labels: list[_Label | str] | None = None
    url: str = Field(validation_alias=AliasChoices("url", "web_url"))
    updated_at: Annotated[datetime | None, BeforeValidator(_iso_time)] = None


class _Event(BaseModel):
    project: str = Field(
        default="",
        validation_alias=AliasChoices(
            AliasPath("project", "path_with_namespace"), AliasPath("references", "full")
        ),
    )
    labels: list[_Label | str] | None = None
    changes: dict[str, object] | None = None


def is_authentic(headers: Mapping[str, str], raw_body: bytes, secret: str) -> bool:
    return is_secret(headers.get("x-gitlab-token", ""), secret)


def screen(headers: Mapping[str, str], payload: Payload) -> Ignored | None:
    return None if headers.get("x-gitlab-event") in _EVENTS else Ignored("Only issue events start a run.")


def recognises(payload: Payload) -> bool:
    return payload.get("object_kind") in ("issue", "work_item") or "iid" in payload


def issue_in(payload: Payload) -> Issue:
    event, issue = shaped(_Event, payload), shaped(_Issue, payload.get("object_attributes", payload))
    project = event.project.partition("#")[0] or re.sub(r"^\w+://[^/]+/|(/-)?/\w+/\d+$", "", issue.url)
    labels = issue.labels or event.labels or []
    return Issue(
        origin=Origin(tracker="gitlab", project=project, key=str(issue.iid), url=issue.url),
        req_id=f"GL-{issue.iid}",
        title=issue.title,
        markdown=issue.description or "",
        labels=[label if isinstance(label, str) else label.title for label in labels],
        is_open=issue.state != "closed",
        updated_at=issue.updated_at,
        happening=_happening(event, issue),
    )


def _happening(event: _Event, issue: _Issue) -> Happening:
    if issue.action in ("open", "reopen"):
        return "opened" if issue.action == "open" else "reopened"
    return "edited" if not event.changes or event.changes.keys() & {"title", "description"} else "other"
