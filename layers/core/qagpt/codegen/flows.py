"""Each named flow as one fixture, `given_NAME`. Its text follows from the profile alone."""

from dataclasses import replace

from qagpt.codegen.bodies import Body, Library
from qagpt.codegen.cases import Case, Scenarios
from qagpt.codegen.cleaning_up import cleanup_fixtures
from qagpt.codegen.function import Function
from qagpt.codegen.pages import PageObjects
from qagpt.codegen.scope import Surroundings
from qagpt.notation.binding import text_captures
from qagpt.notation.examples import Example
from qagpt.notation.flows import Flows, NamedFlow, fixture_for, needed_by
from qagpt.notation.roles import NOBODY, on_a_page
from qagpt.target import Target


def with_visitors(scenarios: Scenarios, target: Target) -> Scenarios:
    """A flow needs the team's sign-in, so a signed-out case that has one gets a session of its own."""

    def visiting(case: Case) -> Case:
        example = replace(case.example, role=case.example.role or NOBODY)
        is_apart = case.signed_out and case.example.given and target.sign_in
        return replace(case, example=example, signed_out=False) if is_apart else case

    return replace(scenarios, cases=list(map(visiting, scenarios.cases)))


def after_flows(around: Surroundings, example: Example, flows: Flows) -> Surroundings:
    """With what the example's flows leave in `captured`."""
    needed = needed_by([example], flows)
    given = {name for each in needed for name in each.given.provides}
    untyped = {name for each in needed for name in text_captures(each.example)} & given
    return replace(
        around,
        environment={*around.environment} - given,
        inherited={*around.inherited, *given},
        untyped={*around.untyped} - given | untyped,
    )


def examples_of(flows: list[NamedFlow]) -> list[Example]:
    return [example for each in flows for example in (each.example, each.cleanup)]


def pages_opened(example: Example, flows: Flows) -> set[str]:
    """The roles whose page the example's flows leave open."""
    return {role for each in needed_by([example], flows) for role in on_a_page(each.example)}


def flow_fixtures(
    named: NamedFlow, flows: Flows, signed_in: Surroundings, pages: PageObjects
) -> dict[str, Function]:
    """`signed_in` says what the sign-ins capture."""
    example, library = named.example, Library([], pages)
    around = after_flows(replace(signed_in, environment=named.inputs), example, flows)
    own = {*named.given.provides} - {*around.inherited}
    body = Body(example, replace(around, wanted=own), library, pages_opened(example, flows))
    function = body.function(f'The team\'s flow "{named.given.name}".')
    function.decorators.append("@pytest.fixture")
    afterwards = after_flows(around, Example(given=(named.given,)), flows)
    undoing = _renamed(cleanup_fixtures(named.cleanup, afterwards, library), named)
    # Asked for here, so that it also undoes a flow that failed halfway.
    function.arguments[:0] = [*map(fixture_for, example.given), *list(undoing)[-1:]]
    return undoing | {named.fixture: function}


def _renamed(functions: dict[str, Function], named: NamedFlow) -> dict[str, Function]:
    stem = named.fixture.replace("given_", "undo_", 1)
    names = {old: f"{stem}__{number}" for number, old in enumerate(functions, 1)} | {"clean_up": stem}
    return {
        names[old]: replace(function, arguments=[names.get(each, each) for each in function.arguments])
        for old, function in functions.items()
    }
