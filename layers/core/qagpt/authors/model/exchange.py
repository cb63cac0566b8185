"""Asks a model for one thing until the reply is whole and usable, or gives up by name."""

from collections.abc import Callable
from typing import Any, TypeVar

from qagpt.authors.model.prompts import Prompt
from qagpt.errors import InputError, QaGptError
from qagpt.providers.call import Completion, Request
from qagpt.settings import Settings

T = TypeVar("T")

ATTEMPTS = 3
BUDGETS = {
    "write_spec": 8192,
    "write_strategy": 4096,
    "write_test_cases": 16384,
    "rehearse": 8192,
    "write_code_plan": 16384,
    "write_code": 8192,
}
CLARIFY_AND_JUDGE_BUDGET = 2048


class ReplyError(QaGptError):
    """The model answered, but with nothing that may be used."""


class TruncatedReplyError(ReplyError):
    """Cut short twice."""


class BlockedReplyError(ReplyError):
    """Stopped by a safety filter or a guardrail."""


class MalformedReplyError(ReplyError):
    """Unreadable on every attempt."""


class Exchange:
    """The calls of one invocation, numbered from 1."""

    def __init__(
        self, complete: Callable[[Request], Completion], settings: Settings, stage: str, file: str = "-"
    ) -> None:
        self._complete, self._stage, self._file = complete, stage, file
        self._budget = settings.qagpt_max_tokens.get(stage, BUDGETS.get(stage, CLARIFY_AND_JUDGE_BUDGET))
        self._temperature = settings.qagpt_temperature.get(stage)
        self._calls = 0
        self._doubled = False

    def ask(self, prompt: Prompt, read: Callable[[str], T], schema: dict[str, Any] | None = None) -> T:
        """`read` raises InputError for a reply that it can't use, and the model is told why."""
        asked = prompt
        for _ in range(ATTEMPTS):
            reply = self._whole_reply(asked, schema)
            try:
                return read(reply)
            except InputError as error:
                problem = str(error)
                asked = prompt.again(reply, problem)
        raise MalformedReplyError(
            f"The model gave {self._stage} no usable reply in {ATTEMPTS} attempts. The last: {problem} "
            "Resume the run to ask again, or choose a more capable model."
        )

    def _whole_reply(self, prompt: Prompt, schema: dict[str, Any] | None) -> str:
        completion = self._call(prompt, schema)
        if completion.truncated and not self._doubled:
            self._budget, self._doubled = self._budget * 2, True
            completion = self._call(prompt, schema)
        if completion.truncated:
            raise TruncatedReplyError(
                f"The model's reply to {self._stage} was cut short, even with {self._budget} tokens. Split "
                f'the ticket, or raise QAGPT_MAX_TOKENS, as in {{"{self._stage}": {self._budget * 2}}}, '
                "and resume the run."
            )
        return completion.content

    def _call(self, prompt: Prompt, schema: dict[str, Any] | None) -> Completion:
        self._calls += 1
        request = Request(
            label=f"{self._file}/{self._calls}",
            system=prompt.system,
            prompt=prompt.stable + prompt.task,
            max_tokens=self._budget,
            temperature=self._temperature,
            json_schema=schema,
            stable_length=len(prompt.stable),
            shared_lengths=prompt.shared_lengths,
            thinking_factor=2 if self._doubled else 1,
        )
        completion = self._complete(request)
        if completion.blocked_by:
            raise BlockedReplyError(
                f"The model service blocked {self._stage} ({completion.blocked_by}). "
                "Reword the ticket or adjust the service's filter, then resume the run."
            )
        return completion
