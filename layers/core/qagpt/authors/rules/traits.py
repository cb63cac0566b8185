"""What can be told from an example without guessing at prose."""

import re
from collections import Counter
from collections.abc import Iterable

from qagpt.authors.base import TestKind
from qagpt.notation.examples import Example
from qagpt.notation.http import Exchange
from qagpt.notation.pycon import Statement
from qagpt.notation.steps import StepLine
from qagpt.notation.variables import sole_variable


def kind_of(example: Example) -> TestKind:
    used = {type(action) for action in example.actions}
    return "ui_e2e" if StepLine in used else "api" if Exchange in used else "unit" if used else "unknown"


def main_kind(examples: Iterable[Example]) -> TestKind:
    counts = Counter(kind_of(example) for example in examples if example)
    return counts.most_common(1)[0][0] if counts else "unknown"


def type_of(example: Example) -> str:
    """The case's type in the strategy."""
    statuses = _statuses(example)
    if {"401", "403"} & statuses:
        return "security"
    raises = any(isinstance(action, Statement) and action.raises for action in example.actions)
    return "negative" if raises or any(status.startswith(("4", "5")) for status in statuses) else "functional"


def writes(example: Example) -> bool:
    methods = {action.request.method for action in example.actions if isinstance(action, Exchange)}
    return bool(methods - {"GET", "HEAD", "OPTIONS"})


def entities(examples: Iterable[Example]) -> list[str]:
    """The resources that requests name, most often first."""
    actions = (action for example in examples for action in example.actions if isinstance(action, Exchange))
    segments = (part for action in actions for part in action.request.target.partition("?")[0].split("/"))
    nouns = Counter(segment for segment in segments if re.fullmatch(r"[a-z_-]{2,}s", segment))
    return [noun for noun, _ in nouns.most_common(8)]


def _statuses(example: Example) -> set[str]:
    statuses = set()
    for action in example.actions:
        if isinstance(action, Exchange) and action.response:
            name = sole_variable(action.response.status)
            table, cells = example.table, [action.response.status]
            if table and name and name in table.columns:
                cells = table.column(name)
            statuses |= {cell[:3] for cell in cells}
    return statuses
