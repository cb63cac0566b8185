"""Ranking text for a ticket, and fitting it into a prompt."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

# Fewer than tokenisers average on code or prose, so that an estimate errs on the safe side.
BYTES_PER_TOKEN = 3
TITLE_WEIGHT = 4
WORD = re.compile(r"\d+(?:\.\d+)?|[A-Z]+(?![^\W\dA-Z_])|[A-Z]?[^\W\dA-Z_]+")
FILLER = re.compile(
    "an?|the|and|or|of|to|in|on|at|by|for|from|with|as|is|are|be|been|was|were|it|its|this|that|these|their"
    "|they|has|have|do|does|when|then|given|if|which|will|can|must|shall|should|may|s|t|self|def|py"
)
ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|(?<!s)s|e)$")


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    if not word.isalpha():
        return word
    word = ENDING.sub("", re.sub(r"(?<=\w\w)ie[sd]$", "y", word.casefold()))
    return re.sub(r"(.)\1$", r"\1", word)


def terms(text: str) -> set[str]:
    """The stems of the words that carry meaning, with identifiers split into theirs."""
    return {stem(word) for word in set(WORD.findall(text)) if not FILLER.fullmatch(word.casefold())}


def scores(query: str, documents: Sequence[tuple[str, str]]) -> list[float]:
    """How well each (title, body) fits the query. Rare words count most, and a title's above a body's."""
    wanted = terms(query)
    found = [(terms(title), terms(body)) for title, body in documents]
    frequency = Counter(term for title, body in found for term in (title | body) & wanted)
    weight = {term: math.log(1 + len(found) / count) for term, count in frequency.items()}

    def fit(own: set[str]) -> float:
        return math.fsum(weight[term] for term in own & wanted) / math.sqrt(len(own) + 1)

    return [TITLE_WEIGHT * fit(title) + fit(body) for title, body in found]


def names_in(ticket: str) -> set[str]:
    """Words written as code: in backticks, called, dotted, in snake_case or in CamelCase."""
    as_code = re.findall(r"`[^`\n]+`|\b\w+(?:\.\w+)+|\b\w+\(|\b\w+[_A-Z]\w*", ticket)
    return set(re.findall(r"\w+", " ".join(as_code)))


def best_first(ranks: Sequence[float]) -> list[int]:
    return sorted(range(len(ranks)), key=lambda index: -ranks[index])


def tokens(text: str) -> int:
    return len(text.encode(errors="replace")) // BYTES_PER_TOKEN + 1


def fitting(texts: Iterable[str], budget: int) -> list[str]:
    """As many of the texts as the budget holds, in order, passing over any that is too large."""
    kept = []
    for text in texts:
        if (cost := tokens(text) + 1) <= budget:
            kept.append(text)
            budget -= cost
    return kept
