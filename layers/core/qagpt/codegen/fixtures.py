"""conftest.py: signing in, Setup, Cleanup, and the fixtures that the tests ask for."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import takewhile

from qagpt.codegen.bodies import Body, Library
from qagpt.codegen.browser_fixtures import browser_fixtures
from qagpt.codegen.cases import Case, Scenarios
from qagpt.codegen.cleaning_up import cleanup_fixtures, followed_by
from qagpt.codegen.function import Function, module
from qagpt.codegen.helpers import FIXTURES
from qagpt.codegen.pages import PageObjects
from qagpt.codegen.scope import Surroundings
from qagpt.codegen.signing_in import send_headers, share_session, signed_out
from qagpt.codegen.statements import is_import, names_bound, single_imports, trees_of
from qagpt.notation.binding import flow, text_captures
from qagpt.notation.examples import Example
from qagpt.notation.sign_in import sign_in_example
from qagpt.notation.steps import StepLine
from qagpt.notation.variables import names_in
from qagpt.target import SignIn


class Fixtures:
    """The fixtures around every case, and what they share with it."""

    def __init__(
        self, scenarios: Scenarios, sign_in: SignIn | None, headers: dict[str, str], pages: PageObjects
    ) -> None:
        imports = list(takewhile(is_import, scenarios.setup.actions))
        self.library = Library(single_imports(trees_of(imports)), pages)
        self.functions: dict[str, Function] = {}
        self._setup, self._cleanup = Example(scenarios.setup.actions[len(imports) :]), scenarios.cleanup
        self._cases = [case.example for case in scenarios.cases]
        self.opens_page = StepLine in _kinds([self._setup])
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
            self._add_sign_in(signing_in, headers, any(case.signed_out for case in scenarios.cases))
        self._add_cleanup(after_setup)
        self._add_setup(around)

    def names_for(self, case: Case) -> list[str]:
        """The fixtures that a test uses without naming them as arguments."""
        around = "set_up" if self._setup else "clean_up"
        return [
            name
            for name in ("signed_out" if case.signed_out else "signed_in", around)
            if name in self.functions
        ]

    def source(self, tests: Iterable[Function]) -> str:
        """The text of conftest.py, or nothing when the tests need no fixture."""
        asked = {name for function in (*tests, *self.functions.values()) for name in function.arguments}
        snippets = [snippet for name, snippet in FIXTURES.items() if name in asked]
        imports, browser = browser_fixtures(self.library.pages.package) if "page" in asked else (set(), "")
        if not (snippets or browser or self.functions):
            return ""
        imports |= {"import pytest", *(line for snippet in snippets for line in snippet.imports)}
        shared = "\n".join([*(snippet.source for snippet in snippets), browser])
        return module("Fixtures that the tests share.", self.functions, imports, shared)

    def _add_sign_in(self, signing_in: Example, headers: dict[str, str], any_opts_out: bool) -> None:
        later = [self._setup, *self._cases, self._cleanup]
        captures = {*flow(signing_in).captures}
        waiting = {name: text for name, text in headers.items() if captures.intersection(names_in(text))}
        wanted = {*followed_by(Surroundings(), later).wanted, *names_in("\n".join(waiting.values()))}
        around = Surroundings(wanted=wanted)
        function = self._add("signed_in", "Signs in as the team's profile says.", signing_in, around)
        share_session(function, _kinds([signing_in]), _kinds(later))
        if waiting:
            package = self.library.pages.package if StepLine in _kinds(later) else ""
            send_headers(function, waiting, captures, package)
        if any_opts_out and not signing_in and StepLine in _kinds(later):
            self.functions["signed_out"] = signed_out()

    def _add_setup(self, around: Surroundings) -> None:
        if self._setup:
            around = followed_by(around, [*self._cases, self._cleanup])
            function = self._add("set_up", "Prepares what each test needs.", self._setup, around)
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

    def _add(self, name: str, summary: str, example: Example, around: Surroundings) -> Function:
        self.functions[name] = Body(example, around, self.library).function(summary)
        self.functions[name].decorators.append("@pytest.fixture")
        return self.functions[name]


def _kinds(examples: Iterable[Example]) -> set[type]:
    return {type(action) for example in examples for action in example.actions}
