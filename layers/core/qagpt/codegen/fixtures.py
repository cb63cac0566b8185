"""conftest.py: signing in, Setup, Cleanup, and the fixtures that the tests ask for."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import takewhile

from qagpt.codegen.bodies import Body, Library
from qagpt.codegen.browser_fixtures import browser_fixtures
from qagpt.codegen.cases import Case, Scenarios
from qagpt.codegen.cleaning_up import cleanup_fixtures, followed_by
from qagpt.codegen.function import Function, module
from qagpt.codegen.helpers import FIXTURES, Snippet
from qagpt.codegen.pages import PageObjects
from qagpt.codegen.scope import Surroundings
from qagpt.codegen.signing_in import SignInCode
from qagpt.codegen.statements import is_import, names_bound, single_imports, trees_of
from qagpt.notation.binding import flow, text_captures
from qagpt.notation.examples import Example
from qagpt.notation.sign_in import sign_in_example
from qagpt.notation.steps import StepLine
from qagpt.target import SignIn


class Fixtures:
    """The fixtures around every case, and what they share with it."""

    def __init__(
        self, scenarios: Scenarios, sign_in: SignIn | None, headers: dict[str, str], pages: PageObjects
    ) -> None:
        imports = list(takewhile(is_import, scenarios.setup.actions))
        self.library = Library(single_imports(trees_of(imports)), pages)
        self._scenarios = scenarios
        self.functions: dict[str, Function] = {}
        self._setup, self._cleanup = Example(scenarios.setup.actions[len(imports) :]), scenarios.cleanup
        self._cases = [case.example for case in scenarios.cases]
        self.opens_page = any(isinstance(action, StepLine) for action in self._setup.actions)
        signing_in = sign_in_example(sign_in)
        from_sign_in = flow(signing_in).captures
        environment = {*scenarios.declared, *flow(signing_in).inputs, *flow(self._setup).inputs} - {
            *from_sign_in
        }
        untyped = text_captures(signing_in) | text_captures(self._setup, from_sign_in)
        around = Surroundings(environment, inherited=from_sign_in, untyped=untyped)
        inherited = {*from_sign_in, *flow(self._setup, environment).captures}
        after_setup = replace(
            around, inherited=inherited, inherited_names=names_bound(trees_of(self._setup.actions))
        )
        self.around_cases = followed_by(after_setup, [self._cleanup])
        if sign_in:
            code = SignInCode(signing_in, [self._setup, *self._cases, self._cleanup], headers, self.library)
            self.functions |= code.fixtures(scenarios)
        self._add_cleanup(after_setup)
        self._add_setup(around)

    def names_for(self, case: Case) -> list[str]:
        """The fixtures that a test uses without naming them as arguments."""
        around = "set_up" if self._setup else "clean_up"
        return [
            name
            for name in ("signed_out" if case.signed_out else "start_signed_in", around)
            if name in self.functions
        ]

    def source(self, tests: Iterable[Function]) -> str:
        """The text of conftest.py, or nothing when the tests need no fixture."""
        asked = {name for function in (*tests, *self.functions.values()) for name in function.arguments}
        snippets = [snippet for name, snippet in FIXTURES.items() if name in asked]
        if asked & {"page", "browser"}:
            snippets.append(browser_fixtures(self.library.pages.package, self._scenarios))
        if not (snippets or self.functions):
            return ""
        return module(
            "Fixtures that the tests share.", self.functions, [*snippets, Snippet("", ("import pytest",))]
        )

    def _add_setup(self, around: Surroundings) -> None:
        if self._setup:
            around = followed_by(around, [*self._cases, self._cleanup])
            function = Body(self._setup, around, self.library).function("Prepares what each test needs.")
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
        self.functions |= cleanup_fixtures(self._cleanup, around, self.library)
