"""Gemini, through google-generativeai, for teams that are pinned to it."""

import warnings
from typing import Any

from google.api_core.exceptions import GoogleAPICallError

from qagpt.providers.call import Completion, Request
from qagpt.providers.defaults import GEMINI_DIMENSIONS
from qagpt.providers.gemini_api import GeminiApi
from qagpt.providers.metering import Meter
from qagpt.settings import Settings

# It announces its end of support on import, which whoever chose this provider knows.
with warnings.catch_warnings(action="ignore", category=FutureWarning):
    import google.generativeai

sdk: Any = google.generativeai


class LegacyGeminiProvider(GeminiApi):
    _refusal, _no_answer = GoogleAPICallError, OSError

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._once = {"timeout": settings.qagpt_model_timeout_s, "retry": None}
        endpoint = {"api_endpoint": settings.gemini_base_url} if settings.gemini_base_url else None
        sdk.configure(api_key=self._service.key, transport="rest", client_options=endpoint)

    def complete(self, request: Request) -> Completion:
        meter = Meter("google", self.model_id)
        model = sdk.GenerativeModel(self.model_id, system_instruction=request.system)
        with self._named_failures(self._service):
            reply = model.generate_content(
                request.prompt, generation_config=self._generation(request), request_options=self._once
            )
        return self._completion(_with_named_reasons(reply.to_dict()), meter)

    def embed(self, texts: list[str]) -> list[list[float]]:
        with self._named_failures(self._service.embedding):
            reply = sdk.embed_content(
                self._embedding_model,
                texts,
                output_dimensionality=GEMINI_DIMENSIONS,
                request_options=self._once,
            )
        return list(reply["embedding"])


def _with_named_reasons(reply: dict[str, Any]) -> dict[str, Any]:
    message = sdk.protos.GenerateContentResponse
    options = {"use_integers_for_enums": False, "always_print_fields_with_no_presence": False}
    return dict(message.to_dict(message(reply), **options))


def connect(settings: Settings) -> LegacyGeminiProvider:
    return LegacyGeminiProvider(settings)
