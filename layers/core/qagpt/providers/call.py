"""One call to a model, whichever service answers it."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Protocol, runtime_checkable

from qagpt.datamodel import DataModel


@dataclass(frozen=True)
class Request:
    # Names the call within its run, as "stage/version/file/call". Replies are stored under it.
    label: str
    system: str
    prompt: str
    max_tokens: int
    temperature: float | None = None
    json_schema: dict[str, Any] | None = None
    # How many of the prompt's first characters the next calls repeat, which a service may cache.
    stable_length: int = 0
    # Thinking shares the output limit and can fill it, so a reply that was cut short gets more of both.
    thinking_factor: int = 1
    # Shorter openings of the prompt, which calls for other documents repeat too.
    shared_lengths: tuple[int, ...] = ()

    @property
    def parts(self) -> list[str]:
        """The prompt, cut after each opening that is worth caching."""
        cuts = sorted({0, *self.shared_lengths, self.stable_length, len(self.prompt)})
        return [self.prompt[start:end] for start, end in pairwise(cuts)] or [""]

    def output_limit(self, thinking_tokens: int) -> int:
        return self.max_tokens + self.thinking_factor * thinking_tokens


class Usage(DataModel):
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    # None when a model's price is unknown.
    cost_usd: float | None = 0.0
    latency_ms: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        cost = None if self.cost_usd is None or other.cost_usd is None else self.cost_usd + other.cost_usd
        return Usage(
            calls=self.calls + other.calls,
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            cost_usd=cost,
            latency_ms=self.latency_ms + other.latency_ms,
        )


class Completion(DataModel):
    content: str
    model_id: str
    usage: Usage
    # A cut-off or blocked reply is still paid for, so it is returned and counted, not raised.
    truncated: bool = False
    blocked_by: str = ""


class Provider(Protocol):
    model_id: str

    def complete(self, request: Request) -> Completion:
        """One attempt. Whether to try again after a TransientError is the state machine's decision."""


@runtime_checkable
class Embedding(Protocol):
    def embed(self, texts: list[str]) -> list[list[float]]:
        """A vector for each text, in order, from the model that the settings name for embeddings."""


@runtime_checkable
class Subscribed(Protocol):
    """A provider whose models the account must subscribe to."""

    def check_access(self) -> None: ...
