"""Suites written as JSON."""

import json
import re
from collections import Counter
from dataclasses import replace
from decimal import Decimal
from difflib import get_close_matches
from itertools import chain
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, Field, ValidationError, model_validator

from qagpt.errors import InputError, json_problem
from qagpt.limits import NESTING_LEVELS, too_deep
from qagpt.notation.steps import ACTIONS, StepLine, make_step
from qagpt.notation.suites.plan import Case, Suite, refuse_if_too_many, written_at
from qagpt.notation.variables import name_of

ASSERTIONS = ("page_contains_text", *(action for action in ACTIONS if action.startswith("expect_")))
# What `field_populated` checks after each action.
POPULATED = {
    "fill": "expect_populated",
    "type": "expect_populated",
    "select": "expect_value",
    "check": "expect_checked",
}


def _as_text(value: object) -> object:
    if isinstance(value, bool):
        return json.dumps(value)
    return str(value) if isinstance(value, int | float | Decimal) else value


Text = Annotated[str, BeforeValidator(_as_text)]
Name = Annotated[Text, Field(pattern=r"\S")]


class _Written(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _spell_keys(cls, data: Any) -> Any:
        """Other keys are the author's own notes, unless they look like a check that would be lost."""
        if not isinstance(data, dict):
            return data
        known = {name.replace("_", ""): name for name in cls.model_fields}
        spelled = {}
        for key, value in data.items():
            plain = re.sub(r"[\W_]", "", key.lower())
            if plain in known and value is not None:
                spelled[known[plain]] = value
            elif value and (close := get_close_matches(plain, known, n=1, cutoff=0.8)):
                raise ValueError(f'"{key}" is not a field; did you mean "{known[close[0]]}"?')
            elif value and plain.startswith(("expect", "assert")):
                raise ValueError(f'"{key}" is not a field; checks go in "assertions" or a step\'s "outcome"')
        return spelled


class _Step(_Written):
    action: Text = ""
    target: Text
    value: Text | None = None
    outcome: Text = ""


class _Assertion(_Written):
    type: Text
    target: Text
    value: Text | None = None


class _Case(_Written):
    tc_id: Name
    title: Text = ""
    url: Text = ""
    steps: list[Any] = []
    assertions: list[Any] = []
    data: list[dict[str, Text | None]] = []
    sign_in: bool = True


class _Suite(_Written):
    req_id: Name
    suite_meta: dict[str, Any] = {}
    testcases: list[Any]


_Model = TypeVar("_Model", bound=_Written)


def parse_json(text: str, file: str = "") -> Any:
    try:
        # A Decimal keeps 19.90 as it was written.
        return json.loads(text, parse_float=Decimal, object_pairs_hook=_without_repeats, strict=False)
    except json.JSONDecodeError as error:
        problem = f"this is not valid JSON ({json_problem(error)}, column {error.colno})."
        raise InputError(problem, "Correct it.", file=file, line=error.lineno) from None
    except RecursionError:
        raise too_deep("the JSON", file) from None
    except ValueError as error:
        raise InputError(f"{error}.", "Correct it.", file=file) from None


def plan_json(data: Any, file: str) -> Suite:
    with written_at("the suite", file):
        _refuse_unusable(data)
        written = _read(_Suite, data)
    refuse_if_too_many(len(written.testcases), file)
    cases: list[Case] = []
    for number, case in enumerate(written.testcases, 1):
        with written_at(f"test case {number}", file):
            read = _read(_Case, case)
        refuse_if_too_many(len(cases) + max(len(read.data), 1), file)
        cases += _cases(read, written.req_id.strip(), file)
    for (tc_id, row_id), count in Counter((case.tc_id, case.row_id) for case in cases).items():
        if count > 1:
            repeated = tc_id + (f", data row {row_id}," if row_id else "")
            raise InputError(f"{repeated} appears {count} times.", "Give each its own id.", file=file)
    meta = json.loads(json.dumps(written.suite_meta, default=float))
    return Suite(req_id=written.req_id.strip(), file=file, meta=meta, cases=cases)


def plan_assertion(data: Any, line: int = 0) -> StepLine:
    written = _read(_Assertion, data)
    kind = name_of(written.type)
    if kind not in ASSERTIONS:
        raise InputError(f'"{written.type}" is not an assertion.', f"Use one of: {', '.join(ASSERTIONS)}.")
    return make_step(
        written.target, "expect_text" if kind == ASSERTIONS[0] else kind, written.value, line=line
    )


def _cases(written: _Case, req_id: str, file: str) -> list[Case]:
    tc_id = written.tc_id.strip()
    steps = []
    for number, step in enumerate(written.steps, 1):
        with written_at(f"{tc_id}, step {number}", file):
            steps += _step_and_outcome(_read(_Step, step))
    for number, assertion in enumerate(written.assertions, 1):
        with written_at(f"{tc_id}, assertion {number}", file):
            steps.append(plan_assertion(assertion))
    if not steps:
        raise InputError(f"{tc_id} has no steps and no assertions.", "Add some, or remove it.", file=file)
    fields = {"title": written.title.strip(), "url": written.url.strip(), "sign_in": written.sign_in}
    case = Case(tc_id=tc_id, req_id=req_id, steps=steps, place=tc_id, **fields)
    return [_with_row(case, row, number) for number, row in enumerate(written.data, 1)] or [case]


def _with_row(case: Case, row: dict[str, str | None], number: int) -> Case:
    data = {name_of(column): value or "" for column, value in row.items()}
    row_id = data.get("row_id") or str(number)
    return case.model_copy(
        update={"data": data, "row_id": row_id, "place": f"{case.tc_id}, data row {row_id}"}
    )


def _step_and_outcome(written: _Step) -> list[StepLine]:
    step = make_step(written.target, written.action, written.value)
    kind, _, text = written.outcome.partition(":")
    if not written.outcome.strip():
        return [step]
    if name_of(kind) == "navigates_to" and text.strip():
        return [step, StepLine("expect_text", text.strip())]
    if name_of(kind) != "field_populated":
        remedy = "Use `field_populated`, or `navigates_to:` and a text that the page then shows."
        raise InputError(f'"{written.outcome}" is not an outcome.', remedy)
    if step.action not in POPULATED:
        raise InputError(f"`{step.action}` populates no field.", f"Use it after {', '.join(POPULATED)}.")
    return [step, replace(step, action=POPULATED[step.action])]


def _read(model: type[_Model], data: Any) -> _Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        message = "it must be a JSON object" if first["type"] == "model_type" else first["msg"]
        problem = f"{field}: {message}" if field else message.removeprefix("Value error, ")
        remedy = f"The fields are: {', '.join(model.model_fields)}."
        raise InputError(problem.rstrip("?") + ".", remedy) from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        repeated = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise ValueError(f'the key "{repeated}" appears twice in one object')
    return members


def _refuse_unusable(data: Any) -> None:
    level = [data]
    for _ in range(NESTING_LEVELS + 1):
        if any(isinstance(item, str) and re.search("[\0\ud800-\udfff]", item) for item in level):
            raise InputError("a text holds a null or half of a character.", "Remove its `\\u` escape.")
        keyed = [item for item in level if isinstance(item, dict)]
        listed = [item for item in level if isinstance(item, list)]
        level = list(chain(*keyed, *map(dict.values, keyed), *listed))
    if level:
        raise too_deep("the JSON")
