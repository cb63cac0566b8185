"""The active author, with each of its model calls stored, counted and held to the run's cost limit."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property

from qagpt.authors.base import Author
from qagpt.errors import CostLimitError, TransientError
from qagpt.observability import logger, measure
from qagpt.providers.call import Completion, Provider, Request, Usage
from qagpt.stages.work import Work
from qagpt.store.records import AuditEntry, Call

RULES = "rules"


@dataclass
class Meter:
    """Every model call of one stage and version goes through `complete`."""

    work: Work
    version: int
    used: list[Call] = field(default_factory=list)

    @property
    def author_name(self) -> str:
        return self._provider.model_id if self.work.services.settings.has_model else RULES

    @property
    def usage(self) -> Usage:
        """Of this stage and version, over all its invocations."""
        if self.author_name == RULES:
            return Usage()
        own = (call for call in self._calls.values() if call.label.startswith(self._prefix))
        return sum((call.usage for call in own), Usage())

    def complete(self, request: Request) -> Completion:
        services, run_id = self.work.services, self.work.run.run_id
        label = self._prefix + request.label
        retake = sum(call.label == label and call.given_up for call in self._calls.values())
        stored = self.work.objects.reply(label, retake)
        completion = stored.find()
        if completion is None:
            completion = self._ask(replace(request, label=label))
            stored.put(completion)
        call = Call(label=label, model_id=completion.model_id, usage=completion.usage, retake=retake)
        services.runs.record_call(run_id, call)
        self._calls[label, retake] = call
        self.used.append(call)
        services.runs.update(self.work.state, usage=self._total, retrying="")
        return completion

    def give_up(self) -> None:
        """So that a resumed run asks again, instead of reading the same unusable replies."""
        runs, run_id = self.work.services.runs, self.work.run.run_id
        for call in self.used:
            runs.record_call(run_id, call.model_copy(update={"given_up": True}))

    def _ask(self, request: Request) -> Completion:
        services = self.work.services
        limit = services.settings.qagpt_max_cost_usd
        if limit is not None:
            _refuse_past(limit, self._total)
        try:
            completion = self._provider.complete(request)
        except TransientError as error:
            self._note_retry(str(error))
            raise
        usage = completion.usage
        logger.info("Model replied", run_id=self.work.run.run_id, call=request.label, **usage.model_dump())
        amounts = {"InputTokens": usage.input_tokens, "OutputTokens": usage.output_tokens}
        measure(services.wiring.environment, {**amounts, "CostUsd": usage.cost_usd or 0})
        return completion

    def _note_retry(self, reason: str) -> None:
        runs, state = self.work.services.runs, self.work.state
        entry = AuditEntry(action="retry", by="qagpt", automatic=True, note=reason)
        runs.record(state.run_id, f"retry#{state.execution}#{state.step}", entry)
        runs.update(state, retrying=reason)

    @property
    def _prefix(self) -> str:
        return f"{self.work.state.resume_at}/v{self.version}/"

    @property
    def _total(self) -> Usage:
        return sum((call.usage for call in self._calls.values()), Usage())

    @cached_property
    def _calls(self) -> dict[tuple[str, int], Call]:
        calls = self.work.services.runs.calls(self.work.run.run_id)
        return {(call.label, call.retake): call for call in calls}

    @cached_property
    def _provider(self) -> Provider:
        from qagpt.providers.registry import provider_for

        return provider_for(self.work.services.settings_with_secrets())


@contextmanager
def authoring(meter: Meter) -> Iterator[Author]:
    # Each author is imported only when it is the active one, which keeps cold starts short.
    settings = meter.work.services.settings
    if not settings.has_model:
        from qagpt.authors.rules.author import RulesAuthor

        yield RulesAuthor()
        return

    from qagpt.authors.model.author import ModelAuthor
    from qagpt.authors.model.exchange import ReplyError

    try:
        yield ModelAuthor(meter.complete, settings)
    except ReplyError:
        meter.give_up()
        raise


def _refuse_past(limit: float, spent: Usage) -> None:
    if spent.cost_usd is None:
        raise CostLimitError(
            "This model's price is not known, so QAGPT_MAX_COST_USD can't be kept. "
            "Unset it, and resume the run."
        )
    if spent.cost_usd >= limit:
        raise CostLimitError(
            f"The run has cost ${spent.cost_usd:.4f}, and QAGPT_MAX_COST_USD is {limit:g}. "
            "Raise the limit, and resume the run."
        )
