"""The steps that may answer a native dialog. The browser must be told their answers before it is raised."""

from collections.abc import Sequence

from qagpt.notation.steps import StepLine

_TYPING = ("fill", "type")
_BUTTONS = {"ok": True, "cancel": False}


def answers_after(step: StepLine, actions: Sequence[object]) -> list[bool | str]:
    """True for OK, False for Cancel, and a prompt's text. Empty where accepting will do."""
    steps = [action for action in actions if isinstance(action, StepLine)]
    index = next(at for at, other in enumerate(steps) if other is step)
    if step.is_assertion or step.action in _TYPING or (index and _button(step) is not None):
        return []
    answers: list[bool | str] = []
    typed, used = None, 0
    for count, later in enumerate(steps[index + 1 :], 1):
        if (button := _button(later)) is not None:
            answers.append(typed if button and typed is not None else button)
            typed, used = None, count
        elif later.action in _TYPING and typed is None:
            typed = later.value
        elif not later.is_assertion:
            break
    return [] if answers == [True] * used else answers


def is_answer(step: StepLine) -> bool:
    return _button(step) is not None


def _button(step: StepLine) -> bool | None:
    name = step.target.casefold().removesuffix(" button")
    return _BUTTONS.get(name) if step.action == "click" else None
