"""conftest.py: signing in, flows, Setup, Cleanup, and the fixtures that the tests ask for."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import takewhile

from qagpt.codegen.bodies import Body
from qagpt.codegen.cases import Case, Scenarios
from qagpt.codegen.cleaning_up import cleanup_fixtures, followed_by
from qagpt.codegen.function import Function
from qagpt.codegen.helpers import FIXTURES, Snippet, browser_fixtures
from qagpt.codegen.pages import PageObjects
from qagpt.codegen.scope import Surroundings
from qagpt.codegen.signing_in import SignInCode
from qagpt.codegen.statements import is_import, names_bound, single_imports, trees_of
from qagpt.notation.binding import flow, text_captures
from qagpt.notation.examples import Example
from qagpt.notation.flows import NamedFlow, fixture_for, flows_of, needed_by
from qagpt.notation.roles import DEFAULT, NOBODY, on_a_page, roles_of
from qagpt.notation.sign_in import captured_by, sign_in_example
from qagpt.target import Target, TeamFixtures

_TEAMS_CLIENT = '''
@pytest.fixture
def api({0}):
    """The team's own client, which the profile names."""
    return {0}
'''


class Fixtures:
    """The fixtures around every case, and what they share with it."""

    def __init__(self, scenarios: Scenarios, target: Target, pages: PageObjects) -> None:
        sign_in = target.sign_in
        imports = list(takewhile(is_import, scenarios.setup.actions))
        self._scenarios, self._pages, self._start = scenarios, pages, ""
        self.functions: dict[str, Function] = {}
        self._setup = replace(scenarios.setup, actions=scenarios.setup.actions[len(imports) :])
        self._cleanup, self._flows = scenarios.cleanup, flows_of(target)
        self._cases = [case.example for case in scenarios.cases]
        flows = needed_by([self._setup, *self._cases], self._flows)
        signing_in = sign_in_example(sign_in)
        from_sign_in = self._from_sign_in = flow(signing_in).captures
        of_roles = {name: captured_by(role.sign_in) for name, role in target.roles.items()}
        environment = {*scenarios.declared, *flow(signing_in).inputs, *flow(self._setup).inputs}
        # What a role captured is as settled as a secret is: no example captures it again.
        environment = environment.union(*of_roles.values()) - {*from_sign_in}
        by_role = (text_captures(sign_in_example(role.sign_in)) for role in target.roles.values())
        of_sign_ins = text_captures(signing_in).union(*by_role)
        untyped = of_sign_ins | text_captures(self._setup, from_sign_in)
        signed_in = Surroundings(inherited=from_sign_in, untyped=of_sign_ins, of_roles=of_roles)
        opening = single_imports(trees_of(imports))
        around = replace(signed_in, environment=environment, untyped=untyped, imports=opening)
        inherited = {*from_sign_in, *flow(self._setup, environment).captures}
        after_setup = replace(
            around, inherited=inherited, inherited_names=names_bound(trees_of(self._setup.actions))
        )
        self._around_cases = followed_by(after_setup, [self._cleanup])
        # What the profile's sign-in captures, the team's fixture can't give.
        self._teams = target.fixtures if scenarios.suite else TeamFixtures()
        if self._teams.sign_in and not from_sign_in:
            self._start = self._teams.sign_in
        elif sign_in:
            later = [*_examples_of(flows), self._setup, *self._cases, self._cleanup]
            code = SignInCode(signing_in, later, target.headers, self._pages)
            self.functions |= code.fixtures(scenarios)
            self._start = code.start
        for each in flows:
            self._add_flow(each, signed_in)
        of_profile = set(self.functions)
        self._add_cleanup(after_setup)
        self._add_setup(self._after_flows(around, self._setup))
        # The names of those that come from the ticket.
        self.own = self.functions.keys() - of_profile

    def body_of(self, case: Case) -> Body:
        before = self._with_setups_flows(case)
        opened = on_a_page(self._setup) | self._pages_opened(before)
        around = self._after_flows(self._around_cases, before)
        return Body(case.example, around, self._pages, opened, case.walk)

    def names_for(self, case: Case) -> list[str]:
        """The fixtures that a test uses without naming them as arguments."""
        around = "set_up" if self._setup else "clean_up"
        start = "signed_out" if case.signed_out else self._start
        names = [start, around] if self._needs_top_level(case) else [around]
        flows = [fixture_for(each) for each in self._with_setups_flows(case).given]
        # A flow that the team lacks is still named, so that the test can't pass without it.
        names[-1:-1] = flows
        return [name for name in names if name and name in (*self.functions, self._teams.sign_in, *flows)]

    def borrowed(self, tests: Iterable[Function]) -> dict[str, str]:
        """The team's fixtures that are used."""
        signs_in = any(self._teams.sign_in in self.names_for(case) for case in self._scenarios.cases)
        names = [self._teams.client] * ("api" in self.asked_by(tests)) + [self._teams.sign_in] * signs_in
        return dict.fromkeys(filter(None, names), "")

    def snippets(self, tests: Iterable[Function]) -> dict[str, Snippet]:
        """The ready-made fixtures that are asked for."""
        asked = self.asked_by(tests)
        snippets = {name: snippet for name, snippet in FIXTURES.items() if name in asked}
        if self._teams.client == "api":
            snippets.pop("api", None)
        elif self._teams.client and "api" in snippets:
            snippets["api"] = Snippet(_TEAMS_CLIENT.format(self._teams.client))
        if asked & {"page", "browser"}:
            url, timeout_ms = self._scenarios.default_url, self._scenarios.timeout_ms
            snippets["browser"] = browser_fixtures(self._pages.package, url, timeout_ms)
        return snippets

    def asked_by(self, tests: Iterable[Function]) -> set[str]:
        return {name for function in (*tests, *self.functions.values()) for name in function.arguments}

    def _with_setups_flows(self, case: Case) -> Example:
        return Example(given=tuple(dict.fromkeys([*self._setup.given, *case.example.given])))

    def _needs_top_level(self, case: Case) -> bool:
        """A case that is all another role's doesn't wait for the top level's sign-in."""
        examples = [self._setup, case.example, self._cleanup]
        examples += _examples_of(needed_by(examples, self._flows))
        reads_its_captures = any(use.name in self._from_sign_in for each in examples for use in each.uses)
        return reads_its_captures or any(DEFAULT in roles_of(each) for each in examples)

    def _after_flows(self, around: Surroundings, example: Example) -> Surroundings:
        """With what the example's flows leave in `captured`."""
        needed = needed_by([example], self._flows)
        given = {name for each in needed for name in each.given.provides}
        untyped = {name for each in needed for name in text_captures(each.example)} & given
        return replace(
            around,
            environment={*around.environment} - given,
            inherited={*around.inherited, *given},
            untyped={*around.untyped} - given | untyped,
        )

    def _pages_opened(self, example: Example) -> set[str]:
        """The roles whose page the example's flows leave open."""
        return {role for each in needed_by([example], self._flows) for role in on_a_page(each.example)}

    def _add_flow(self, named: NamedFlow, signed_in: Surroundings) -> None:
        """As one fixture, `given_NAME`, whose text follows from the profile alone."""
        example = named.example
        around = self._after_flows(replace(signed_in, environment=named.inputs), example)
        own = {*named.given.provides} - {*around.inherited}
        body = Body(example, replace(around, wanted=own), self._pages, self._pages_opened(example))
        function = body.function(f'The team\'s flow "{named.given.name}".')
        function.decorators.append("@pytest.fixture")
        afterwards = self._after_flows(around, Example(given=(named.given,)))
        undoing = _renamed(cleanup_fixtures(named.cleanup, afterwards, self._pages), named)
        # Asked for here, so that it also undoes a flow that failed halfway.
        function.arguments[:0] = [*map(fixture_for, example.given), *list(undoing)[-1:]]
        self.functions |= undoing | {named.fixture: function}

    def _add_setup(self, around: Surroundings) -> None:
        if self._setup:
            around = followed_by(around, [*self._cases, self._cleanup])
            body = Body(self._setup, around, self._pages, self._pages_opened(self._setup))
            function = body.function("Prepares what each test needs.")
            function.decorators.append("@pytest.fixture")
            self.functions["set_up"] = function
            # Asked for here, so that it also undoes a set-up that failed halfway.
            function.arguments += ["clean_up"] if self._cleanup else []

    def _add_cleanup(self, after_setup: Surroundings) -> None:
        left = {name for case in self._cases for name in (*case.columns, *flow(case).captures)}
        # What it lacks, and the environment doesn't give, came from a case that has since been removed.
        left |= {*flow(self._cleanup).inputs} - {*after_setup.environment}
        trees = [tree for example in (self._setup, *self._cases) for tree in trees_of(example.actions)]
        inherited = {*after_setup.inherited, *left} - {*after_setup.environment}
        around = replace(after_setup, inherited=inherited, inherited_names=names_bound(trees))
        self.functions |= cleanup_fixtures(self._cleanup, around, self._pages)


def with_visitors(scenarios: Scenarios, target: Target) -> Scenarios:
    """A flow needs the team's sign-in, so a signed-out case that has one gets a session of its own."""

    def visiting(case: Case) -> Case:
        example = replace(case.example, role=case.example.role or NOBODY)
        is_apart = case.signed_out and case.example.given and target.sign_in
        return replace(case, example=example, signed_out=False) if is_apart else case

    return replace(scenarios, cases=list(map(visiting, scenarios.cases)))


def _examples_of(flows: list[NamedFlow]) -> list[Example]:
    return [example for each in flows for example in (each.example, each.cleanup)]


def _renamed(functions: dict[str, Function], named: NamedFlow) -> dict[str, Function]:
    stem = named.fixture.replace("given_", "undo_", 1)
    names = {old: f"{stem}__{number}" for number, old in enumerate(functions, 1)} | {"clean_up": stem}
    return {
        names[old]: replace(function, arguments=[names.get(each, each) for each in function.arguments])
        for old, function in functions.items()
    }
