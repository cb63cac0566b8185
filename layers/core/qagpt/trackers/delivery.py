"""The way back: approved tests as a request, and a status comment on the ticket.

Each call first looks at what the tracker has, so it is safe to repeat after a failure at any point.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from importlib import import_module
from typing import Protocol

from qagpt.acceptance.records import record_path
from qagpt.errors import InputError
from qagpt.results import Report
from qagpt.settings import Settings
from qagpt.ticket import Origin, Ticket
from qagpt.trackers.changes import Parcel, Read, changes_for
from qagpt.trackers.client import Access, Client, connected
from qagpt.trackers.names import delivery_name
from qagpt.trackers.repository import Change, Repository, Request
from qagpt.trackers.summary import Summary, as_markdown, request_summary, request_title
from qagpt.trackers.trackers import package_of

# What brings a commit, seen through a Read, up to date.
Wanted = Callable[[Read], list[Change]]


class Api(Protocol):
    """A tracker's `api` module."""

    def headers(self, access: Access) -> dict[str, str]: ...

    def keep_comment(self, client: Client, origin: Origin, summary: Summary) -> None: ...

    def repository(self, client: Client, name: str) -> Repository:
        """Only a tracker that also has repositories has this."""


def access_for(tracker: str, settings: Settings) -> Access | None:
    """None where no token is set: delivery is optional."""
    token = getattr(settings, f"{tracker}_token").get_secret_value().strip()
    api_url, email = getattr(settings, f"{tracker}_api_url"), getattr(settings, f"{tracker}_email", "")
    return Access(tracker, api_url, token, email) if token else None


def keep_comment(access: Access, origin: Origin, summary: Summary) -> None:
    with _connected(access) as (api, client):
        api.keep_comment(client, origin, summary)


def open_request(
    access: Access, repository: str, base_branch: str, ticket: Ticket, report: Report, parcel: Parcel
) -> str:
    """The URL of the request that holds these files; empty if the base has them without any request."""
    with _repository(access, repository, base_branch) as (remote, base):
        return _deliver(remote, base, ticket, report, partial(changes_for, parcel))


def open_patch_request(
    access: Access,
    repository: str,
    base_branch: str,
    patch: Ticket,
    report: Report,
    tickets: list[tuple[Ticket, Parcel]],
    teams_own: list[Change],
) -> str:
    """One request for several tickets' mended files. A ticket's own open request takes its files."""
    with _repository(access, repository, base_branch) as (remote, base):
        merged, urls = [], []
        for ticket, parcel in tickets:
            wanted = partial(changes_for, parcel)
            branch, request, _ = _current_round(remote, delivery_name(ticket))
            if request:
                _push(remote, base, branch, delivery_name(ticket), wanted)
                urls.append(request.url)
            elif remote.read(record_path(parcel.name), _head(remote, base)) is not None:
                merged.append(wanted)

        def together(read: Read) -> list[Change]:
            """Each ticket's changes are made on top of the last one's, since they may share a file."""
            made: dict[str, Change] = {}
            for wanted in merged:
                for change in wanted(lambda path: made[path].after if path in made else read(path)):
                    made[change.path] = replace(made.get(change.path, change), after=change.after)
            made |= {change.path: change for change in teams_own if read(change.path) == change.before}
            return list(made.values())

        url = _deliver(remote, base, patch, report, together) if merged or teams_own else ""
        return url or next(iter(urls), "")


@contextmanager
def _connected(access: Access) -> Iterator[tuple[Api, Client]]:
    api: Api = import_module(f"{package_of(access.tracker)}.api")
    with connected(access, api.headers(access)) as client:
        yield api, client


@contextmanager
def _repository(access: Access, name: str, base_branch: str) -> Iterator[tuple[Repository, str]]:
    with _connected(access) as (api, client):
        if not hasattr(api, "repository"):
            raise InputError(f"{access.tracker} has no repositories.", "Deliver to the host of the code.")
        remote = api.repository(client, name)
        yield remote, base_branch or remote.default_branch()


def _deliver(remote: Repository, base: str, ticket: Ticket, report: Report, wanted: Wanted) -> str:
    name = delivery_name(ticket)
    branch, request, finished = _current_round(remote, name)
    if finished and not request and not wanted(partial(remote.read, commit=finished.head)):
        return finished.url
    has_commits = _push(remote, base, branch, name, wanted)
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


def _push(remote: Repository, base: str, branch: str, name: str, wanted: Wanted) -> bool:
    """Whether the branch exists afterwards."""
    base_head = _head(remote, base)
    # Also when the branch exists: the base may have gained one of these paths since.
    changes = wanted(partial(remote.read, commit=base_head))
    head = remote.head(branch)
    if head:
        changes = wanted(partial(remote.read, commit=head))
    if changes:
        remote.commit(branch, head or base_head, changes, f"Deliver the tests for {name}", is_new=not head)
    return bool(head or changes)


def _head(remote: Repository, base: str) -> str:
    head = remote.head(base)
    if head is None:
        raise InputError(f'the branch "{base}" was not found.', "Check the repository and the base branch.")
    return head
