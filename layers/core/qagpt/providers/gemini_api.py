"""What the two Gemini SDKs have in common: the service behind them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from qagpt.providers.call import Completion, Request
from qagpt.providers.defaults import GEMINI_MODEL, embedding_model_id, thinking_tokens
from qagpt.providers.failures import Service, required_key
from qagpt.providers.metering import Meter
from qagpt.settings import Settings

FINISHED = {"STOP", "MAX_TOKENS", "FINISH_REASON_UNSPECIFIED"}


class GeminiApi:
    # What the SDK raises when the service refuses a call, and when it can't be reached.
    _refusal: type[Any]
    _no_answer: type[Exception]

    def __init__(self, settings: Settings) -> None:
        self.model_id = settings.gemini_model_id.strip() or GEMINI_MODEL
        key = required_key(settings.gemini_api_key, "GEMINI_API_KEY")
        self._service = Service("Gemini", "GEMINI_API_KEY", "GEMINI_MODEL_ID", key)
        self._embedding_model = embedding_model_id(settings)
        self._thinking = thinking_tokens(settings)

    def _generation(self, request: Request) -> dict[str, Any]:
        options: dict[str, Any] = {"max_output_tokens": request.output_limit(self._thinking)}
        if request.temperature is not None:
            options["temperature"] = request.temperature
        if request.json_schema:
            options["response_mime_type"] = "application/json"
        return options

    def _completion(self, reply: dict[str, Any], meter: Meter) -> Completion:
        """Reads the reply as a dictionary, because each SDK's `.text` fails on an empty one."""
        candidate = (reply.get("candidates") or [{}])[0]
        parts = candidate.get("content", {}).get("parts", [])
        finish = candidate.get("finish_reason", "STOP")
        refusal = reply.get("prompt_feedback", {}).get("block_reason", "")
        used = reply.get("usage_metadata", {})
        prompt_tokens = used.get("prompt_token_count", 0)
        # The total is the only count that holds the thinking in both SDKs.
        output_tokens = used.get("total_token_count", prompt_tokens) - prompt_tokens
        return Completion(
            content="".join(part.get("text", "") for part in parts if not part.get("thought")),
            model_id=self.model_id,
            usage=meter.read(prompt_tokens, output_tokens, used.get("cached_content_token_count", 0)),
            truncated=finish == "MAX_TOKENS",
            blocked_by=refusal or ("" if finish in FINISHED else str(finish)),
        )

    @contextmanager
    def _named_failures(self, service: Service) -> Iterator[None]:
        try:
            yield
        except self._refusal as error:
            # A bad key arrives as a 400, and a spent daily quota as the same 429 as a busy minute.
            details = str(error.details)
            status = 401 if "API_KEY_INVALID" in details else error.code or 500
            raise service.failure(status, error.message or "", out_of_quota="PerDay" in details) from None
        except self._no_answer:
            raise service.unreachable() from None
