"""Rehearsing a ticket's own `steps`, which needs no model: they are played once, as they are written."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, takewhile

from qagpt.codegen.cases import Case, Scenarios, element_key
from qagpt.notation.examples import Action
from qagpt.notation.roles import is_switch
from qagpt.notation.steps import StepLine, is_answer
from qagpt.notation.variables import UNIQUE, names_in
from qagpt.rehearsal.guard import opened
from qagpt.rehearsal.turns import close, new_unique
from qagpt.rehearsal.walks import Errand, Play, Route, Walk
from qagpt.runtime.discovery.found import Found, Plain

BY_NAME = "Its other elements are found by name when the test runs."


@dataclass(frozen=True)
class Script:
    """As much of a case as the player can take."""

    case: Case
    setup: list[StepLine]
    steps: list[StepLine]
    cleanup: list[StepLine]
    may_change: bool

    def errand(self, start: str) -> Errand:
        lines, cleanup = ([str(step) for step in part] for part in (self.setup + self.steps, self.cleanup))
        route = Route(
            case=self.case.id,
            signed_in=not self.case.signed_out,
            steps=opened(lines, start),
            cleanup=cleanup,
        )
        table = self.case.example.table
        cells = {name: table.column(name)[0] for name in self.case.example.columns} if table else {}
        return Errand(
            route=route, unique=new_unique(), cells=cells, is_example=True, may_change=self.may_change
        )


def scripts_of(scenarios: Scenarios, secrets: Collection[str]) -> Iterator[Script]:
    for case in scenarios.cases:
        example = case.example
        bound = {UNIQUE, *secrets, *example.columns}
        setup = _playable(scenarios.setup.actions, bound)
        if len(setup) < len(scenarios.setup.actions) or example.role or example.given:
            continue
        steps = _playable(example.actions, bound)
        cleanup = _playable(scenarios.cleanup.actions, bound)
        is_own_data = any(use.name == UNIQUE for use in (*scenarios.setup.uses, *example.uses))
        counts = any(step.action == "expect_count" for step in steps)
        # What a rehearsal leaves must not be in the test's way.
        if scenarios.cleanup.actions:
            may_change = len(cleanup) == len(scenarios.cleanup.actions)
        else:
            may_change = is_own_data and not counts
        if any(step.names_element for step in setup + steps):
            yield Script(case, setup, steps, cleanup if may_change else [], may_change)


def walk_of(script: Script, errand: Errand, play: Play) -> Walk:
    case = script.case
    walk = Walk(case=case.id, title=case.title, route=errand.route, play=play, leftovers=play.leftovers)
    if play.withheld:
        walk.outcome, walk.reason = "skipped", f"It was played until it would send {play.withheld}. {BY_NAME}"
    elif play.is_stopped:
        walk.outcome, walk.reason = "unreachable", f"`{play.steps[-1].line}`: {play.steps[-1].problem}"
    elif len(script.steps) < len(case.example.actions):
        walk.outcome, walk.reason = "skipped", f"Only its first steps can be played. {BY_NAME}"
    else:
        close(walk, play)
    return walk


def plain_locators(scenarios: Scenarios, scripts: list[Script], walks: list[Walk], profile: str) -> Plain:
    """One member of a page object serves every step with its name, so each of those must have agreed."""
    found: dict[int, list[Found]] = defaultdict(list)
    plays = {walk.case: walk.play for walk in walks if walk.play}
    for script in (each for each in scripts if each.case.id in plays):
        play, steps = plays[script.case.id], script.setup + script.steps
        opening = steps[0].action != "open"
        for step, done in chain(
            zip(steps, play.steps[opening:], strict=False), zip(script.cleanup, play.cleanup, strict=False)
        ):
            found[id(step)] += [done.found or Found()]
    seen: dict[tuple[str, str, str], list[Found]] = defaultdict(list)
    columns = {name for case in scenarios.cases for name in case.example.columns}
    for example in (scenarios.setup, scenarios.cleanup, *(case.example for case in scenarios.cases)):
        for step in (each for each in example.actions if isinstance(each, StepLine) and each.names_element):
            # The next row may name another kind of element, and the profile's steps were not played.
            is_doubtful = columns & {*names_in(step.target + step.region)} or is_answer(step)
            is_doubtful = is_doubtful or step.target.lower() in profile.lower()
            seen[element_key(step)] += [Found()] if is_doubtful else found[id(step)] or [Found()]
    return tuple(
        (key, each[0] if len({one.code for one in each}) == 1 else Found()) for key, each in seen.items()
    )


def _playable(actions: Sequence[Action], bound: set[str]) -> list[StepLine]:
    """Adds what they remember to `bound`."""

    def can_play(action: Action) -> bool:
        if is_switch(action) or not isinstance(action, StepLine) or action.verb.value == "file":
            return False
        bound.add(action.binds)
        return bound.issuperset(name for text in action.texts for name in names_in(text))

    return [action for action in takewhile(can_play, actions) if isinstance(action, StepLine)]
