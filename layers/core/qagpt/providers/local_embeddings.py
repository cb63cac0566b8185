"""A sentence-transformers model in ONNX form, run on this machine."""

from pathlib import Path

import numpy
import onnxruntime
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import EntryNotFoundError
from tokenizers import Tokenizer, Truncation

from qagpt.providers.failures import ProviderSetupError

TOKENIZER, WEIGHTS = "tokenizer.json", "onnx/model.onnx"
MOST_TOKENS = 256


class LocalModel:
    def __init__(self, name: str) -> None:
        self._tokenizer = Tokenizer.from_file(_file(name, TOKENIZER)).compile()
        self._session = onnxruntime.InferenceSession(_file(name, WEIGHTS), providers=["CPUExecutionProvider"])

    def embed(self, texts: list[str]) -> list[list[float]]:
        return [self._mean_of_tokens(text) for text in texts]

    def _mean_of_tokens(self, text: str) -> list[float]:
        tokens = self._tokenizer.encode(text, padding=None, truncation=Truncation(MOST_TOKENS))
        known = {
            "input_ids": tokens.ids,
            "attention_mask": tokens.attention_mask,
            "token_type_ids": tokens.type_ids,
        }
        inputs = {each.name: numpy.array([known[each.name]], "int64") for each in self._session.get_inputs()}
        mean: list[float] = self._session.run(None, inputs)[0][0].mean(axis=0).tolist()
        return mean


def _file(model: str, name: str) -> str:
    """From the folder of that name, or else from Hugging Face, whose client keeps what it has fetched."""
    if (path := Path(model).expanduser() / name).is_file():
        return str(path)
    try:
        return str(hf_hub_download(model, name))
    except (OSError, ValueError, EntryNotFoundError) as error:
        raise ProviderSetupError(
            f"{model} has no {name} that can be read or downloaded ({type(error).__name__}). Set "
            f"QAGPT_EMBEDDING_MODEL_ID to a folder or a Hugging Face model with {TOKENIZER} and {WEIGHTS}."
        ) from None
