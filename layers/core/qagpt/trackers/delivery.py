"""The way back: approved tests as a request, and a status comment on the ticket.

Each call first looks at what the tracker has, so it is safe to repeat after a failure at any point.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from importlib import import_module
from typing import Protocol, runtime_checkable

import httpx

from qagpt.documents.kinds import Files
from qagpt.errors import InputError
from qagpt.results import Report
from qagpt.settings import Settings
from qagpt.ticket import Origin, Ticket
from qagpt.trackers.changes import changes_for
from qagpt.trackers.client import Access, Client
from qagpt.trackers.names import slug
from qagpt.trackers.repository import Repository, Request
from qagpt.trackers.summary import Summary, as_markdown, request_summary, request_title, status_summary
from qagpt.trackers.trackers import package_of

# Loading the certificates takes longer than most requests.
_tls_context = cache(httpx.create_ssl_context)


class Api(Protocol):
    """A tracker's `api` module."""

    def headers(self, access: Access) -> dict[str, str]: ...

    def keep_comment(self, client: Client, origin: Origin, summary: Summary) -> None: ...


@runtime_checkable
class HostsCode(Protocol):
    """The `api` module of a tracker that also has repositories."""

    def repository(self, client: Client, name: str) -> Repository: ...


def access_for(tracker: str, settings: Settings) -> Access | None:
    """None where no token is set: delivery is optional."""
    token = getattr(settings, f"{tracker}_token").get_secret_value().strip()
    api_url, email = getattr(settings, f"{tracker}_api_url"), getattr(settings, f"{tracker}_email", "")
    return Access(tracker, api_url, token, email) if token else None


def report_status(
    access: Access, origin: Origin, status: str, report: Report | None = None, request_url: str = ""
) -> None:
    with _connected(access) as (api, client):
        api.keep_comment(client, origin, status_summary(status, report, request_url))


def open_request(
    access: Access, repository: str, base_branch: str, ticket: Ticket, report: Report, files: Files
) -> str:
    """The URL of the request that holds these files; empty if the base has them without any request."""
    with _connected(access) as (api, client):
        if not isinstance(api, HostsCode):
            raise InputError(f"{access.tracker} has no repositories.", "Deliver to the host of the code.")
        remote = api.repository(client, repository)
        return _deliver(remote, base_branch or remote.default_branch(), ticket, report, files)


@contextmanager
def _connected(access: Access) -> Iterator[tuple[Api, Client]]:
    api: Api = import_module(f"{package_of(access.tracker)}.api")
    with httpx.Client(headers=api.headers(access), verify=_tls_context()) as http:
        yield api, Client(access, http)


def _deliver(remote: Repository, base: str, ticket: Ticket, report: Report, files: Files) -> str:
    name = _name(ticket)
    branch, request, finished = _current_round(remote, name)
    if finished and not request and not changes_for(files, name, partial(remote.read, commit=finished.head)):
        return finished.url
    has_commits = _push(remote, base, branch, name, files)
    title, description = request_title(ticket), as_markdown(request_summary(ticket, report))
    if request:
        remote.update_request(request, title, description)
        return request.url
    return remote.create_request(branch, base, title, description).url if has_commits else ""


def _current_round(remote: Repository, name: str) -> tuple[str, Request | None, Request | None]:
    """The ticket's branch, its open request, and the last one that was merged or closed.

    A finished request's branch is left alone, so that nothing is ever force-pushed.
    """
    finished, branch, number = None, f"qagpt/{name}", 1
    while (request := remote.latest_request(branch)) and not request.is_open:
        number += 1
        finished, branch = request, f"qagpt/{name}.{number}"
    return branch, request, finished


def _push(remote: Repository, base: str, branch: str, name: str, files: Files) -> bool:
    """Whether the branch exists afterwards."""
    base_head = remote.head(base)
    if base_head is None:
        raise InputError(f'the branch "{base}" was not found.', "Check the repository and the base branch.")
    # Also when the branch exists: the base may have gained one of these paths since.
    changes = changes_for(files, name, partial(remote.read, commit=base_head))
    head = remote.head(branch)
    if head:
        changes = changes_for(files, name, partial(remote.read, commit=head))
    if changes:
        remote.commit(branch, head or base_head, changes, f"Deliver the tests for {name}", is_new=not head)
    return bool(head or changes)


def _name(ticket: Ticket) -> str:
    origin = ticket.origin
    if origin is None:
        return slug(ticket.req_id)
    return slug(f"{origin.project} {origin.key}" if origin.key.isdecimal() else origin.key)
