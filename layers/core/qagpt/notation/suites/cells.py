"""The steps that one row of a table holds."""

import re
from collections.abc import Iterator
from typing import Any

from qagpt.errors import InputError
from qagpt.notation.rich_text import without_html
from qagpt.notation.steps import ACTIONS, StepLine, parse_step
from qagpt.notation.suites.json_suite import parse_json, plan_assertion
from qagpt.notation.suites.plan import written_at

LIST_MARKER = re.compile(r"\s*(\d+[.)]|[-*•])(?:\s+|$)")
STARTS_JSON = re.compile(r'\[\s*([{"“\]]|$)|\{\s*"')


def steps_in(cells: dict[str, str], place: str, lines: range, file: str, is_export: bool) -> list[StepLine]:
    """`lines` are those of the cell of steps. An export may number its expectations as it does its steps."""
    if cells.get("STEP_LIST", "").strip():
        with written_at(place, file, lines.start):
            listed = list(_listed(cells["STEP_LIST"]))
        return [step for each in listed for step in steps_in(each, place, lines[:1], file, is_export)]
    texts = plain_cells(cells)[0] if is_export else cells
    written = [(at, text) for at, text in enumerate(texts.get("STEPS", "").splitlines()) if text.strip()]
    is_list = all(LIST_MARKER.match(text) for _, text in written)
    after = _by_number(texts.get("EXPECTED", "")) if is_export and is_list and written else {}
    steps = []
    for number, (at, text) in enumerate(written, 1):
        line, marker = lines[min(at, len(lines) - 1)], LIST_MARKER.match(text) if is_list else None
        with written_at(f"{place}, step {number}", file, line):
            if said := text[marker.end() :] if marker else text:
                steps.append(
                    _step(said, texts.get("DATA", "").strip() if len(written) == 1 else "", file, line)
                )
            if marker and marker[1] in after:
                steps += _expectations(after[marker[1]], line)
                after[marker[1]] = ""
    with written_at(place, file, lines.start):
        last = list(after.values()) or [texts.get("EXPECTED", "")]
        return steps + [step for text in last for step in _expectations(text.strip(), lines.start)]


def plain_cells(cells: dict[str, str]) -> list[dict[str, str]]:
    """The row's own, or those of each step where it holds Xray's list."""
    rows = _listed(cells["STEP_LIST"]) if cells.get("STEP_LIST", "").strip() else [cells]
    return [{name: without_html(text) for name, text in row.items()} for row in rows]


def names_action(line: str) -> bool:
    return _action_in(line) in ACTIONS


def _action_in(line: str) -> str:
    return re.sub(r"[\s-]+", "_", "".join(line.split("|")[1:2]).strip().lower())


def _step(written: str, data: str, file: str, line: int) -> StepLine:
    """The row's data is the value of a step that needs one and has none."""
    try:
        return parse_step(written, file, line)
    except InputError as error:
        if not data or "needs a value" not in error.problem:
            raise
    return parse_step(written.rstrip("| ") + ' | "' + data.replace("|", r"\|") + '"', file, line)


def _by_number(expected: str) -> dict[str, str]:
    """Each item of a numbered list, by its marker. Empty for any other text."""
    items: dict[str, str] = {}
    for line in filter(str.strip, expected.splitlines()):
        marker = LIST_MARKER.match(line)
        if marker and marker[1][0].isdigit() and marker[1] not in items:
            items[marker[1]] = line[marker.end() :].strip()
        elif not items:
            break
        else:
            items[next(reversed(items))] += f"\n{line}"
    return items


def _expectations(expected: str, line: int) -> list[StepLine]:
    if not STARTS_JSON.match(expected):
        lines = list(filter(str.strip, expected.splitlines()))
        if lines and all(map(_is_assertion, lines)):
            return [parse_step(each, line=line) for each in lines]
        return [StepLine("expect_text", " ".join(expected.split()), line=line)] if expected else []
    with written_at("EXPECTED", ""):
        parsed = parse_json(expected)
        items = parsed if isinstance(parsed, list) else [parsed]
        written = [
            {"type": "expect_text", "target": item} if isinstance(item, str) else item for item in items
        ]
        return [plan_assertion(assertion, line) for assertion in written]


def _is_assertion(line: str) -> bool:
    return names_action(line) and _action_in(line).startswith("expect_")


def _listed(cell: str) -> Iterator[dict[str, str]]:
    steps = parse_json(cell)
    for step in steps if isinstance(steps, list) else [None]:
        fields: Any = step.get("fields", step) if isinstance(step, dict) else None
        if not isinstance(fields, dict):
            raise InputError("the manual test steps are not Xray's list.", "Export them again.")
        texts = {name.lower().replace("_", " "): str(text or "") for name, text in fields.items()}
        yield {
            "STEPS": texts.get("action") or texts.get("step", ""),
            "DATA": texts.get("data", ""),
            "EXPECTED": texts.get("expected result") or texts.get("result", ""),
        }
