"""Amazon Bedrock, through Converse."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import boto3
from botocore import exceptions
from botocore.config import Config

from qagpt.errors import QaGptError
from qagpt.observability import logger
from qagpt.providers.bedrock_models import BedrockModel, bedrock_models
from qagpt.providers.call import Completion, Request
from qagpt.providers.defaults import effort, embedding_model_id, thinking_tokens
from qagpt.providers.failures import ProviderSetupError, Service, required
from qagpt.providers.metering import Meter
from qagpt.settings import Settings

BEDROCK = Service("Bedrock", "your AWS credentials and their bedrock:InvokeModel grant", "BEDROCK_MODEL_ID")
CUT_SHORT = {"max_tokens", "model_context_window_exceeded"}
BLOCKED = {"guardrail_intervened", "content_filtered"}
NOT_SUBSCRIBED = re.compile("marketplace|use case details", re.IGNORECASE)
SUBSCRIBE = (
    "As an administrator, open it once in the Bedrock console's playground, which subscribes in AWS "
    'Marketplace and asks for its maker\'s form. See "Bedrock" in docs/deploying.md.'
)
CACHE_POINT = {"cachePoint": {"type": "default"}}


class BedrockProvider:
    def __init__(self, settings: Settings, session: boto3.Session) -> None:
        region = required(session.region_name or "", "AWS_DEFAULT_REGION", "the region to call Bedrock in")
        self._models = bedrock_models(settings, region)
        self.model_id = self._models[0].called
        self._settings, self._session = settings, session
        self._once = Config(read_timeout=settings.qagpt_model_timeout_s, retries={"total_max_attempts": 1})
        self._client: Any = session.client("bedrock-runtime", config=self._once)

    def complete(self, request: Request) -> Completion:
        *preferred, last = self._models
        for model in preferred:
            try:
                return self._complete(model, request)
            except ProviderSetupError as error:
                logger.warning("Using the fallback model", model=last.called, reason=str(error))
        return self._complete(last, request)

    def embed(self, texts: list[str]) -> list[list[float]]:
        """In the format of Amazon's Titan models, which take one text at a time."""
        model = embedding_model_id(self._settings)
        with _named_failures(BEDROCK.embedding):
            bodies = (json.dumps({"inputText": text}) for text in texts)
            replies = (self._client.invoke_model(modelId=model, body=body) for body in bodies)
            return [json.load(reply["body"]).get("embedding", []) for reply in replies]

    def check_access(self) -> None:
        """A new account's calls work for some minutes with no subscription, so a call alone can't tell."""
        catalogue: Any = self._session.client("bedrock", config=self._once)
        for model in filter(lambda model: model.base, self._models):
            try:
                found = catalogue.get_foundation_model_availability(modelId=model.base)
            except (exceptions.ClientError, exceptions.BotoCoreError):
                # Whoever may call a model need not be allowed to ask this.
                continue
            agreement = found["agreementAvailability"]["status"]
            if agreement != "AVAILABLE" or found["authorizationStatus"] != "AUTHORIZED":
                raise ProviderSetupError(f"This account has no access to {model.base} yet. {SUBSCRIBE}")

    def _complete(self, model: BedrockModel, request: Request) -> Completion:
        meter = Meter("aws", model.priced_as)
        with _named_failures():
            reply = self._client.converse(**self._arguments(model, request))
        used, stop = reply["usage"], reply["stopReason"]
        read, written = used.get("cacheReadInputTokens", 0), used.get("cacheWriteInputTokens", 0)
        blocks = reply["output"].get("message", {}).get("content", [])
        text = "".join(block.get("text", "") for block in blocks)
        return Completion(
            # An empty reply is asked for again, which is also the remedy for a malformed one.
            content="" if stop == "malformed_model_output" else text,
            model_id=model.called,
            usage=meter.read(used["inputTokens"] + read + written, used["outputTokens"], read, written),
            truncated=stop in CUT_SHORT,
            blocked_by=stop if stop in BLOCKED else "",
        )

    def _arguments(self, model: BedrockModel, request: Request) -> dict[str, Any]:
        settings = self._settings
        inference: dict[str, float] = {"maxTokens": request.output_limit(thinking_tokens(settings))}
        if request.temperature is not None:
            inference["temperature"] = request.temperature
        arguments: dict[str, Any] = {
            "modelId": model.called,
            "system": [{"text": request.system}],
            "messages": [{"role": "user", "content": self._content(request)}],
            "inferenceConfig": inference,
        }
        if level := effort(settings, model.base):
            arguments["outputConfig"] = {"effort": level}
        if settings.bedrock_guardrail_id:
            arguments["guardrailConfig"] = {
                "guardrailIdentifier": settings.bedrock_guardrail_id,
                "guardrailVersion": settings.bedrock_guardrail_version,
            }
        return arguments

    def _content(self, request: Request) -> list[dict[str, Any]]:
        *repeated, rest = request.parts if self._settings.bedrock_prompt_caching else [request.prompt]
        marked: list[dict[str, Any]] = [block for part in repeated for block in ({"text": part}, CACHE_POINT)]
        return [*marked, {"text": rest}]


@contextmanager
def _named_failures(service: Service = BEDROCK) -> Iterator[None]:
    try:
        yield
    except exceptions.ClientError as error:
        raise _failure(error, service) from None
    except (exceptions.ConnectionError, exceptions.HTTPClientError):
        raise BEDROCK.unreachable() from None
    except exceptions.BotoCoreError as error:
        raise _setup_error(error) from None


def _failure(error: exceptions.ClientError, service: Service) -> QaGptError:
    problem = error.response["Error"]
    code, message = problem.get("Code", ""), problem.get("Message", "")
    if NOT_SUBSCRIBED.search(message):
        return ProviderSetupError(f"This account has no access to the model yet ({code}). {SUBSCRIBE}")
    # A daily token quota arrives as ordinary throttling, and only its words tell it apart.
    out_of_quota = code == "ServiceQuotaExceededException" or "per day" in message.lower()
    status = error.response["ResponseMetadata"]["HTTPStatusCode"]
    return service.failure(status, f"{code}: {message}", out_of_quota=out_of_quota)


def _setup_error(error: exceptions.BotoCoreError) -> ProviderSetupError:
    return ProviderSetupError(f"Bedrock can't be called ({error}). Sign in to AWS, or set AWS_PROFILE.")


def connect(settings: Settings) -> BedrockProvider:
    try:
        return BedrockProvider(settings, boto3.Session())
    except exceptions.BotoCoreError as error:
        raise _setup_error(error) from None
