"""Asks the model for the next routes of a rehearsal."""

from collections.abc import Callable, Collection, Iterator

from pydantic import BaseModel

from qagpt.authors.base import Brief
from qagpt.authors.model.exchange import Exchange
from qagpt.authors.model.prompts import Prompt, quoted, render, without_addresses
from qagpt.authors.model.replies import json_object
from qagpt.authors.model.revision import ticket_text
from qagpt.documents.kinds import Kind
from qagpt.errors import InputError
from qagpt.providers.call import Completion, Request
from qagpt.rehearsal.telling import progress_of
from qagpt.rehearsal.turns import MOST_TURNS
from qagpt.rehearsal.walks import Rehearsal, Route
from qagpt.settings import Settings

STAGE = "rehearse"
MOST_PAGES = 5


class Routes(BaseModel):
    walks: list[Route]


def propose_routes(
    complete: Callable[[Request], Completion],
    settings: Settings,
    brief: Brief,
    rehearsal: Rehearsal,
    secrets: Collection[str],
    remembered: str,
) -> list[Route]:
    cases = [walk.case for walk in rehearsal.open]
    values = {
        "data": lambda text, name: quoted(
            without_addresses(text, brief.target), without_addresses(name, brief.target)
        ),
        "ticket": ticket_text(brief.ticket),
        "features": brief.approved[Kind.TEST_CASES],
        "sign_in": brief.target.sign_in,
        "secrets": ", ".join(f"{{{{{name}}}}}" for name in sorted(secrets)),
        "remembered": remembered,
        "sights": rehearsal.sights,
        "reports": list(_reports(rehearsal)),
        "open": cases,
        "turn": rehearsal.turns,
        "most_turns": MOST_TURNS,
    }
    system, stable, task = (render(name, values) for name in ("system", "rehearsal/guide", "rehearsal/turn"))

    def read(reply: str) -> list[Route]:
        routes = {route.case.upper(): route for route in json_object(reply, Routes).walks}
        if not routes.keys() & set(cases):
            raise InputError("no open scenario has a walk.", f"Give one for any of {', '.join(cases)}.")
        return [routes[case].model_copy(update={"case": case}) for case in cases if case in routes]

    exchange = Exchange(complete, settings, STAGE, f"turn-{rehearsal.turns}")
    return exchange.ask(Prompt(system, stable, task), read, Routes.model_json_schema())


def _reports(rehearsal: Rehearsal) -> Iterator[tuple[str, str]]:
    shown: set[str] = set()
    for walk in rehearsal.walks:
        yield f"{walk.case} ({walk.outcome})", progress_of(walk)
        if walk.play and walk.outcome == "open":
            for what, page in (("steps", walk.play.page), ("clean-up", walk.play.cleanup_page)):
                if page and page not in shown and len(shown) < MOST_PAGES:
                    shown.add(page)
                    yield f"the page where the {what} of {walk.case} ended", page
