"""The body of a test or a fixture, from its actions."""

import ast
from dataclasses import dataclass

from qagpt.codegen.cases import Walk
from qagpt.codegen.function import Function
from qagpt.codegen.pages import PageObjects
from qagpt.codegen.responses import exchange_lines
from qagpt.codegen.scope import Scope, Surroundings
from qagpt.codegen.statements import names_bound, names_read, statement_lines, trees_of
from qagpt.notation.examples import Example
from qagpt.notation.http import Exchange
from qagpt.notation.later_steps import answers_after, is_judged_next
from qagpt.notation.pycon import Statement
from qagpt.notation.steps import StepLine

_OPEN_BASE_URL = StepLine("open", "./")


@dataclass(frozen=True)
class Library:
    """What every function may draw on."""

    # Setup's opening imports, one name each. They stand at the top of each file that uses them.
    imports: list[ast.stmt]
    pages: PageObjects


class Body:
    def __init__(
        self,
        example: Example,
        around: Surroundings,
        library: Library,
        is_on_page: bool = False,
        walk: Walk | None = None,
    ) -> None:
        trees = trees_of(example.actions)
        self._example, self._library, self._is_on_page = example, library, is_on_page
        self._read, self._bound = names_read(trees), names_bound(trees)
        self._imported = names_bound(library.imports)
        self.scope = Scope(around, example, self._read | self._bound)
        self._walk = walk or Walk()
        self._browser = library.pages.case(self.scope.text, self._walk.verdict, self.scope.capture)

    def function(self, docstring: str, must_succeed: bool = True) -> Function:
        """`must_succeed` applies to a request that states no response."""
        self._take_names()
        lines, actions = self._shared_columns(), self._example.actions
        for at, (before, action) in enumerate(zip([None, *actions], actions, strict=False)):
            if lines and (isinstance(action, Exchange) or type(action) is not type(before)):
                lines.append("")
            self.scope.in_python = isinstance(action, Statement)
            if isinstance(action, Exchange):
                lines += exchange_lines(action, self.scope, must_succeed)
            else:
                lines += self._statement(action) if isinstance(action, Statement) else self._step(action, at)
        function = self.scope.function
        function.docstring, function.body = docstring, self.scope.prologue + lines
        function.imports |= self._browser.imports
        return function

    def _take_names(self) -> None:
        statements = [action for action in self._example.actions if isinstance(action, Statement)]
        raised = {each.expected.partition(":")[0].rpartition(".")[2] for each in statements if each.raises}
        for node in self._library.imports if statements else ():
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

    def _step(self, step: StepLine, at: int) -> list[str]:
        self.scope.fixture("page")
        lines = [] if self._is_on_page or step.action == "open" else self._browser.lines(_OPEN_BASE_URL)
        self._is_on_page = True
        lines += self._browser.answering(answers_after(step, self._example.actions))
        route, found = self._walk.steps.get(at, ("", None))
        lines += self._browser.lines(step, route, found, is_judged_next(step, self._example.actions))
        for name in sorted(self._browser.fixtures):
            self.scope.fixture(name)
        if step.binds in self.scope.around.wanted:
            lines.append(f"{self.scope.shared(step.binds)} = {self.scope.value(step.binds).code}")
        return lines
