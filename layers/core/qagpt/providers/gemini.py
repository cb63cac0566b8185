"""Gemini, through google-genai."""

import httpx2
from google import genai
from google.genai import errors, types

from qagpt.providers.call import Completion, Request
from qagpt.providers.defaults import GEMINI_DIMENSIONS, effort
from qagpt.providers.gemini_api import GeminiApi
from qagpt.providers.metering import Meter
from qagpt.settings import Settings


class GeminiProvider(GeminiApi):
    _refusal, _no_answer = errors.APIError, httpx2.TransportError

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        options = types.HttpOptions(
            base_url=settings.gemini_base_url or None, timeout=round(settings.qagpt_model_timeout_s * 1000)
        )
        level = effort(settings, self.model_id).upper()
        self._effort = types.ThinkingConfig(thinking_level=types.ThinkingLevel(level)) if level else None
        self._client = genai.Client(api_key=self._service.key, vertexai=False, http_options=options)

    def complete(self, request: Request) -> Completion:
        meter = Meter("google", self.model_id)
        config = types.GenerateContentConfig(
            system_instruction=request.system,
            response_json_schema=request.json_schema,
            automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
            thinking_config=self._effort,
            **self._generation(request),
        )
        with self._named_failures(self._service):
            reply = self._client.models.generate_content(
                model=self.model_id, contents=request.prompt, config=config
            )
        return self._completion(reply.model_dump(mode="json", exclude_none=True), meter)

    def embed(self, texts: list[str]) -> list[list[float]]:
        # Bare strings would be taken as the parts of one content, and get one vector between them.
        contents: types.ContentListUnion = [types.Content(parts=[types.Part(text=text)]) for text in texts]
        config = types.EmbedContentConfig(output_dimensionality=GEMINI_DIMENSIONS)
        with self._named_failures(self._service.embedding):
            reply = self._client.models.embed_content(
                model=self._embedding_model, contents=contents, config=config
            )
        return [each.values or [] for each in reply.embeddings or []]


def connect(settings: Settings) -> GeminiProvider:
    return GeminiProvider(settings)
