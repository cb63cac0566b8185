"""Replies for the model author that no model wrote: the rules author's documents, and full marks.

They stand in where a test is about the pipeline around the model, not about what a model would say.
"""

import json
from functools import cache

from qagpt.documents.kinds import RUBRICS, Kind
from tests.support.rules import brief_for, compiled

ANALYSIS = {
    "summary": "A check.",
    "domain": "status",
    "entities": [],
    "complexity": "low",
    "test_kind": "api",
    "confidence": 1,
}
PROPOSAL = dict.fromkeys(
    ["business_summary", "technical_summary", "simpler_alternative", "trade_offs"], "None."
)


@cache
def documents_of(ticket):
    return compiled(brief_for(ticket, title="Heartbeat"))


def scripted_reply(ticket, label):
    stage, _version, rest = label.split("/", 2)
    if stage == "clarify":
        return json.dumps(ANALYSIS)
    action, kind = stage.split("_", 1)
    if action == "judge":
        proposal = PROPOSAL | {"data_entities": [], "validation_criteria": []}
        return json.dumps({"points": RUBRICS[Kind(kind)], "proposal": proposal})
    files = documents_of(ticket)[Kind(kind)]
    return files.get(rest.rpartition("/")[0]) or next(iter(files.values()))
