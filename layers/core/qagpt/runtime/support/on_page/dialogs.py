"""Native alerts, confirms and prompts.

While one is open its page is frozen, and so is the click that raised it. So each is answered at once, as
`answer_dialogs` has said, and the steps that read or answer it are given a copy in a page of its own.
"""

from __future__ import annotations

import re
import time
from contextlib import suppress
from dataclasses import dataclass, field
from html import escape

from playwright.sync_api import Dialog, Error

OK, CANCEL = True, False
BUTTON = re.compile(r"\s*(ok|cancel)( button)?\s*", re.IGNORECASE)
REGION = re.compile(r"(dialog|alert|confirm|prompt|modal|popup)?", re.IGNORECASE)


@dataclass(eq=False)
class Raised:
    type: str
    message: str
    default: str
    # OK, CANCEL, or a text that is typed into a prompt before OK.
    answer: bool | str
    # Whether the steps go on to answer it.
    is_awaited: bool
    at_ms: float = field(default_factory=lambda: time.time() * 1000)

    @property
    def html(self) -> str:
        box = f'<input aria-label="{escape(self.message)}" name=answer value="{escape(self.default)}">'
        buttons = ["OK"] if self.type == "alert" else ["OK", "Cancel"]
        return (
            f'<dialog open><form method=dialog><p style="white-space: pre-line">{escape(self.message)}</p>'
            + (box if self.type == "prompt" else "")
            + "".join(f"<button>{button}</button>" for button in buttons)
        )

    def may_show(self, text: str, region: str) -> bool:
        """After "Delete alice?" has been accepted with no step, "alice" is about the page again."""
        if not REGION.fullmatch(region):
            return False
        sentences = re.split(r"(?<=[.?!])\s|\n", self.message.casefold())
        opens = " " in text.strip() and any(one.strip().startswith(text.casefold()) for one in sentences)
        is_whole = text.casefold().strip("?:") == self.message.casefold().strip("?: ")
        return self.type == "alert" or self.is_awaited or bool(region) or opens or is_whole


def answered(dialog: Dialog, answers: list[bool | str]) -> Raised:
    """Gives it the first of the answers, which is used up, or else accepts it."""
    is_awaited = bool(answers) and dialog.type != "beforeunload"
    answer = answers.pop(0) if is_awaited else OK
    # Its page may have closed.
    with suppress(Error):
        if answer is CANCEL:
            dialog.dismiss()
        else:
            dialog.accept(answer if isinstance(answer, str) else dialog.default_value)
    return Raised(dialog.type, dialog.message, dialog.default_value, answer, is_awaited)
