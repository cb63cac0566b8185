"""Finds the source of embeddings that QAGPT_EMBEDDINGS names."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from qagpt.providers.call import Embedding
from qagpt.providers.defaults import embedding_model_id
from qagpt.providers.failures import ProviderSetupError
from qagpt.settings import Settings


@dataclass
class Embedder:
    """Connects at its first call, since stored vectors may make that needless."""

    settings: Settings

    @property
    def model_id(self) -> str:
        return embedding_model_id(self.settings)

    def __call__(self, texts: list[str]) -> list[list[float]]:
        vectors = self._embed(texts)
        if len(vectors) != len(texts) or not all(map(any, vectors)):
            raise ProviderSetupError(
                f"{self.model_id} did not give an embedding for each text. Check QAGPT_EMBEDDING_MODEL_ID."
            )
        return vectors

    @cached_property
    def _embed(self) -> Callable[[list[str]], list[list[float]]]:
        if self.settings.qagpt_embeddings == "local":
            return _local_model(self.model_id).embed
        from qagpt.providers.registry import provider_for

        provider = provider_for(self.settings)
        if not isinstance(provider, Embedding):
            raise ProviderSetupError(
                f"LLM_PROVIDER={self.settings.llm_provider} gives no embeddings. Set QAGPT_EMBEDDINGS=local."
            )
        return provider.embed


def _local_model(name: str) -> Embedding:
    try:
        from qagpt.providers.local_embeddings import LocalModel
    except ModuleNotFoundError as error:
        raise ProviderSetupError(
            f"QAGPT_EMBEDDINGS=local needs {error.name}, which is not installed. "
            'Install QA-GPT with its extra: pip install ".[embeddings]".'
        ) from None
    return LocalModel(name)
