"""After a rehearsal, the code finds elements only by the names and selectors that it verified."""

import ast
import re
from dataclasses import dataclass

from qagpt.documents.checks.rule import Basis, Findings, Rule
from qagpt.documents.code import Code
from qagpt.documents.program import Unit
from qagpt.documents.syntax import keyword, last_name, nodes_in, text_of
from qagpt.documents.values import Value

GUESSED = Rule("guessed-locator", "error", "Use the locator that the rehearsal gives for this step.")
_FINDER = re.compile(r"get_by_\w+|locator|frame_locator")
_VARIABLE = re.compile(r"\{\{\w+\}\}|\{\}")


@dataclass(frozen=True)
class Link:
    """One call of a locator's chain. Its words have {} for each part that is computed."""

    method: str
    role: str
    words: str

    def fits(self, verified: "Link") -> bool:
        if (self.method, self.role) != (verified.method, verified.role):
            return False
        return _may_be(self.words, verified.words) or _may_be(verified.words, self.words)


def check_locators(code: Code, basis: Basis) -> Findings:
    # The rules author's locators are the rehearsal's own, or find by name.
    walks = () if basis.context.examples_only else basis.context.rehearsed
    outcomes = {walk.case: walk.outcome for walk in walks}
    trees = (ast.parse(f"page.{locator}") for walk in walks for locator in walk.locators)
    verified = {link for node in nodes_in(trees) if (link := _link(node))}
    users: dict[Unit, set[str]] = {}
    for test in (each for each in code.tests if each.tc_id in outcomes):
        for unit in code.program.reach(test.function, with_fixtures=True):
            users.setdefault(unit, set()).add(outcomes[test.tc_id])
    for unit, standings in users.items():
        for call in unit.calls:
            link = _link(call)
            if not link or not _VARIABLE.sub("", link.words) or any(map(link.fits, verified)):
                continue
            # A scenario may look for what was not there to be seen: another row's text, or an absence.
            is_stated = (
                "locator" not in link.method and Value("text", link.words.replace("{}", "…")) in basis.stated
            )
            if is_stated and link.method == "get_by_text":
                continue
            is_excused = standings & {"skipped", "withheld"} or (is_stated and "unreachable" not in standings)
            written = f"{last_name(call)}({ast.unparse(call).rpartition(f'{link.method}(')[2]}"
            sure = basis.binds_values and not (is_excused or basis.context.is_patch)
            message = f"{written} is a guess: the rehearsal did not verify it."
            yield GUESSED.at(unit.file, call.lineno, message, sure=sure)


def _link(node: ast.AST) -> Link | None:
    if not (isinstance(node, ast.Call) and node.args and _FINDER.fullmatch(method := last_name(node))):
        return None
    if method == "get_by_role":
        return Link(method, text_of(node.args[0]), text_of(keyword(node, "name")))
    return Link(method, "", text_of(node.args[0]))


def _may_be(pattern: str, words: str) -> bool:
    parts = _VARIABLE.split(pattern)
    return any(parts) and bool(re.fullmatch(".+".join(map(re.escape, parts)), words))
