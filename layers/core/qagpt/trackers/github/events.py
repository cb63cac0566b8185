"""GitHub's issue events, and its REST issue."""

from collections.abc import Mapping
from datetime import datetime

from pydantic import BaseModel, Field

from qagpt.ticket import Origin
from qagpt.trackers.issue import Happening, Ignored, Issue
from qagpt.trackers.payloads import Payload, shaped
from qagpt.trackers.signatures import is_signed

_ACTIONS = ("opened", "labeled", "reopened", "edited")
_HAPPENINGS: dict[str, Happening] = {"opened": "opened", "reopened": "reopened", "edited": "edited"}


class _Label(BaseModel):
    name: str


class _Issue(BaseModel):
    number: int
    title: str
    body: str | None = None
    state: str = "open"
    labels: list[_Label] = []
    html_url: str = Field(pattern=r"^https?://[^/]+/[^/]+/[^/]+/[^/]+/\d+$")
    updated_at: datetime | None = None


def is_authentic(headers: Mapping[str, str], raw_body: bytes, secret: str) -> bool:
    return is_signed(headers.get("x-hub-signature-256", ""), raw_body, secret)


def screen(headers: Mapping[str, str], payload: Payload) -> Ignored | None:
    if headers.get("x-github-event") != "issues" or "comment" in payload:
        return Ignored("Only issue events start a run.")
    if payload.get("action") not in (*_ACTIONS, "closed"):
        return Ignored(f"Only these actions start a run: {', '.join(_ACTIONS)}.")
    issue = payload.get("issue")
    if isinstance(issue, dict) and issue.get("pull_request"):
        return Ignored("A pull request is not a ticket.")
    return None


def recognises(payload: Payload) -> bool:
    issue = payload.get("issue", payload)
    return isinstance(issue, dict) and "number" in issue and "html_url" in issue


def issue_in(payload: Payload) -> Issue:
    issue = shaped(_Issue, payload.get("issue", payload))
    project = "/".join(issue.html_url.split("/")[3:5])
    return Issue(
        origin=Origin(tracker="github", project=project, key=str(issue.number), url=issue.html_url),
        req_id=f"GH-{issue.number}",
        title=issue.title,
        markdown=issue.body or "",
        labels=[label.name for label in issue.labels],
        is_open=issue.state == "open" and payload.get("action") != "closed",
        updated_at=issue.updated_at,
        happening=_HAPPENINGS.get(str(payload.get("action")), "other"),
    )
