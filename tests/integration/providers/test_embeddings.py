"""Embeddings through each provider's real SDK, against a loopback server that speaks its service's format."""

import sys
from contextlib import ExitStack

import pytest

from qagpt.errors import ThrottledError
from qagpt.providers.embeddings import Embedder
from qagpt.providers.failures import ProviderSetupError
from qagpt.settings import Settings
from tests.support.loopback import json_server

MODELS = {
    "bedrock": "amazon.titan-embed-text-v2",
    "gemini": "gemini-embedding-2:batchEmbedContents",
    "gemini-legacy": "gemini-embedding-2:batchEmbedContents",
    "openai": "text-embedding-3-small",
}
every_provider = pytest.mark.parametrize("name", MODELS)


def lengths(received):
    """Each text's vector is its length and a half."""
    body = received.body
    if "inputText" in body:
        return 200, {"embedding": [len(body["inputText"]), 0.5]}
    if "requests" in body:
        texts = ("".join(part["text"] for part in each["content"]["parts"]) for each in body["requests"])
        return 200, {"embeddings": [{"values": [len(text), 0.5]} for text in texts]}
    data = [{"index": index, "embedding": [len(text), 0.5]} for index, text in enumerate(body["input"])]
    return 200, {"data": data[::-1]}


@pytest.fixture
def connect(monkeypatch):
    with ExitStack() as servers:

        def connect(name, answer):
            server = servers.enter_context(json_server(answer))
            monkeypatch.setenv("AWS_ENDPOINT_URL_BEDROCK_RUNTIME", server.url)
            settings = Settings(
                llm_provider=name,
                qagpt_embeddings="Provider",
                openai_base_url=f"{server.url}/v1",
                openai_model_id="chat",
                gemini_base_url=server.url,
                gemini_api_key="key",
            )
            return Embedder(settings), server.requests

        yield connect


@every_provider
def test_each_text_gets_its_own_vector_in_order(connect, name):
    embed, requests = connect(name, lengths)

    assert embed(["a", "three"]) == [[1, 0.5], [5, 0.5]]
    assert MODELS[name] in f"{requests[0].path} {requests[0].body}"


@every_provider
@pytest.mark.parametrize(
    ("status", "error", "words"),
    [
        (404, ProviderSetupError, "QAGPT_EMBEDDING_MODEL_ID"),
        (200, ProviderSetupError, "did not give an embedding"),
        (429, ThrottledError, "rate"),
    ],
)
def test_a_failure_says_what_to_do(connect, name, status, error, words):
    body = {} if status == 200 else {"error": {"code": status, "message": "No."}}
    embed, _ = connect(name, lambda _: (status, body))

    with pytest.raises(error, match=words):
        embed(["a"])


def test_the_local_model_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)

    with pytest.raises(ProviderSetupError, match=r"\.\[embeddings\]"):
        Embedder(Settings(qagpt_embeddings="local"))(["a"])
