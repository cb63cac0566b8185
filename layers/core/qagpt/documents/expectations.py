"""What a scenario says, and which values its Then steps expect."""

import re
from collections.abc import Iterator

from qagpt.documents.examples import example_values, literals_in
from qagpt.documents.features import Scenario, Step, parts_of
from qagpt.documents.values import Value, values_in
from qagpt.markdown.syntax import EXAMPLE_LANGUAGES

PLACEHOLDER = re.compile(r"<([^<>\n]{1,80})>")


def texts_of(scenario: Scenario) -> list[str]:
    """All that the scenario's own steps and examples say."""
    return parts_of(scenario.steps) + scenario.cells


def values_of(scenario: Scenario, *types: str) -> list[Value]:
    """The values in the steps of these types, with an outline's placeholders filled from each row."""
    values: list[Value] = []
    for step in scenario.steps:
        if step.type in types:
            values += _stated(step)
            values += _from_rows(step, scenario)
    return list(dict.fromkeys(values))


def _stated(step: Step) -> Iterator[Value]:
    yield from values_in(PLACEHOLDER.sub("{{placeholder}}", step.text))
    yield from _in_doc_string(step.media_type, step.doc_string or "", step.type == "then")
    # The first row and the first column may be names, not values.
    for row in step.table[1:]:
        yield from (_cell(cell) for cell in row[1:] or row if _is_literal(cell))


def _in_doc_string(language: str, text: str, is_outcome: bool) -> Iterator[Value]:
    text = PLACEHOLDER.sub("{{placeholder}}", text)
    if text.lstrip().upper().startswith("HTTP/"):
        # A response may stand alone here, without its request.
        language, text = "http", f"GET /\n\n{text}"
    if language in EXAMPLE_LANGUAGES and (values := example_values(language, text)):
        return (each.value for each in values if each.is_expected == is_outcome)
    return literals_in(text)


def _from_rows(step: Step, scenario: Scenario) -> Iterator[Value]:
    for examples in scenario.examples:
        for place, column in enumerate(examples.header):
            before, placeholder, after = step.text.partition(f"<{column}>")
            cells = dict.fromkeys(row[place] for row in examples.rows)
            is_quoted = before.count('"') % 2 or before.endswith("'")
            if is_quoted if placeholder else any(f"<{column}>" in part for part in step.parts):
                yield from (_cell(cell) for cell in cells if _is_literal(cell))
            elif placeholder:
                around = [re.sub(r"""[\d"'/]""", " ", part) for part in (before[-50:], after[:20])]
                yield from (value for cell in cells for value in values_in(cell.join(around)))


def _is_literal(cell: str) -> bool:
    """Whether a cell is a value itself. One such as "(empty)" or "null" describes a value."""
    return bool(cell) and not re.fullmatch(
        r"(?i)[(\[{].*|true|false|null|none|any|empty|present|absent", cell
    )


def _cell(text: str) -> Value:
    is_number = re.fullmatch(r"-?\d{1,30}(\.\d{1,20})?", text)
    return next(literals_in(text)) if is_number else Value("text", text)
