"""An outline has rows to run, and its placeholders and columns match."""

import re
from collections.abc import Iterator

from qagpt.documents.checks.rule import Basis, Rule, listed
from qagpt.documents.expectations import PLACEHOLDER
from qagpt.documents.features import Examples, Scenario, parts_of
from qagpt.documents.findings import Finding

EMPTY = Rule(
    "empty-outline", "error", "Add Examples with a header and at least one row, or make it a Scenario."
)
UNBOUND = Rule(
    "unbound-placeholder", "error", "Add the column to Examples, or correct the placeholder's name."
)
UNUSED = Rule("unused-column", "error", "Use it as a <placeholder> in a step, or remove the column.")

_LABEL = re.compile(r"(?i)(row[ _]?)?id|case|description|note|comment|why|reason|scenario|example|label")
_HTML_TAG = re.compile(r"(?i)script|b|i|u|p|br|hr|em|div|span|img|h\d|html|svg")
# Words, perhaps with a unit in brackets. An address, a header file, markup and a comparison are none.
_NAME = re.compile(r"(?!.*\.(h|hpp)$)\w+([ .-]\w+)*( ?\([^()]*\)|[?#%])?")


def check(scenarios: list[Scenario], basis: Basis) -> Iterator[Finding]:
    for scenario in (each for each in scenarios if each.is_outline):
        if not scenario.examples:
            yield EMPTY.at(
                scenario.file, scenario.line, "The outline has no Examples, so it would run nothing."
            )
        for examples in scenario.examples:
            if examples.rows:
                yield from _placeholders(scenario, examples, basis)
            else:
                yield EMPTY.at(
                    scenario.file, examples.line, "These Examples have no rows, so they run nothing."
                )


def _placeholders(scenario: Scenario, examples: Examples, basis: Basis) -> Iterator[Finding]:
    columns = set(examples.header)
    for step in scenario.steps:
        names = [name for name in PLACEHOLDER.findall(step.text) if f"</{name}>" not in step.text]
        names = [name for name in names if _NAME.fullmatch(name) and not _HTML_TAG.fullmatch(name)]
        if unbound := [f"<{name}>" for name in names if name not in columns]:
            message = f"Examples has no column for {listed(unbound)}."
            yield UNBOUND.at(scenario.file, step.line, message, sure=basis.can_invent)
    texts = [scenario.name, *parts_of(scenario.steps)]
    used = columns & {name for text in texts for name in PLACEHOLDER.findall(text)}
    if unused := [
        column for column in examples.header if column not in used and not _LABEL.fullmatch(column)
    ]:
        sure = not used and basis.can_invent
        yield UNUSED.at(scenario.file, examples.line, f"No step uses the column {listed(unused)}.", sure=sure)
