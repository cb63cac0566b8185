"""Jira's issue events, its REST issue, and what Automation sends."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

from pydantic import AliasPath, BaseModel, Field

from qagpt.errors import InputError
from qagpt.notation.sections import Role, role_of
from qagpt.ticket import Origin
from qagpt.trackers.issue import Happening, Ignored, Issue, RefusedTicketError, refuse_oversized
from qagpt.trackers.jira.adf import Node, adf_to_markdown
from qagpt.trackers.jira.criteria import TextField
from qagpt.trackers.jira.wiki import wiki_to_markdown
from qagpt.trackers.payloads import Payload, shaped
from qagpt.trackers.signatures import is_secret, is_signed

# Automation names no event.
_EVENTS = ("jira:issue_created", "jira:issue_updated", None)


class _Fields(BaseModel):
    summary: str
    description: str | Node | None = None
    labels: list[str] | None = None
    updated: datetime | None = None
    progress: str = Field(default="", validation_alias=AliasPath("status", "statusCategory", "key"))


class _Issue(BaseModel):
    key: str = Field(pattern=r"^[A-Za-z][A-Za-z0-9_]*-[0-9]+$")
    api_url: str = Field(default="", validation_alias="self")
    fields: _Fields


class _Changed(BaseModel):
    field: str = ""


class _Changelog(BaseModel):
    items: list[_Changed] = []


def is_authentic(headers: Mapping[str, str], raw_body: bytes, secret: str) -> bool:
    signed = is_signed(headers.get("x-hub-signature", ""), raw_body, secret)
    return signed or is_secret(headers.get("x-qagpt-secret", ""), secret)


def screen(headers: Mapping[str, str], payload: Payload) -> Ignored | None:
    if payload.get("webhookEvent") not in _EVENTS:
        return Ignored("Only a created or updated issue starts a run.")
    # Jira Server reports a comment as an update of its issue.
    is_comment = payload.get("comment") or "comment" in str(payload.get("issue_event_type_name"))
    if is_comment and not payload.get("changelog"):
        return Ignored("A comment starts no run.")
    return None


def recognises(payload: Payload) -> bool:
    issue = payload.get("issue", payload)
    return isinstance(issue, dict) and "key" in issue and "fields" in issue


def issue_in(payload: Payload) -> Issue:
    issue = shaped(_Issue, payload.get("issue", payload))
    site, has_site, _ = issue.api_url.partition("/rest/api/")
    url = f"{site}/browse/{issue.key}" if has_site else ""
    origin = Origin(tracker="jira", project=issue.key.rpartition("-")[0], key=issue.key, url=url)
    try:
        markdown = _markdown(issue.fields.description or "")
    except InputError as error:
        raise RefusedTicketError(error, origin, issue.fields.updated) from None
    return Issue(
        origin=origin,
        req_id=issue.key,
        title=issue.fields.summary,
        markdown=markdown,
        labels=issue.fields.labels or [],
        is_open=issue.fields.progress != "done",
        updated_at=issue.fields.updated,
        other_fields=list(_text_fields(payload)),
        happening=_happening(payload),
    )


def _happening(payload: Payload) -> Happening:
    if payload.get("webhookEvent") == "jira:issue_created":
        return "opened"
    changed = {item.field for item in shaped(_Changelog, payload.get("changelog") or {}).items}
    if not changed or changed & {"summary", "description"} or Role.CRITERIA in map(role_of, changed):
        return "edited"
    return "reopened" if "status" in changed else "other"


def _text_fields(payload: Payload) -> Iterator[TextField]:
    issue = payload.get("issue", payload)
    names = _names(issue) | _names(payload)
    for key, value in issue["fields"].items():
        is_custom = key.startswith("customfield_") or role_of(key) is Role.CRITERIA
        if is_custom and (markdown := _field_markdown(value).strip()):
            yield TextField(key, names.get(key, ""), markdown)


def _names(payload: Payload) -> dict[str, str]:
    """A REST issue has them when it is asked for with expand=names."""
    names = payload.get("names")
    return {key: str(name) for key, name in names.items()} if isinstance(names, dict) else {}


def _field_markdown(value: Any) -> str:
    if isinstance(value, dict) and value.get("type") == "doc":
        return _markdown(shaped(Node, value))
    if isinstance(value, list):
        # A checklist, or a field of several choices.
        texts = (each.get("name") or each.get("value") if isinstance(each, dict) else each for each in value)
        value = "\n".join(f"* {text}" for text in texts if isinstance(text, str) and " " in text.strip())
    return _markdown(value) if isinstance(value, str) else ""


def _markdown(description: str | Node) -> str:
    if isinstance(description, Node):
        return adf_to_markdown(description)
    refuse_oversized(description)
    return wiki_to_markdown(description)
