"""How close a new requirement is to those in the library."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from qagpt.datamodel import DataModel
from qagpt.knowledge.bundle import Standard
from qagpt.knowledge.meanings import Meanings
from qagpt.knowledge.relevance import FILLER, WORD, best_first, scores, stem
from qagpt.markdown.syntax import pieces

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
AUXILIARY = re.compile(r"\b(?:\w+n['’]t|can|do|does|accept\w*|allow\w*|permit\w*|always)\b", re.I)
# Words and signs that change what is demanded, however long the sentence around them.
DECISIVE = re.compile(
    r"\b(?:should|may|only|unless|except|without|and|or|before|after|least|most|more|less|over|under|to|from"
    r"|all|any|non)\b|[<>≤≥]=?|!=|[%$€£]|(?<!\w)-(?=\d)|\"[^\"]*\"|`[^`]*`|(?<!\w)/[\w/{}-]+",
    re.IGNORECASE,
)
# Fillers that say who does what to whom, and when.
LINK = re.compile("in|on|at|by|for|with|as|to|from|of|and|or|if|when|can")
# Any other word, such as "stop", "out" or "rarely", may turn a sentence round when it is added.
HARMLESS = re.compile("also|always|automatically|each|every|still|successfully")
SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n\s*(?:\n|[-*+#|]+|\d+[.)])")
SENTENCE_WORDS, MOST_SENTENCES = 4, 60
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
    sequence: tuple[str, ...]
    terms: frozenset[str]
    quantities: tuple[str, ...]
    negations: int
    decisive: tuple[str, ...]


def match(text: str, library: list[Standard], meanings: Meanings | None = None) -> Match:
    """Embeddings can't tell a paraphrase from an opposite, so only the words can say "use as is"."""
    if meanings:
        meanings.consider([text])

    def rank(standard: Standard) -> tuple[float, float, bool]:
        by_words = similarity(text, standard.text)
        by_meaning = meanings.closeness(text, standard.text) if meanings else 0.0
        return max(by_words, min(by_meaning, HIGHEST_IF_MEANING_DIFFERS)), by_meaning, standard.standing

    standard = max(library, key=rank, default=None)
    score = rank(standard)[0] if standard else 0.0
    decision = next((decision for least, decision in THRESHOLDS if score >= least), "new")
    return Match(standard=None if decision == "new" else standard, score=score, decision=decision)


def paraphrased(ticket: str, library: list[Standard], meanings: Meanings) -> list[str]:
    """The ids of the entries that a sentence of the ticket matches, the closest first."""
    prose = "".join(text for text, fence in pieces(ticket) if not fence)
    sentences = [" ".join(each.split()) for each in SENTENCE_END.split(prose)]
    sentences = [each for each in sentences if len(each.split()) >= SENTENCE_WORDS][:MOST_SENTENCES]
    meanings.consider(sentences)
    matches = sorted((match(each, library, meanings) for each in sentences), key=lambda found: -found.score)
    return list(dict.fromkeys(found.standard.id for found in matches if found.standard))


def related(text: str, library: list[Standard], limit: int, first: Sequence[str] = ()) -> list[Standard]:
    """The entries that share most with a ticket or a spec, after those whose ids come first, for a prompt."""
    ranks = scores(text, [(standard.text, "") for standard in library])
    chosen = [standard for name in first for standard in library if standard.id == name]
    ranked = (library[index] for index in best_first(ranks) if ranks[index])
    return [*chosen, *(standard for standard in ranked if standard.id not in first)][:limit]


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


def opposed(first: str, second: str) -> bool:
    """Whether they speak of the same thing, and one denies it or gives it another quantity."""
    one, other = _wording(first), _wording(second)
    own, theirs = (_subject(text) for text in (first, second))
    is_denied = one.negations % 2 != other.negations % 2
    has_other_quantity = bool(one.quantities and other.quantities) and one.quantities != other.quantities
    # "5 are accepted" and "6 are refused" agree.
    return is_denied != has_other_quantity and len(own) > 1 and own == theirs


@lru_cache(maxsize=20_000)
def _subject(text: str) -> frozenset[str]:
    """Its terms, without those that affirm, deny or measure."""
    wording = _wording(NEGATION.sub(" ", AUXILIARY.sub(" ", text)))
    return wording.terms - set(wording.quantities)


def _demand_the_same(one: _Wording, other: _Wording) -> bool:
    """The same words in the same order, but for those that change nothing."""
    return replace(one, terms=other.terms) == other


@lru_cache(maxsize=20_000)
def _wording(text: str) -> _Wording:
    plain = re.sub(r"(?<=\d),(?=\d{3})", "", SUBJECT.sub("", text.strip()))
    spoken = [word.casefold() for word in WORD.findall(plain)]
    words = tuple(NUMBERS.get(word) or stem(word) for word in spoken if not FILLER.fullmatch(word))
    return _Wording(
        sequence=tuple(NUMBERS.get(word) or stem(word) for word in spoken if _matters(word)),
        terms=frozenset(words),
        quantities=tuple(word for word in words if word[0].isdigit() or UNIT.fullmatch(word)),
        negations=len(NEGATION.findall(plain)),
        decisive=tuple(found.casefold() for found in DECISIVE.findall(plain)),
    )


def _matters(word: str) -> bool:
    return bool(LINK.fullmatch(word)) or not (FILLER.fullmatch(word) or HARMLESS.fullmatch(word))
