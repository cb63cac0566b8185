import json
from functools import partial
from pathlib import Path

import pytest

from qagpt.errors import ThrottledError
from qagpt.knowledge.bundle import Standard
from qagpt.knowledge.matching import match, paraphrased, related
from qagpt.knowledge.meanings import BATCH, YARDSTICK_TEXTS, Meanings
from tests.support.embeddings import by_topic

EXPIRY = Standard(id="SEC-1", text="Sessions MUST expire after 30 minutes.", source="a.md")
VAT = Standard(id="INV-1", text="Invoices MUST show the VAT number.", source="a.md")
LIBRARY = [VAT, EXPIRY]
IDLE = "An idle user is signed out in half an hour."
TRIPLES = json.loads((Path(__file__).parents[3] / "benchmarks/paraphrases.json").read_text(encoding="utf-8"))


def learnt(library=LIBRARY, embed=by_topic):
    meanings = Meanings(embed)
    meanings.learn(standard.text for standard in library)
    return meanings


@pytest.mark.parametrize("floor", [0, 1])
def test_a_paraphrase_is_found_and_a_stranger_is_not_whatever_the_models_scale(floor):
    meanings = learnt(embed=partial(by_topic, floor=floor))

    found = match(IDLE, LIBRARY, meanings)

    assert (found.standard, found.decision) == (EXPIRY, "adapt")
    assert match("The page MUST offer a dark theme.", LIBRARY, meanings).decision == "new"
    assert match(EXPIRY.text, LIBRARY, meanings).decision == "use_as_is"
    assert match(IDLE, LIBRARY).decision == "new"


def test_no_opposite_is_used_as_it_is_even_if_its_vector_is_the_same():
    for triple in TRIPLES:
        library = [Standard(id="R-1", text=triple["original"], source="")]
        meanings = learnt(library)
        meanings.closeness = lambda *_: 1.0

        assert match(triple["opposite"], library, meanings).decision == "adapt", triple["opposite"]


def test_a_tickets_paraphrase_brings_its_entry_to_the_prompt_first():
    ticket = f"# Show the number\n\n- {IDLE}\n- Short.\n\n```\nThe bill is in code here.\n```\n"

    first = paraphrased(ticket, LIBRARY, learnt())

    assert first == ["SEC-1"]
    assert related(ticket, LIBRARY, 5, first) == [EXPIRY, VAT]


def test_only_what_is_not_stored_is_embedded_even_after_a_rate_limit():
    texts, sent = [f"Rule {number}" for number in range(BATCH)], []

    def once(batch):
        if sent:
            raise ThrottledError("Slow down.")
        sent.extend(batch)
        return by_topic(batch)

    first = Meanings(once)
    with pytest.raises(ThrottledError):
        first.learn(texts)
    Meanings(lambda batch: sent.extend(batch) or by_topic(batch), first.vectors).learn(texts)

    assert sent == YARDSTICK_TEXTS + texts
