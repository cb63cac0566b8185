"""Cleanup as fixtures, one for each request, so that a failed one does not stop the rest."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import groupby

from qagpt.codegen.bodies import Body
from qagpt.codegen.function import Function
from qagpt.codegen.naming import identifier
from qagpt.codegen.pages import PageObjects
from qagpt.codegen.scope import Surroundings
from qagpt.codegen.statements import names_bound, names_read, trees_of
from qagpt.notation.binding import flow
from qagpt.notation.examples import Action, Example
from qagpt.notation.http import Exchange
from qagpt.notation.roles import acting
from qagpt.notation.variables import VARIABLE, unused


def cleanup_fixtures(cleanup: Example, around: Surroundings, pages: PageObjects) -> dict[str, Function]:
    """`around` says what Setup and the cases may have left behind."""
    parts = _independent_parts(cleanup)
    functions: dict[str, Function] = {}
    for index, part in enumerate(parts):
        rest = Example(tuple(action for later in parts[index + 1 :] for action in later.actions))
        name = "clean_up" if len(parts) == 1 else _name_for(part.actions[0], functions)
        functions[name] = _fixture(part, followed_by(around, [rest]), pages)
        around = replace(
            around,
            inherited={*around.inherited, *flow(part, {*around.environment, *around.inherited}).captures},
            inherited_names={*around.inherited_names, *names_bound(trees_of(part.actions))},
        )
    if len(parts) > 1:
        note = "These end in reverse order, and one that fails does not stop the rest."
        functions["clean_up"] = Function(note, ["@pytest.fixture"], list(reversed(functions)))
    return functions


def followed_by(around: Surroundings, later: Sequence[Example]) -> Surroundings:
    wanted = {use.name for example in later for use in example.uses}
    trees = [tree for example in later for tree in trees_of(example.actions)]
    return replace(around, wanted=wanted, wanted_names=names_read(trees))


def _fixture(part: Example, around: Surroundings, pages: PageObjects) -> Function:
    body = Body(part, around, pages)
    function = body.function("Runs after each test, even a failed one.", must_succeed=False)
    # What a test never captured, it never created.
    missing = " or ".join(f"{key!r} not in captured" for key in body.scope.needs)
    function.body[:0] = ["yield", f"if {missing}:\n    return"] if missing else ["yield"]
    function.decorators.append("@pytest.fixture")
    return function


def _independent_parts(cleanup: Example) -> list[Example]:
    """Each request alone, and each run of statements or of steps together."""
    runs = [(kind, list(run)) for kind, run in groupby(acting(cleanup), lambda each: type(each[1]))]
    parts = (part for kind, run in runs for part in ([[each] for each in run] if kind is Exchange else [run]))
    return [Example(tuple(action for _, action in part), role=part[0][0]) for part in parts]


def _name_for(action: Action, taken: Collection[str]) -> str:
    name = "tidy_up_afterwards"
    if isinstance(action, Exchange):
        segments = action.request.target.partition("?")[0].split("/")
        nouns = [segment for segment in segments if segment and not VARIABLE.search(segment)]
        name = identifier(" ".join([action.request.method, *nouns[-1:], "afterwards"]))
    return unused(name, taken)
