"""OpenAI, or any server that speaks its chat completions: Ollama, llama.cpp, vLLM."""

import json
from typing import Any
from urllib.parse import quote

import openai
from openai.types.chat import ChatCompletion

from qagpt.errors import QaGptError
from qagpt.providers.call import Completion, Request
from qagpt.providers.defaults import (
    OPENAI_BREAKPOINT_MODELS,
    OPENAI_REASONING_MODELS,
    effort,
    embedding_model_id,
    thinking_tokens,
)
from qagpt.providers.failures import ProviderSetupError, Service, required, required_key
from qagpt.providers.metering import Meter, vendor_at, vendor_of
from qagpt.settings import Settings
from qagpt.target import origin

OPENAI_URL = "https://api.openai.com/v1"
CALL_HEADER = "X-QAGPT-Call"
OLDER_LIMIT, NEWER_LIMIT = "max_tokens", "max_completion_tokens"


class OpenAIProvider:
    def __init__(self, settings: Settings) -> None:
        self.model_id = required(settings.openai_model_id, "OPENAI_MODEL_ID", "the name of a model")
        url = settings.openai_base_url.strip() or OPENAI_URL
        if origin(url) is None:
            raise ProviderSetupError("OPENAI_BASE_URL is not a URL. Write it like http://127.0.0.1:11434/v1.")
        vendor = vendor_at(url)
        self._vendor = vendor or vendor_of(self.model_id)
        hosted = vendor == "openai"
        has_key = hosted or settings.openai_api_key.get_secret_value().strip()
        key = required_key(settings.openai_api_key, "OPENAI_API_KEY") if has_key else ""
        reasons = hosted or OPENAI_REASONING_MODELS.search(self.model_id)
        # Reasoning models refuse the older name on any host, and some compatible servers ignore the newer.
        self._limit_name = NEWER_LIMIT if reasons else OLDER_LIMIT
        self._thinking = thinking_tokens(settings) if reasons else thinking_tokens(settings, default=0)
        # A compatible server may refuse a field that it doesn't know.
        self._marks_cache = hosted and bool(OPENAI_BREAKPOINT_MODELS.match(self.model_id))
        self._settings = settings
        self._service = Service(
            "The OpenAI endpoint", "OPENAI_API_KEY", "OPENAI_BASE_URL, OPENAI_MODEL_ID", key
        )
        # The SDK insists on a key, which a local server ignores.
        self._client = openai.OpenAI(
            base_url=url, api_key=key or "none", max_retries=0, timeout=settings.qagpt_model_timeout_s
        )

    def complete(self, request: Request) -> Completion:
        meter = Meter(self._vendor, self.model_id)
        reply = self._send(request)
        choice, used = reply.choices[0], reply.usage
        if used is None:
            usage = meter.read(0, 0).model_copy(update={"cost_usd": None})
        else:
            cache = used.prompt_tokens_details
            read, written = (cache.cached_tokens, cache.cache_write_tokens) if cache else (0, 0)
            usage = meter.read(used.prompt_tokens, used.completion_tokens, read or 0, written or 0)
        filtered = "content_filter" if choice.finish_reason == "content_filter" else ""
        return Completion(
            content=choice.message.content or "",
            model_id=self.model_id,
            usage=usage,
            truncated=choice.finish_reason == "length",
            blocked_by="refusal" if choice.message.refusal else filtered,
        )

    def embed(self, texts: list[str]) -> list[list[float]]:
        model = embedding_model_id(self._settings)
        try:
            # The SDK would ask for base64, which some compatible servers refuse.
            reply = self._client.embeddings.create(model=model, input=texts, encoding_format="float")
        except openai.APIStatusError as error:
            raise _failure(error, self._service.embedding) from None
        except (openai.APIConnectionError, json.JSONDecodeError):
            raise self._service.unreachable() from None
        return [
            each.embedding for each in sorted(getattr(reply, "data", None) or [], key=lambda each: each.index)
        ]

    def _send(self, request: Request) -> ChatCompletion:
        try:
            reply = self._client.chat.completions.create(**self._arguments(request))
        except openai.APIStatusError as error:
            if error.status_code == 400 and self._limit_name == OLDER_LIMIT and NEWER_LIMIT in error.message:
                # An Azure deployment's name doesn't tell that it is a reasoning model.
                self._limit_name, self._thinking = NEWER_LIMIT, thinking_tokens(self._settings)
                return self._send(request)
            raise _failure(error, self._service) from None
        except (openai.APIConnectionError, json.JSONDecodeError):
            raise self._service.unreachable() from None
        if not isinstance(reply, ChatCompletion) or not reply.choices:
            raise ProviderSetupError(
                "The OpenAI endpoint's answer is not a chat completion. Check OPENAI_BASE_URL, "
                "which usually ends in /v1."
            )
        return reply

    def _arguments(self, request: Request) -> dict[str, Any]:
        arguments: dict[str, Any] = {
            "model": self.model_id,
            "messages": [
                {"role": "system", "content": request.system},
                {"role": "user", "content": _marked(request) if self._marks_cache else request.prompt},
            ],
            self._limit_name: request.output_limit(self._thinking),
            "extra_headers": {CALL_HEADER: quote(request.label)},
        }
        if request.temperature is not None:
            arguments["temperature"] = request.temperature
        if level := effort(self._settings, self.model_id):
            arguments["reasoning_effort"] = level
        if request.json_schema:
            schema = {"name": "reply", "schema": request.json_schema}
            arguments["response_format"] = {"type": "json_schema", "json_schema": schema}
        return arguments


def _failure(error: openai.APIStatusError, service: Service) -> QaGptError:
    out_of_quota = error.code == "insufficient_quota" or error.status_code == 402
    return service.failure(error.status_code, error.message, out_of_quota=out_of_quota)


def _marked(request: Request) -> list[dict[str, Any]]:
    *repeated, rest = ({"type": "text", "text": part} for part in request.parts)
    return [*({**part, "prompt_cache_breakpoint": {"mode": "explicit"}} for part in repeated), rest]


def connect(settings: Settings) -> OpenAIProvider:
    return OpenAIProvider(settings)
