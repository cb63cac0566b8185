"""Whether two names of a control say the same thing."""

from __future__ import annotations

import re
from enum import Enum
from functools import lru_cache

from ..support.wordlists import (
    DECISIVE,
    DECISIVE_ALONE,
    FILLERS,
    HARMLESS,
    NEUTRAL,
    QUALIFIERS,
    SENDS_A_FORM,
    SYNONYMS,
    UNDOING,
)

NEGATING_PREFIXES = ("un", "dis", "de")
_MEANINGS = {phrase: group.split("|")[0] for group in (*DECISIVE, *SYNONYMS) for phrase in group.split("|")}
# "New" has become "add" by the time that names are compared.
_QUALIFIERS = {_MEANINGS.get(word, word) for word in f"{QUALIFIERS} {UNDOING} add".split()}
_DECISIVE = {group.split("|")[0] for group in DECISIVE} | set(DECISIVE_ALONE.split()) | _QUALIFIERS
_NEUTRAL, _UNDOING = set(NEUTRAL.split()), set(UNDOING.split())
# Both names are whole here, so what they join or lead up to is compared in any case.
_FILLERS = {*FILLERS.split(), "enter", "in", "on", "and", "or", "required", "optional"}
# With the signs that tell "C++" from "C#", and "-1" from "1".
_WORD = r"(?:(?<!\w)[-+](?=\d))?[^\W_]+(?:'[^\W_]+)?[+#]*"
_PHRASE_OR_WORD = re.compile(
    r"\b(?:{})\b|{}".format("|".join(sorted(_MEANINGS, key=len, reverse=True)), _WORD)
)
_COUNT = re.compile(r"\(\s*\d+\s*\)")


class Relation(Enum):
    SAME = "the same words"
    EQUIVALENT = "the same meaning in other words"
    EXTENDED = "one has further words, none of them decisive"
    UNRELATED = "nothing in common, and nothing opposed"
    UNNAMED = "one of them has no words"
    OPPOSED = "another meaning"


@lru_cache(maxsize=4096)
def plain(text: str) -> str:
    """Without case, punctuation, icons or a count. A name that is only a symbol keeps it."""
    text = _COUNT.sub(" ", text.casefold().replace("’", "'"))
    return " ".join(re.findall(_WORD, text)) or text.strip()


@lru_cache(maxsize=4096)
def meanings(text: str) -> frozenset[str]:
    words = [_MEANINGS.get(word) or _singular(word) for word in _PHRASE_OR_WORD.findall(plain(text))]
    found = set(words) - _FILLERS or set(words)
    # At the end it is no filler: "Date to", "Zoom in", "Plan A".
    if words[1:] and words[-1] in ("a", "in", "on", "to"):
        found.add(words[-1])
    # "New user" and "Add a new user" both add one, but "New password" is a field.
    if "new" in found and "password" not in found:
        found = found - {"new"} | {"add"}
    return frozenset(found)


def relation(old: str, new: str) -> Relation:
    if not old or not new:
        return Relation.UNNAMED
    if plain(old) == plain(new):
        return Relation.SAME
    before, after = meanings(old), meanings(new)
    if not before or not after:
        return Relation.UNRELATED if before or after else Relation.OPPOSED
    if before == after:
        return Relation.EQUIVALENT
    if _negates(before - after, after - before) or _negates(after - before, before - after):
        return Relation.OPPOSED
    if (before <= _NEUTRAL or after <= _NEUTRAL) and not before & after and not (before | after) & _UNDOING:
        return Relation.UNRELATED
    if any(word in _DECISIVE or word[-1].isdigit() for word in before ^ after):
        return Relation.OPPOSED
    if before < after or after < before:
        return Relation.EXTENDED
    # "Add to cart" and "Add to wishlist".
    return Relation.OPPOSED if before & after else Relation.UNRELATED


def is_generic(text: str) -> bool:
    """Such as "Edit", which says nothing about what is edited."""
    return meanings(text) <= _DECISIVE


def is_neutral(text: str) -> bool:
    """Such as "OK", or a symbol, which may stand for whatever a form is there to do."""
    return meanings(text) <= _NEUTRAL


def are_alternatives(old: str, new: str) -> bool:
    """Such as "Billing address" and "Shipping address"."""
    before, after = meanings(old), meanings(new)
    return bool((before - after) & _DECISIVE and (after - before) & _DECISIVE)


def contradict(old: str, new: str) -> bool:
    """Such as "Start date" and "End date", or "Email" and "Old email", which no rewording explains."""
    before, after = meanings(old), meanings(new)
    return (
        are_alternatives(old, new)
        or _negates(before - after, after - before)
        or _negates(after - before, before - after)
        or any(word in _QUALIFIERS or word[-1].isdigit() for word in before ^ after)
    )


def adds_nothing(name: str, known: str) -> bool:
    """Whether each of its words is harmless, or one of the known ones."""
    return meanings(name) <= meanings(f"{known} {HARMLESS}")


def only_sends(old: str, new: str, subject: str) -> bool:
    """Whether the new name is as plain as "Save", and the old one was no retreat such as "Delete"."""
    verbs, before, after = meanings(SENDS_A_FORM), meanings(old), meanings(new)
    gained, lost = (words - verbs - meanings(HARMLESS) for words in (after - before, before - after))
    return bool(after & verbs) and gained <= meanings(subject) - _DECISIVE and not lost & _QUALIFIERS


def overlap(old: str, new: str) -> float:
    before, after = meanings(old), meanings(new)
    return len(before & after) / len(before | after) if before or after else 1.0


def without_numbers(text: str) -> str:
    """Ids, dates and totals differ from run to run."""
    return re.sub(r"[^\W_]*\d[^\W_]*", "0", text)


def _negates(words: frozenset[str], others: frozenset[str]) -> bool:
    stems = {word.removeprefix(prefix) for word in words for prefix in NEGATING_PREFIXES} - words
    return any(_MEANINGS.get(stem, stem) in others for stem in stems)


def _singular(word: str) -> str:
    return word[:-1] if len(word) > 3 and word.endswith("s") and not word.endswith("ss") else word
