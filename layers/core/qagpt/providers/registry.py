"""Finds the provider that LLM_PROVIDER names. Each is a module with `connect`, imported only when chosen."""

from importlib import import_module

from qagpt.providers.call import Completion, Provider, Request, Subscribed
from qagpt.providers.failures import ProviderSetupError, RequestRefusedError
from qagpt.settings import Settings

PROBE = Request(label="probe/v1/-/1", system="Answer in one word.", prompt="Say OK.", max_tokens=16)


def provider_for(settings: Settings) -> Provider:
    name = settings.llm_provider
    if name == "rules":
        raise ProviderSetupError("LLM_PROVIDER is rules, which calls no model. Set it to a model provider.")
    try:
        module = import_module(f"qagpt.providers.{name.replace('-', '_')}")
    except ModuleNotFoundError as error:
        raise ProviderSetupError(
            f"LLM_PROVIDER={name} needs {error.name}, which is not installed. "
            f'Install QA-GPT with its extra: pip install ".[{name}]".'
        ) from None
    provider: Provider = module.connect(settings)
    return provider


def probe(provider: Provider) -> Completion:
    """One tiny call, which raises whatever a run's first call would."""
    reply = provider.complete(PROBE)
    # A model that thinks may spend so few tokens before its first word.
    if reply.blocked_by or not (reply.content.strip() or reply.truncated):
        raise RequestRefusedError(
            f"{reply.model_id} was reached, but gave no answer ({reply.blocked_by or 'the reply is empty'}). "
            "Check the service's content filter or guardrail."
        )
    return reply


def within_a_request(settings: Settings) -> Settings:
    """API Gateway gives up on a request after 29 seconds."""
    return settings.model_copy(update={"qagpt_model_timeout_s": 20})


def describe_provider(settings: Settings) -> str:
    if settings.llm_provider == "rules":
        return "rules: it compiles a ticket's examples. For prose tickets, set LLM_PROVIDER."
    provider = provider_for(settings)
    reply = probe(provider)
    if isinstance(provider, Subscribed):
        provider.check_access()
    price = " Its price is unknown." if reply.usage.cost_usd is None else ""
    return f"{settings.llm_provider}: {reply.model_id} answered in {reply.usage.latency_ms} ms.{price}"
