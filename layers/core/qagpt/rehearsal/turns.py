"""How a rehearsal moves on: from a model's routes to errands, and from their plays to outcomes."""

import secrets
from collections.abc import Iterable
from hashlib import sha256

from qagpt.documents.checks.rule import listed
from qagpt.documents.expectations import texts_of
from qagpt.documents.features import Scenario
from qagpt.rehearsal.guard import Bounds, unchecked, within_bounds
from qagpt.rehearsal.walks import Errand, Play, Rehearsal, Route, Sight, Walk

MOST_TURNS = 12
SIGHTS_CHARACTERS = 24_000


def new_walk(scenario: Scenario) -> Walk:
    text = "\n".join([*(step.text for step in scenario.background), *texts_of(scenario)])
    return Walk(case=scenario.tc_id, title=scenario.name, sha256=sha256(text.encode()).hexdigest())


def new_unique() -> str:
    """Like a test's, and never to be taken for a number."""
    return f"e{secrets.token_hex(4)[1:]}"


def take_up(walk: Walk, proposed: Route, scenario: Scenario, bounds: Bounds) -> Errand | None:
    """Closes the walk, or gives what is to be played next."""
    if proposed.status in ("skipped", "unreachable"):
        walk.outcome, walk.reason = proposed.status, proposed.note
        return _sweeping(walk, proposed, scenario, bounds)
    if not proposed.steps and walk.route:
        # What was not sent again stands.
        kept = {"steps": walk.route.steps, "signed_in": walk.route.signed_in}
        proposed = proposed.model_copy(update=kept | {"cleanup": proposed.cleanup or walk.route.cleanup})
    route, refused = within_bounds(proposed, scenario, bounds)
    is_repeat = walk.route is not None and _moves(route) == _moves(walk.route)
    is_stuck = is_repeat and walk.route is not None and route.status == walk.route.status
    walk.route, walk.refused = route, refused
    if not (is_repeat and walk.play):
        return Errand(route=route, unique=new_unique(), leftovers=walk.leftovers)
    _conclude(walk, scenario)
    if is_stuck and walk.outcome == "open":
        give_up(walk, scenario, "The model found no further step.")
    return None


def record(rehearsal: Rehearsal, walk: Walk, play: Play, scenario: Scenario) -> None:
    walk.leftovers = play.leftovers
    if walk.outcome == "open":
        walk.play = play
        add_sights(rehearsal, sights_of(play))
        _conclude(walk, scenario)


def give_up(walk: Walk, scenario: Scenario, why: str) -> None:
    """A walk that got as far as its checks has its locators, whatever else went wrong."""
    if walk.play and _is_through(walk, scenario):
        close(walk, walk.play)
        return
    steps = walk.play.steps if walk.play else []
    problems = [f"`{step.line}`: {step.problem}" for step in steps if step.problem]
    walk.outcome, walk.reason = "unreachable", " ".join([why, *[*walk.refused, *problems][-1:]])


def sights_of(play: Play) -> list[Sight]:
    steps = (*play.steps, *play.cleanup)
    return [
        Sight(address=step.address, after=step.line, text=step.appeared) for step in steps if step.appeared
    ]


def add_sights(rehearsal: Rehearsal, sights: Iterable[Sight]) -> None:
    """The newest of each kind is kept, and the oldest go when there is no room."""
    kept: dict[tuple[str, str], Sight] = {}
    for sight in (*rehearsal.sights, *sights):
        for key in [key for key, old in kept.items() if old.text == sight.text]:
            del kept[key]
        kept[sight.address, sight.after] = sight
    rehearsal.sights = list(kept.values())
    while sum(len(sight.text) for sight in rehearsal.sights) > SIGHTS_CHARACTERS:
        del rehearsal.sights[0]


def _moves(route: Route) -> tuple[object, ...]:
    return route.steps, route.cleanup, route.signed_in


def _sweeping(walk: Walk, proposed: Route, scenario: Scenario, bounds: Bounds) -> Errand | None:
    """A walk that is given up may still have data to remove."""
    route, _ = within_bounds(proposed.model_copy(update={"steps": []}), scenario, bounds)
    can_sweep = route.cleanup and walk.leftovers
    return Errand(route=route, unique="", leftovers=walk.leftovers) if can_sweep else None


def _is_through(walk: Walk, scenario: Scenario) -> bool:
    route, play = walk.route, walk.play
    if not route or not play or route.status == "exploring" or play.is_stopped:
        return False
    if walk.refused and (missing := unchecked(route, scenario)):
        walk.refused = list(dict.fromkeys([*walk.refused, f"No check names {listed(missing)}."]))
        return False
    return any(step.is_check for step in play.steps)


def _conclude(walk: Walk, scenario: Scenario) -> None:
    route, play = walk.route, walk.play
    if not route or not play:
        return
    if play.withheld:
        walk.outcome = "withheld"
        walk.reason = f"It would send {play.withheld}, and off loopback that needs --prove."
    elif _is_through(walk, scenario):
        is_flawless = play.is_tidy and not play.failed_checks
        if is_flawless or route.status == "contradicted":
            close(walk, play)


def close(walk: Walk, play: Play) -> None:
    failed = [f"`{step.line}`" for step in play.failed_checks]
    walk.outcome = "contradicted" if failed else "reached"
    walk.reason = f"{listed(failed)} did not hold." if failed else ""
