"""The body of a test or a fixture, from its actions."""

import ast
from collections.abc import Collection, Sequence

from qagpt.codegen.cases import Walk
from qagpt.codegen.function import Function
from qagpt.codegen.pages import CaseCode, PageObjects
from qagpt.codegen.responses import exchange_lines
from qagpt.codegen.scope import Scope, Surroundings
from qagpt.codegen.statements import names_bound, names_read, statement_lines, trees_of
from qagpt.notation.examples import Action, Example
from qagpt.notation.http import Exchange
from qagpt.notation.pycon import Statement
from qagpt.notation.roles import DEFAULT, acting, is_switch
from qagpt.notation.steps import StepLine, answers_after, is_judged_next

_OPEN_BASE_URL = StepLine("open", "./")


class Body:
    def __init__(
        self,
        example: Example,
        around: Surroundings,
        pages: PageObjects,
        on_a_page: Collection[str] = (),
        walk: Walk | None = None,
    ) -> None:
        trees = trees_of(example.actions)
        self._example = example
        # The roles whose page is open, and whether the name `page` stands for one yet.
        self._on_a_page, self._is_turned = set(on_a_page), False
        self._read, self._bound = names_read(trees), names_bound(trees)
        self._imported = names_bound(around.imports)
        self.scope = Scope(around, example, self._read | self._bound)
        self._walk = walk or Walk()
        self._browser = CaseCode(pages, self.scope.text, self._walk.verdict, self.scope.capture)

    def function(self, docstring: str, must_succeed: bool = True) -> Function:
        """`must_succeed` applies to a request that states no response."""
        self._take_names()
        lines, actions = self._shared_columns(), self._example.actions
        for at, (role, action) in enumerate(acting(self._example)):
            before, self.scope.role = actions[at - 1] if at else None, role
            if lines and (isinstance(action, Exchange) or type(action) is not type(before)):
                lines.append("")
            self.scope.in_python = isinstance(action, Statement)
            if isinstance(action, Exchange):
                lines += exchange_lines(action, self.scope, must_succeed)
            elif is_switch(action):
                lines += self._switch(action, actions[at + 1 :])
            else:
                lines += self._statement(action) if isinstance(action, Statement) else self._step(action, at)
        function = self.scope.function
        function.docstring, function.body = docstring, self.scope.prologue + lines
        function.imports |= self._browser.imports
        return function

    def _take_names(self) -> None:
        statements = [action for action in self._example.actions if isinstance(action, Statement)]
        raised = {each.expected.partition(":")[0].rpartition(".")[2] for each in statements if each.raises}
        for node in self.scope.around.imports if statements else ():
            names = names_bound([node])
            if names & self._bound & (self._read | raised):
                self.scope.prologue.append(ast.unparse(node))
            elif names & (self._read | raised) or not names:
                self.scope.function.imports.add(ast.unparse(node))
        for name in sorted(self._read.intersection(self.scope.around.inherited_names)):
            self.scope.inherit(name, name)

    def _shared_columns(self) -> list[str]:
        wanted = [name for name in self._example.columns if name in self.scope.around.wanted]
        wanted = [name for name in wanted if name not in self.scope.around.environment]
        return [f"{self.scope.shared(name)} = {self.scope.value(name).code}" for name in wanted]

    def _statement(self, statement: Statement) -> list[str]:
        lines = statement_lines(
            statement, self.scope, self._imported, keeps_last="_" in self._read - self._bound
        )
        bound = set() if statement.raises else names_bound([statement.tree])
        self._imported |= bound
        wanted = sorted(bound.intersection(self.scope.around.wanted_names))
        return lines + [f"{self.scope.shared(name)} = {name}" for name in wanted]

    def _switch(self, step: StepLine, later: Sequence[Action]) -> list[str]:
        role = self.scope.role
        following = next((action for action in later if isinstance(action, StepLine)), None)
        opens_itself = following is not None and following.action == "open"
        is_blank = role not in self._on_a_page and not opens_itself
        self._on_a_page.add(role)
        self._is_turned = True
        return self._browser.turning_to(step, self.scope.of_role("page"), is_blank)

    def _step(self, step: StepLine, at: int) -> list[str]:
        role, lines = self.scope.role, []
        if not self._is_turned and role != DEFAULT:
            lines.append(f"page = {self.scope.of_role('page')}")
        elif not self._is_turned:
            self.scope.fixture("page")
        if role not in self._on_a_page and step.action != "open":
            lines += self._browser.lines(_OPEN_BASE_URL)
        self._is_turned = True
        self._on_a_page.add(role)
        lines += self._browser.answering(answers_after(step, self._example.actions))
        route, found = self._walk.steps.get(at, ("", None))
        lines += self._browser.lines(step, route, found, is_judged_next(step, self._example.actions))
        for name in sorted(self._browser.fixtures - {"page"}):
            self.scope.fixture(name)
        if step.binds in self.scope.around.wanted:
            lines.append(f"{self.scope.shared(step.binds)} = {self.scope.value(step.binds).code}")
        return lines
