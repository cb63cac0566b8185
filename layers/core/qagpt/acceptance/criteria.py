"""A ticket's criteria in short, so that later tickets can be held against them."""

import re

from qagpt.datamodel import DataModel
from qagpt.hashing import hashed

DIGEST_CHARS = 12
_RESPONSE = re.compile(r"^HTTP/[\d.]+ (\d{3}).*?(?=^###|\Z)", re.MULTILINE | re.DOTALL)
_ACTOR = re.compile(r"\((?:as \w+|signed[ -]out)\)", re.IGNORECASE)


class Demand(DataModel):
    id: str
    text: str
    # Digests of its example, and of who sends which requests in it. Empty where it has none.
    example: str = ""
    requests: str = ""
    statuses: str = ""


def demands_of(spec_text: str) -> list[Demand]:
    from qagpt.documents.spec import parse_spec

    spec, demands = parse_spec(spec_text), []
    setup = spec.sections["Setup"].text
    for each in spec.functional:
        code = [block.text for block in each.blocks if block.is_example]
        rows = [block.text for block in each.blocks if block.kind == "row"]
        given = [setup, *_ACTOR.findall(each.wording.lower()), *rows]
        statuses = ", ".join(status for text in code for status in _RESPONSE.findall(text))
        example = _short([*given, *code]) if code else ""
        requests = _short([*given, *(_RESPONSE.sub("", text) for text in code)]) if statuses else ""
        demands.append(
            Demand(id=each.id, text=each.wording, example=example, requests=requests, statuses=statuses)
        )
    return demands


def _short(texts: list[str]) -> str:
    return hashed(" ".join(" ".join(texts).split()))[:DIGEST_CHARS]
