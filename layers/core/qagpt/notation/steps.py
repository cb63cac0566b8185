"""Browser steps, written one `target | action | value` to a line, and what each must know of later ones."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import PureWindowsPath

from qagpt.errors import InputError
from qagpt.notation.directives import LONGEST_WAIT_S, seconds_in
from qagpt.notation.variables import name_of, sole_variable
from qagpt.runtime.verbs import VERBS, Verb

ACTIONS = tuple(name for name, verb in VERBS.items() if verb.is_written)

_QUOTES = ('""', "''", "“”", "‘’")
_PIPE = re.compile(r"(?<!\\)\|")
_AT = re.compile(r"(?<!\\)@")
_ESCAPE = re.compile(r"\\([|@])")

_MODIFIERS = {
    **dict.fromkeys(("ctrl", "control"), "Control"),
    **dict.fromkeys(("cmd", "command", "accel", "mod", "controlormeta"), "ControlOrMeta"),
    **dict.fromkeys(("alt", "option"), "Alt"),
    "shift": "Shift",
    "meta": "Meta",
}
_KEY_NAMES = "Enter Escape Tab Space Backspace Delete Insert Home End PageUp PageDown ContextMenu"
_WAYS = {"↑": "Up", "↓": "Down", "←": "Left", "→": "Right"}
_KEYS = {
    **{name.lower(): name for name in [*_KEY_NAMES.split(), *(f"F{number}" for number in range(1, 13))]},
    **{
        written.lower(): f"Arrow{way}"
        for sign, way in _WAYS.items()
        for written in (sign, way, f"Arrow{way}", f"{way}Arrow")
    },
    **{"esc": "Escape", "return": "Enter", "del": "Delete", "ins": "Insert", "spacebar": "Space"},
    **{"pgup": "PageUp", "pgdn": "PageDown", "plus": "+", "minus": "-"},
}
_HELD = re.compile(rf"({'|'.join(_MODIFIERS)})(?:\s*[+-]\s*|\s+)(?=\S)", re.IGNORECASE)

_TYPING = ("fill", "type")
_BUTTONS = {"ok": True, "cancel": False}


@dataclass(frozen=True)
class StepLine:
    """One step. Its texts have no escapes or quotes left, and may still hold `{{variables}}`."""

    action: str
    target: str
    value: str = ""
    # Where to look: what follows an element's `@`, or the value of a text assertion.
    region: str = ""
    line: int = 0

    @property
    def verb(self) -> Verb:
        return VERBS[self.action]

    @property
    def is_assertion(self) -> bool:
        return self.verb.is_assertion

    @property
    def names_element(self) -> bool:
        return self.verb.target == "element"

    @property
    def texts(self) -> tuple[str, str, str]:
        return self.target, self.region, self.value

    @property
    def binds(self) -> str:
        """The variable that it gives a value, if any."""
        return sole_variable(self.value) or name_of(self.value) if self.verb.value == "variable" else ""

    @property
    def other(self) -> "StepLine":
        """The second element, which its value names, as the target of a step."""
        return make_step(self.value, "hover", None, line=self.line)

    def __str__(self) -> str:
        verb = self.verb
        target, region, value = (text.replace("|", r"\|") for text in self.texts)
        if verb.target_has_region:
            target = target.replace("@", r"\@") + (region and f"@{region}")
        last = region if verb.value_is_region else value
        if last != _unquoted(last) or (not last and verb.value and not verb.optionally):
            last = f'"{last}"'
        return f"{target} | {self.action}{last and f' | {last}'}".lstrip()


def parse_steps(text: str, file: str = "", first_line: int = 1) -> list[StepLine]:
    lines = enumerate(text.split("\n"), first_line)
    return [parse_step(written, file, line) for line, written in lines if written.strip()]


def parse_step(written: str, file: str = "", line: int = 0) -> StepLine:
    target, *rest = _PIPE.split(written)
    if any(cell.strip() for cell in rest[2:]):
        remedy = r"Write `target | action | value`, and a pipe inside a value as `\|`."
        raise InputError("the step has more than three parts.", remedy, file=file, line=line)
    value = _plain(rest[1]) if len(rest) > 1 else None
    return make_step(target, rest[0] if rest else "", value, file, line)


def make_step(target: str, action: str, value: str | None, file: str = "", line: int = 0) -> StepLine:
    """A checked step, from a target and an action as they were written and a literal value."""
    action = re.sub(r"[\s-]+", "_", action.strip().lower()) or "click"
    if action not in ACTIONS:
        close = get_close_matches(action, ACTIONS, n=1)
        remedy = f"Did you mean `{close[0]}`?" if close else f"Use one of: {', '.join(ACTIONS)}."
        raise InputError(f'"{action}" is not an action.', remedy, file=file, line=line)
    if value and action == "press":
        value = browser_keys(value)
    elif value and action == "expect_text_within" and not sole_variable(value):
        value = _whole_seconds(value, file, line)
    if VERBS[action].value_is_region:
        step = StepLine(action, _plain(target), region=(value or "").strip(), line=line)
    else:
        name, *region = _AT.split(target, maxsplit=1) if VERBS[action].target_has_region else [target]
        step = StepLine(action, _plain(name), value or "", _plain("".join(region)), line)
    if fault := _fault(step, has_value=value is not None):
        raise InputError(*fault, file=file, line=line)
    return step


def leaves_folder(path: str) -> bool:
    # Windows' rules are the stricter: they know both separators, and drives.
    parsed = PureWindowsPath(path)
    return bool(parsed.anchor) or ".." in parsed.parts


def _fault(step: StepLine, has_value: bool) -> tuple[str, str] | None:
    verb = step.verb
    if verb.target and not step.target.strip():
        return f"`{verb.name}` has no target.", f"Write it first, as in `target | {verb.name}`."
    if step.target and not verb.target:
        return f"`{verb.name}` takes no target.", f"Leave the first cell empty, as in `| {verb.name}`."
    if step.value and not verb.value:
        return f"`{verb.name}` takes no value.", "Remove the value, or use another action."
    if verb.value and not (step.value or verb.optionally or (has_value and verb.may_be_empty)):
        return f"`{verb.name}` needs a value.", f"Write `{step.target} | {verb.name} | value`."
    if verb.takes_number and not (step.value.isdecimal() or sole_variable(step.value)):
        return f"`{verb.name}` needs a whole number.", f"Write `{step.target} | {verb.name} | 3`."
    if verb.value == "variable" and not step.binds.isidentifier():
        return f'"{step.value}" can\'t name a variable.', "Use letters, digits and `_`, as in `order_id`."
    if verb.value == "file" and leaves_folder(step.value):
        return "the file to upload is outside the folder.", "Use a relative path without `..`."
    return None


def _whole_seconds(duration: str, file: str, line: int) -> str:
    try:
        return str(math.ceil(seconds_in(duration + "s" * duration.isdecimal(), file, line)))
    except InputError:
        problem = f'"{duration}" is not a time from 1 to {LONGEST_WAIT_S} seconds.'
        raise InputError(problem, "Write one such as `30s`.", file=file, line=line) from None


def _plain(cell: str) -> str:
    return _ESCAPE.sub(r"\1", _unquoted(cell))


def _unquoted(cell: str) -> str:
    text = cell.strip()
    return text[1:-1] if len(text) > 1 and text[0] + text[-1] in _QUOTES else text


def browser_keys(written: str) -> str:
    """Keys such as "Ctrl+S" or "Esc", by the browser's names. What it doesn't know stays as it is."""
    held, key = [], written
    while found := _HELD.match(key):
        held.append(_MODIFIERS[found[1].lower()])
        key = key[found.end() :]
    if held and re.fullmatch("[A-Za-z]", key):
        # A page takes a capital for another key than the one that "Ctrl+S" means.
        key = key.upper() if "Shift" in held else key.lower()
    return "+".join([*held, _KEYS.get(key.lower().replace(" ", ""), key)])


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
