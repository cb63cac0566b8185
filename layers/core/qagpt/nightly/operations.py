"""Operations that tests use, and that have changed in the OpenAPI document."""

from collections.abc import Iterator

from qagpt.documents.urls import Paths
from qagpt.errors import InputError
from qagpt.knowledge.context import Endpoint
from qagpt.nightly.projects import WatchedProject
from qagpt.store.history import Change, Operations
from qagpt.target import origin


def present_operations(project: WatchedProject) -> Operations:
    return Operations(
        details={
            f"{operation.method} {operation.path}": endpoint.details
            for endpoint in _endpoints(project)
            for operation in endpoint.operations
        }
    )


def changed_operations(before: Operations, after: Operations) -> dict[str, str]:
    """What became of each. An operation that is new is used by no approved test."""
    return {
        name: _difference(details, after.details[name]) if name in after.details else "it was removed"
        for name, details in before.details.items()
        if sorted(details) != sorted(after.details.get(name, ["removed"]))
    }


def changes_for(requests: list[str], changed: dict[str, str], documented: Operations) -> Iterator[Change]:
    # A request for /orders/new is not one for /orders/{id}, where the document has both.
    exact = {request for request in requests if request in documented.details}
    for name, difference in changed.items():
        method, _, path = name.partition(" ")
        paths, sent = Paths([path]), (each.partition(" ") for each in requests if each not in exact)
        if name in exact or any(verb == method and url in paths for verb, _, url in sent):
            yield Change(kind="operation", test="", detail=f"{name}: {difference}", group=name)


def _difference(before: list[str], after: list[str]) -> str:
    was, now = ("; ".join(sorted(set(one) - set(other))) for one, other in ((before, after), (after, before)))
    return f"it had {was or 'less'}, and now has {now or 'less'}"


def _endpoints(project: WatchedProject) -> list[Endpoint]:
    """From the document itself where this instance can reach it, and otherwise as it was last pushed."""
    source, services = project.settings.openapi, project.services
    target = services.target(project.settings)
    if source and (origin(source) is None or target.allowed.allows(source)):
        from qagpt.knowledge.openapi.document import load_document
        from qagpt.knowledge.openapi.endpoints import endpoints_of

        target.headers = {name: project.filled(text) for name, text in target.headers.items()}
        return endpoints_of(load_document(source, target), source)
    team = services.team(project.team)
    pushed = team.contexts.pushed(project.key).find() or team.contexts.pushed("").find()
    if source and not (pushed and pushed.context.endpoints):
        raise InputError(f"{source} is not on the allow-list.", "Add it to allowed_urls.")
    return pushed.context.endpoints if pushed else []
