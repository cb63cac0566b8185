"""The library's embeddings, which a team keeps so that each entry is embedded once."""

from qagpt.knowledge.bundle import Standard
from qagpt.knowledge.meanings import Meanings
from qagpt.providers.embeddings import Embedder
from qagpt.stages.work import Work


def meanings_of(library: list[Standard], work: Work) -> Meanings | None:
    """None where embeddings are off, or there is nothing to match."""
    if not library or work.services.settings.qagpt_embeddings == "off":
        return None
    embedder = Embedder(work.services.settings_with_secrets())
    slot = work.team.vectors(embedder.model_id)
    meanings = Meanings(embedder, slot.find())
    known = len(meanings.vectors.by_text)
    try:
        meanings.learn(standard.text for standard in library)
    finally:
        # After a rate limit, the next attempt goes on from here.
        if len(meanings.vectors.by_text) > known:
            slot.put(meanings.vectors)
    return meanings
