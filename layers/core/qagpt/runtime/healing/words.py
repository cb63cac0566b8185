"""Whether two names of a control say the same thing."""

from __future__ import annotations

import re
from enum import Enum
from functools import lru_cache

# Each group is one meaning. A name that gains, loses or swaps one of them names another control.
DECISIVE = (
    "login|log in|log on|logon|sign in|signin|sign on",
    "logout|log out|log off|sign out|signout|sign off",
    "register|sign up|signup|create account|create an account",
    "delete|remove|erase|trash",
    "add|create",
    "edit|change|modify",
    "save|update",
    "submit|send",
    "search|find",
    "next|continue|proceed",
    "back|previous|prev",
    "confirm|confirmation|again|repeat|retype|verify",
    "not|no|don't|never|without",
    "buy|purchase",
    "checkout|check out",
    "accept|agree",
    "reject|decline|deny",
    "close|dismiss",
    "enable|activate|turn on",
    "disable|deactivate|turn off",
    "show|view|expand",
    "hide|collapse",
    "copy|duplicate|clone",
    "old|current",
    "firstname|first name|given name|forename",
    "lastname|last name|family name|surname",
    "all|every|everything",
    "clear|reset",
)
DECISIVE_ALONE = (
    "new cancel discard approve publish unpublish subscribe unsubscribe lock unlock archive restore import "
    "export upload download preview pay refund move undo redo another first last start stop end min max yes "
    "from to in out on off up down billing shipping permanently forgot"
)
SYNONYMS = (
    "email|e mail|email address|e mail address",
    "username|user name|login name",
    "phone|telephone|phone number|telephone number",
    "postcode|postal code|zip|zip code",
    "cart|basket|bag",
    "settings|preferences",
    "quantity|qty",
    "timezone|time zone",
    "choose|select|pick",
)
# Words for whatever a form is there to do, and words for turning away from it.
NEUTRAL = "submit go ok apply done"
UNDOING = (
    "delete cancel discard back clear reject close logout not disable unsubscribe unpublish refund archive"
)
NEGATING_PREFIXES = ("un", "dis", "de")
FILLERS = "a an the your my our this please enter here now to of for in on and or required optional"

_MEANINGS = {phrase: group.split("|")[0] for group in (*DECISIVE, *SYNONYMS) for phrase in group.split("|")}
_DECISIVE = {group.split("|")[0] for group in DECISIVE} | set(DECISIVE_ALONE.split())
_NEUTRAL, _UNDOING, _FILLERS = (set(words.split()) for words in (NEUTRAL, UNDOING, FILLERS))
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
