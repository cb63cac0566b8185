"""How close a new requirement is to those in the library."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from qagpt.datamodel import DataModel
from qagpt.knowledge.bundle import Standard
from qagpt.knowledge.relevance import FILLER, WORD, best_first, scores, stem

Decision = Literal["use_as_is", "adapt", "combine", "new"]

USE_AS_IS, ADAPT, COMBINE = 0.9, 0.7, 0.5
THRESHOLDS: tuple[tuple[float, Decision], ...] = (
    (USE_AS_IS, "use_as_is"),
    (ADAPT, "adapt"),
    (COMBINE, "combine"),
)
HIGHEST_IF_MEANING_DIFFERS = 0.89

SUBJECT = re.compile(r"\Athe (?:system|service|application|app|api|server|platform)\b", re.IGNORECASE)
NEGATION = re.compile(
    r"\b(?:not|never|no|none|cannot|reject\w*|refus\w+|den(?:y|ie[sd])|forbid\w*|prohibit\w*)\b|n['’]t\b",
    re.I,
)
# Words and signs that change what is demanded, however long the sentence around them.
DECISIVE = re.compile(
    r"\b(?:should|may|only|unless|except|without|and|or|before|after|least|most|more|less|over|under|to|from"
    r"|all|any|non)\b|[<>≤≥]=?|!=|[%$€£]|(?<!\w)-(?=\d)|\"[^\"]*\"|`[^`]*`|(?<!\w)/[\w/{}-]+",
    re.IGNORECASE,
)
SPELLED = "zero one two three four five six seven eight nine ten eleven twelve"
NUMBERS = {word: str(value) for value, word in enumerate(SPELLED.split())}
UNIT = re.compile(r"ms|millisecond|second|minut|hour|day|week|month|year|[kmg]b")


class Match(DataModel):
    # The closest entry; None when the decision is "new".
    standard: Standard | None
    score: float
    decision: Decision


@dataclass(frozen=True)
class _Wording:
    words: tuple[str, ...]
    terms: frozenset[str]
    quantities: tuple[str, ...]
    negations: int
    decisive: tuple[str, ...]


def match(text: str, library: list[Standard]) -> Match:
    scored = ((similarity(text, standard.text), standard) for standard in library)
    score, standard = max(scored, key=lambda pair: (pair[0], pair[1].standing), default=(0.0, None))
    decision = next((decision for least, decision in THRESHOLDS if score >= least), "new")
    return Match(standard=None if decision == "new" else standard, score=score, decision=decision)


def related(text: str, library: list[Standard], limit: int) -> list[Standard]:
    """The entries that share most with a ticket or a spec, for a prompt."""
    ranks = scores(text, [(standard.text, "") for standard in library])
    return [library[index] for index in best_first(ranks)[:limit] if ranks[index]]


def similarity(first: str, second: str) -> float:
    """The Dice coefficient of their words, kept under "use as is" unless they demand the same."""
    one, other = _wording(first), _wording(second)
    shared = len(one.terms & other.terms)
    score = round(2 * shared / (len(one.terms) + len(other.terms)), 2) if shared else 0.0
    if score >= USE_AS_IS and not _demand_the_same(one, other):
        return HIGHEST_IF_MEANING_DIFFERS
    return score


def share_mentioned(standard: str, text: str) -> float:
    """How much of a standard's wording a text uses."""
    wanted = _wording(standard).terms
    return len(wanted & _wording(text).terms) / len(wanted) if wanted else 0.0


def contradicts(requirement: str, standard: str) -> bool:
    own, standing = _wording(requirement), _wording(standard)
    return own.negations % 2 != standing.negations % 2 or not set(standing.quantities) <= set(own.quantities)


def _demand_the_same(one: _Wording, other: _Wording) -> bool:
    """One may add a word to the other, but not replace one, reorder them or alter a decisive one."""
    shorter, longer = sorted((one.words, other.words), key=len)
    remaining = iter(longer)
    return all(word in remaining for word in shorter) and (
        (one.quantities, one.negations, one.decisive) == (other.quantities, other.negations, other.decisive)
    )


@lru_cache(maxsize=20_000)
def _wording(text: str) -> _Wording:
    plain = re.sub(r"(?<=\d),(?=\d{3})", "", SUBJECT.sub("", text.strip()))
    spoken = [word.casefold() for word in WORD.findall(plain)]
    words = tuple(NUMBERS.get(word) or stem(word) for word in spoken if not FILLER.fullmatch(word))
    return _Wording(
        words=words,
        terms=frozenset(words),
        quantities=tuple(word for word in words if word[0].isdigit() or UNIT.fullmatch(word)),
        negations=len(NEGATION.findall(plain)),
        decisive=tuple(found.casefold() for found in DECISIVE.findall(plain)),
    )
