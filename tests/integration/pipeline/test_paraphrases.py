"""The library matched by a provider's embeddings, through the real stages."""

from urllib.parse import unquote

from qagpt.documents.kinds import Kind
from qagpt.knowledge.bundle import Standard
from qagpt.knowledge.context import TeamContext
from tests.support.embeddings import by_topic
from tests.support.loopback import json_server
from tests.support.pipeline import SMALL_TICKET
from tests.support.replay import chat_completion
from tests.support.scripted_model import scripted_reply

TICKET = SMALL_TICKET.replace("The service says its name.", "An idle caller still hears a name.")
ENTRY = Standard(id="SEC-1", text="Sessions MUST remain open.", source="a.md")


def answer(received):
    if received.path.endswith("/embeddings"):
        vectors = enumerate(by_topic(received.body["input"]))
        return 200, {"data": [{"index": index, "embedding": vector} for index, vector in vectors]}
    return 200, chat_completion(scripted_reply(TICKET, unquote(received.headers["X-QAGPT-Call"])))


def test_a_paraphrase_reaches_the_author_and_the_gate_and_the_library_is_embedded_once(pipeline):
    with json_server(answer) as server:
        pipeline.configure(
            llm_provider="openai",
            openai_base_url=server.url,
            openai_model_id="m",
            qagpt_embeddings="provider",
        )
        for _ in range(2):
            driven = pipeline.start(TICKET, team="paraphrases", context=TeamContext(library=[ENTRY]))
            assert driven.gate.name == Kind.SPEC

    [pattern] = pipeline.services.objects(driven.run_id).evaluation(Kind.SPEC, 1).get().approach.patterns
    assert (pattern.standard, pattern.decision) == (ENTRY, "adapt")
    bodies = [each.body for each in server.requests]
    assert all("SEC-1" in str(body) for body in bodies if "messages" in body)
    assert sum(body.get("input", []).count(ENTRY.text) for body in bodies) == 1
