"""What a step must know of the steps after it."""

from collections.abc import Sequence

from qagpt.notation.steps import StepLine

_TYPING = ("fill", "type")
_BUTTONS = {"ok": True, "cancel": False}


def answers_after(step: StepLine, actions: Sequence[object]) -> list[bool | str]:
    """For native dialogs that it may raise: True for OK, False for Cancel, and a prompt's text.

    The browser must be told before they are raised. It is empty where accepting them will do.
    """
    if step.is_assertion or step.action in _TYPING or is_answer(step):
        return []
    answers: list[bool | str] = []
    typed, used = None, 0
    for count, later in enumerate(_after(step, actions), 1):
        if (button := _button(later)) is not None:
            answers.append(typed if button and typed is not None else button)
            typed, used = None, count
        elif later.action in _TYPING and typed is None:
            typed = later.value
        elif not later.is_assertion:
            break
    return [] if answers == [True] * used else answers


def is_judged_next(step: StepLine, actions: Sequence[object]) -> bool:
    """Whether it types, and the next step says what the field then holds, which may be less."""
    checks = [(one.action, one.target, one.region) for one in _after(step, actions)[:1]]
    return step.action in _TYPING and checks == [("expect_value", step.target, step.region)]


def is_answer(step: StepLine) -> bool:
    return _button(step) is not None


def _after(step: StepLine, actions: Sequence[object]) -> list[StepLine]:
    index = next(at for at, other in enumerate(actions) if other is step)
    return [action for action in actions[index + 1 :] if isinstance(action, StepLine)]


def _button(step: StepLine) -> bool | None:
    name = step.target.casefold().removesuffix(" button")
    return _BUTTONS.get(name) if step.action == "click" else None
