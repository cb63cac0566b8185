"""A tracker's JSON, read within the limits."""

import json
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from qagpt.errors import InputError, json_problem
from qagpt.limits import NESTING_LEVELS

Payload = dict[str, Any]
Shape = TypeVar("Shape", bound=BaseModel)

_SEND_AN_ISSUE = "Give one issue as the tracker sent it."


def load_payload(text: str) -> Payload:
    try:
        payload = json.loads(text)
    except json.JSONDecodeError as error:
        problem = f"the JSON is broken at column {error.colno} ({json_problem(error)})."
        raise InputError(problem, _SEND_AN_ISSUE, line=error.lineno) from None
    except ValueError:
        raise InputError("the JSON holds a number that is too long.", _SEND_AN_ISSUE) from None
    except RecursionError:
        raise nested_too_deeply() from None
    if not isinstance(payload, dict):
        raise InputError("the JSON is not an object.", _SEND_AN_ISSUE)
    _refuse_deep_nesting(payload)
    return payload


def shaped(shape: type[Shape], data: object) -> Shape:
    try:
        return shape.model_validate(data)
    except ValidationError as error:
        problem = error.errors()[0]
        field = ".".join(map(str, problem["loc"])) or "content"
        raise InputError(f'the issue\'s "{field}" is not valid: {problem["msg"]}.', _SEND_AN_ISSUE) from None


def nested_too_deeply() -> InputError:
    return InputError(
        f"the ticket is nested deeper than the limit of {NESTING_LEVELS} levels.", "Flatten it."
    )


def _refuse_deep_nesting(payload: Payload) -> None:
    level: list[Any] = [payload]
    for _ in range(NESTING_LEVELS):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list)
        ]
    if level:
        raise nested_too_deeply()
