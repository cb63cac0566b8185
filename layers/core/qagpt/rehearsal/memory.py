"""What rehearsals have learned of an application, by intent, for its later tickets."""

from collections.abc import Iterator

from qagpt.datamodel import DataModel
from qagpt.rehearsal.walks import INTENT, Rehearsal, Route, Trodden
from qagpt.runtime.discovery.found import Plain, route_of

MOST_WAYS = 200
MOST_ROUTES = 200


class Way(DataModel):
    """The actions that achieve one thing. It holds no check, so that no expected value is remembered."""

    intent: str
    # The route of the page where it begins.
    page: str
    steps: list[str]

    @property
    def text(self) -> str:
        return "\n".join([f"{INTENT} {self.intent} (at {self.page})", *self.steps])


class Memory(DataModel):
    # The newest come last.
    ways: list[Way] = []
    # By the hash of an approved scenario: the route that reached it.
    routes: dict[str, Route] = {}

    def merged(self, newer: "Memory") -> "Memory":
        ways: list[Way] = []
        for way in (*self.ways, *newer.ways):
            same = (way.intent.casefold(), way.page)
            ways = [
                old for old in ways if old.steps != way.steps and (old.intent.casefold(), old.page) != same
            ]
            ways.append(way)
        older = {key: route for key, route in self.routes.items() if key not in newer.routes}
        routes = list((older | newer.routes).items())
        return Memory(ways=ways[-MOST_WAYS:], routes=dict(routes[-MOST_ROUTES:]))


class Locators(DataModel):
    """Those that a ticket's own steps were last given."""

    plain: Plain = ()


def learned_in(rehearsal: Rehearsal) -> Memory:
    memory = Memory()
    for walk in rehearsal.walks:
        if walk.route and walk.play and walk.outcome in ("reached", "contradicted"):
            # A contradiction is never taken on trust.
            memory.routes[walk.sha256] = walk.route.model_copy(update={"status": "whole", "note": ""})
            memory.ways += _ways(walk.play.steps, walk.title)
            if walk.play.is_tidy:
                memory.ways += _ways(walk.play.cleanup, f"clean up after: {walk.title}")
    return memory


def _ways(steps: list[Trodden], title: str) -> Iterator[Way]:
    ways, address = [Way(intent=title, page="/", steps=[])], "/"
    for step in steps:
        if step.is_intent:
            ways.append(Way(intent=step.line.removeprefix(INTENT).strip(), page=route_of(address), steps=[]))
        elif not step.is_check:
            ways[-1].steps.append(step.line)
        address = step.address or address
    return (way for way in ways if any(not line.endswith("| open") for line in way.steps))
