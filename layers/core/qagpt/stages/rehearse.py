"""Between stages 7 and 8: one turn of the walk through the application."""

from dataclasses import dataclass
from functools import cached_property
from urllib.parse import urlsplit

from qagpt.documents.features import Scenario, parse_features
from qagpt.documents.kinds import Kind
from qagpt.knowledge.relevance import best_first, fitting, scores
from qagpt.notation.steps import StepLine, parse_steps
from qagpt.notation.variables import UNIQUE, names_in
from qagpt.observability import logger
from qagpt.rehearsal import turns
from qagpt.rehearsal.guard import Bounds, opened
from qagpt.rehearsal.memory import Locators, Memory, learned_in
from qagpt.rehearsal.walks import SIGN_IN, START, Album, Errand, Errands, Leftover, Played, Rehearsal, Route
from qagpt.runtime.discovery.found import Found, Plain
from qagpt.stages.authoring import Meter, authoring
from qagpt.stages.briefing import brief_for
from qagpt.stages.runner_client import RunnerError, play_remotely
from qagpt.stages.work import Work
from qagpt.state import RunState
from qagpt.store.bucket import Slot
from qagpt.target import SignIn, is_loopback

REMEMBERED_TOKENS = 2000


def rehearse(work: Work) -> RunState:
    version = work.state.approved[Kind.TEST_CASES]
    slot = work.objects.rehearsal(version)
    rehearsal = slot.find() or Rehearsal()
    if rehearsal.step != work.state.step and (rehearsal.open or not rehearsal.turns):
        Turn(work, version, rehearsal).take()
        rehearsal.turns, rehearsal.step = rehearsal.turns + 1, work.state.step
        slot.put(rehearsal)
    return work.state.but(open_walks=len(rehearsal.open))


@dataclass(frozen=True)
class Turn:
    work: Work
    # Of the test cases.
    version: int
    rehearsal: Rehearsal

    def take(self) -> None:
        try:
            if not self.work.services.settings.has_model:
                self._play_examples()
            else:
                self._follow(self._proposed() if self.rehearsal.turns else self._begin())
                self._wind_up()
        except RunnerError as error:
            logger.warning("The rehearsal was cut short", run_id=self.work.run.run_id, reason=str(error))
            self._interrupt(str(error))

    def _play_examples(self) -> None:
        from qagpt.authors.rules.scenarios import read_scenarios
        from qagpt.rehearsal.examples import plain_locators, scripts_of, walk_of

        scenarios = read_scenarios(self.work.approved[Kind.TEST_CASES])
        scripts = list(scripts_of(scenarios, self._secrets))
        errands = [script.errand(self._start) for script in scripts]
        plays = self._play(errands).plays if errands else {}
        pairs = zip(scripts, errands, strict=True)
        walks = [
            walk_of(each, errand, plays[each.case.id]) for each, errand in pairs if each.case.id in plays
        ]
        profile = self.work.target.model_dump_json(
            include={"sign_in", "roles", "flows"}, exclude_defaults=True
        )
        self.rehearsal.walks = walks
        self.rehearsal.plain = self._kept_if_green(plain_locators(scenarios, scripts, walks, profile))

    def _kept_if_green(self, plain: Plain) -> Plain:
        """Healing knows an element by its locator, so one that has been green changes only by a heal."""
        team, req_id = self.work.team, self.work.run.req_id
        if team.memory(req_id).find():
            # A ticket that was green before it was ever rehearsed found each element by name.
            kept = team.locators(req_id).find() or Locators(plain=tuple((key, Found()) for key, _ in plain))
            plain = tuple((dict(plain) | dict(kept.plain)).items())
        team.locators(req_id).put(Locators(plain=plain))
        return plain

    def _begin(self) -> list[Route]:
        """With no model: the sign-in's locators, the first pages, and the routes that are known already."""
        rehearsal = self.rehearsal
        # A repeat of this turn finds them there, with what it may have to clean up.
        rehearsal.walks = rehearsal.walks or [turns.new_walk(each) for each in self._scenarios.values()]
        paths = dict.fromkeys([self._start, *self.work.knowledge.pages])
        routes = [Route(case=START, steps=[str(StepLine("open", path)) for path in paths])]
        if steps := (self.work.target.sign_in or SignIn()).steps:
            lines = opened([str(step) for step in parse_steps(steps)], self._start)
            routes.append(Route(case=SIGN_IN, signed_in=False, steps=lines))
        plays = self._play([Errand(route=route, unique=turns.new_unique()) for route in routes]).plays
        if problem := plays[START].steps[0].problem:
            self._interrupt(f"The application could not be opened: {problem}")
        rehearsal.sign_in = plays[SIGN_IN].steps if SIGN_IN in plays else []
        turns.add_sights(rehearsal, [each for play in plays.values() for each in turns.sights_of(play)])
        known = ((walk.case, self._memory.routes.get(walk.sha256)) for walk in rehearsal.open)
        return [route.model_copy(update={"case": case}) for case, route in known if route]

    def _proposed(self) -> list[Route]:
        from qagpt.authors.model.rehearsing import propose_routes

        meter, brief = Meter(self.work, self.version), brief_for(self.work, Kind.CODE_PLAN)
        ways = self._memory.ways[::-1]
        ranks = scores(
            "\n".join(brief.approved[Kind.TEST_CASES].values()), [(w.intent, w.text) for w in ways]
        )
        remembered = "\n\n".join(fitting((ways[at].text for at in best_first(ranks)), REMEMBERED_TOKENS))
        with authoring(meter):
            settings = self.work.services.settings
            return propose_routes(meter.complete, settings, brief, self.rehearsal, self._secrets, remembered)

    def _follow(self, routes: list[Route]) -> None:
        before = self.rehearsal.model_copy(deep=True)
        ways = [line for way in self._memory.ways for line in (way.page, *way.steps)]
        known = [line for route in self._memory.routes.values() for line in (*route.steps, *route.cleanup)]
        stated = "\n".join([self._stated, *ways, *known])
        bounds = Bounds(stated, self._secrets, self.rehearsal.sights, self._start)
        walks = {walk.case: walk for walk in self.rehearsal.walks}
        taken = (turns.take_up(walks[each.case], each, self._scenarios[each.case], bounds) for each in routes)
        if not (errands := [errand for errand in taken if errand]):
            return
        self._expect_leftovers(before, errands)
        plays = self._play(errands).plays
        for walk in (walks[errand.route.case] for errand in errands):
            if walk.case in plays:
                turns.record(self.rehearsal, walk, plays[walk.case], self._scenarios[walk.case])
            else:
                walk.play = None

    def _wind_up(self) -> None:
        for walk in self.rehearsal.open if self.rehearsal.turns >= turns.MOST_TURNS else ():
            turns.give_up(walk, self._scenarios[walk.case], f"{turns.MOST_TURNS} turns were not enough.")
        if not self.rehearsal.open and (learned := learned_in(self.rehearsal)).routes:
            self._ways.put((self._ways.find() or Memory()).merged(learned))

    def _expect_leftovers(self, before: Rehearsal, errands: list[Errand]) -> None:
        """If this invocation dies, its repeat cleans up after it."""
        uniques = {errand.route.case: errand.unique for errand in errands if errand.unique}
        for walk in before.walks:
            if walk.case in uniques:
                walk.leftovers.append(Leftover(values={UNIQUE: uniques[walk.case]}))
        self.work.objects.rehearsal(self.version).put(before)

    def _interrupt(self, why: str) -> None:
        """A run goes on without a rehearsal, and its gates say so."""
        for walk in self.rehearsal.open:
            walk.outcome, walk.reason = "unreachable", why

    def _play(self, errands: list[Errand]) -> Played:
        work = self.work
        may_change = work.request.prove is True or all(map(is_loopback, work.target.allowed.urls))
        names = [name.upper() for name in self._secrets]
        played = play_remotely(work, Errands(errands=errands, may_change=may_change), names)
        taken = {case: each for case, each in played.pictures.items() if played.plays[case].steps}
        if taken.keys() - {START, SIGN_IN}:
            album = work.objects.rehearsal_pictures(self.version)
            album.put(Album(pictures=(album.find() or Album()).pictures | taken))
        return played

    @cached_property
    def _scenarios(self) -> dict[str, Scenario]:
        every = parse_features(self.work.approved[Kind.TEST_CASES])
        return {scenario.tc_id: scenario for scenario in every if scenario.tc_id and scenario.is_automated}

    @property
    def _ways(self) -> Slot[Memory]:
        return self.work.team.ways(self.work.target.base_url)

    @cached_property
    def _memory(self) -> Memory:
        return self._ways.find() or Memory()

    @property
    def _start(self) -> str:
        return urlsplit(self.work.target.base_url).path or "/"

    @cached_property
    def _stated(self) -> str:
        approved = self.work.approved_before(Kind.CODE_PLAN).values()
        documents = [text for files in approved for text in files.values()]
        sign_in = self.work.target.sign_in or SignIn()
        return "\n".join([self.work.request.ticket.description, *documents, sign_in.steps])

    @cached_property
    def _secrets(self) -> set[str]:
        """Those that people have named, and that are set."""
        named = {name.upper() for name in names_in(self._stated) if name != UNIQUE}
        return {name.lower() for name in self.work.services.test_variables(self.work.run.team, named)}
