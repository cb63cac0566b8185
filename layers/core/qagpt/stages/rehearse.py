"""Between stages 7 and 8: one turn of the walk through the application."""

from urllib.parse import urlsplit

from qagpt.documents.features import Scenario, parse_features
from qagpt.documents.kinds import Kind
from qagpt.notation.steps import StepLine, parse_steps
from qagpt.notation.variables import UNIQUE, names_in
from qagpt.rehearsal import turns
from qagpt.rehearsal.guard import Bounds, opened
from qagpt.rehearsal.walks import SIGN_IN, START, Album, Errand, Errands, Leftover, Played, Rehearsal, Route
from qagpt.stages.authoring import Meter, authoring
from qagpt.stages.briefing import brief_for
from qagpt.stages.runner_client import RunnerError, play_remotely
from qagpt.stages.work import Work
from qagpt.state import RunState
from qagpt.target import SignIn, is_loopback


def rehearse(work: Work) -> RunState:
    slot = work.objects.rehearsal(_version(work))
    rehearsal = slot.find() or Rehearsal()
    if rehearsal.step != work.state.step and (rehearsal.open or not rehearsal.turns):
        scenarios = _scenarios(work)
        try:
            (_take_turn if rehearsal.turns else _begin)(work, rehearsal, scenarios)
        except RunnerError as error:
            _interrupt(rehearsal, str(error))
        if rehearsal.turns >= turns.MOST_TURNS:
            for walk in rehearsal.open:
                turns.give_up(walk, scenarios[walk.case], f"{turns.MOST_TURNS} turns were not enough.")
        rehearsal.turns, rehearsal.step = rehearsal.turns + 1, work.state.step
        slot.put(rehearsal)
    return work.state.but(open_walks=len(rehearsal.open))


def _version(work: Work) -> int:
    return work.state.approved[Kind.TEST_CASES]


def _scenarios(work: Work) -> dict[str, Scenario]:
    every = parse_features(work.approved[Kind.TEST_CASES])
    return {scenario.tc_id: scenario for scenario in every if scenario.tc_id and scenario.is_automated}


def _begin(work: Work, rehearsal: Rehearsal, scenarios: dict[str, Scenario]) -> None:
    """With no model: the sign-in's locators, and the pages where a walk may start."""
    rehearsal.walks = [turns.new_walk(scenario) for scenario in scenarios.values()]
    start = _start(work)
    paths = dict.fromkeys([start, *work.knowledge.pages])
    routes = [Route(case=START, steps=[str(StepLine("open", path)) for path in paths])]
    if steps := (work.target.sign_in or SignIn()).steps:
        lines = opened([str(step) for step in parse_steps(steps)], start)
        routes.append(Route(case=SIGN_IN, signed_in=False, steps=lines))
    plays = _play(work, [Errand(route=route, unique="rehearsal") for route in routes]).plays
    if problem := plays[START].steps[0].problem:
        _interrupt(rehearsal, f"The application could not be opened: {problem}")
    rehearsal.sign_in = plays[SIGN_IN].steps if SIGN_IN in plays else []
    turns.add_sights(
        rehearsal, [sight for play in reversed(plays.values()) for sight in turns.sights_of(play)]
    )


def _take_turn(work: Work, rehearsal: Rehearsal, scenarios: dict[str, Scenario]) -> None:
    from qagpt.authors.model.rehearsing import propose_routes

    bounds = Bounds(_stated(work), _secrets(work), rehearsal.sights, _start(work))
    meter, brief = Meter(work, _version(work)), brief_for(work, Kind.CODE_PLAN)
    with authoring(meter):
        routes = propose_routes(meter.complete, work.services.settings, brief, rehearsal, bounds.secrets, "")
    before = rehearsal.model_copy(deep=True)
    walks = {walk.case: walk for walk in rehearsal.walks}
    taken = (turns.take_up(walks[route.case], route, scenarios[route.case], bounds) for route in routes)
    errands = [errand for errand in taken if errand]
    if not errands:
        return
    _expect_leftovers(work, before, errands)
    played = _play(work, errands)
    for errand in errands:
        walk = walks[errand.route.case]
        if play := played.plays.get(walk.case):
            turns.record(rehearsal, walk, play, scenarios[walk.case])
        else:
            walk.play = None
    album = work.objects.rehearsal_pictures(_version(work))
    taken_now = {case: pictures for case, pictures in played.pictures.items() if played.plays[case].steps}
    album.put(Album(pictures=(album.find() or Album()).pictures | taken_now))


def _expect_leftovers(work: Work, before: Rehearsal, errands: list[Errand]) -> None:
    """If this invocation dies, its repeat cleans up after it."""
    uniques = {errand.route.case: errand.unique for errand in errands if errand.unique}
    for walk in before.walks:
        if walk.case in uniques:
            walk.leftovers.append(Leftover(values={UNIQUE: uniques[walk.case]}))
    work.objects.rehearsal(_version(work)).put(before)


def _interrupt(rehearsal: Rehearsal, why: str) -> None:
    """A run goes on without a rehearsal, and its gates say so."""
    rehearsal.interruption = why
    for walk in rehearsal.open:
        walk.outcome, walk.reason = "unreachable", why


def _play(work: Work, errands: list[Errand]) -> Played:
    addresses = filter(None, (work.target.base_url, *work.target.allowed.urls))
    may_change = work.request.prove is True or all(map(is_loopback, addresses))
    names = [name.upper() for name in _secrets(work)]
    return play_remotely(work, Errands(errands=errands, may_change=may_change), names)


def _start(work: Work) -> str:
    return urlsplit(work.target.base_url).path or "/"


def _stated(work: Work) -> str:
    documents = [text for files in work.approved_before(Kind.CODE_PLAN).values() for text in files.values()]
    sign_in = work.target.sign_in or SignIn()
    return "\n".join([work.request.ticket.description, *documents, sign_in.steps])


def _secrets(work: Work) -> set[str]:
    """Those that people have named, and that are set."""
    named = {name.upper() for name in names_in(_stated(work)) if name != UNIQUE}
    return {name.lower() for name in work.services.test_variables(work.run.team, named)}
