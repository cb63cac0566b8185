"""How alike two elements are, trait by trait."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from difflib import SequenceMatcher

from .fingerprint import Traits
from .words import Relation, overlap, relation

AGREEING = (Relation.SAME, Relation.EQUIVALENT)
WORD_SCORES = {Relation.SAME: 1.0, Relation.EQUIVALENT: 0.9, Relation.EXTENDED: 0.6}
WORDS_SHARE = 0.35
# Ids that a framework numbers or hashes say nothing about which element carries them.
GENERATED = re.compile(r"\d|:")


def wording(old: Traits, new: Traits) -> Relation:
    """How their words relate. An accessible name may have been added to the visible ones, or taken away."""
    names = relation(old.label, new.label)
    if names in AGREEING:
        return names
    pairs = [(old.label, new.caption), (old.caption, new.label), (old.hint, new.label)]
    if any(relation(*pair) in AGREEING for pair in pairs):
        return Relation.EQUIVALENT
    if (not new.name and relation(old.name, new.group) in AGREEING) or (
        not old.name and relation(old.group, new.name) in AGREEING
    ):
        return Relation.EXTENDED
    had_only_a_hint = old.name == old.hint
    is_hinted = relation(old.hint or old.label, new.hint) in AGREEING
    is_hinted &= had_only_a_hint or names is not Relation.OPPOSED
    return Relation.EXTENDED if is_hinted else names


def similarity(old: Traits, new: Traits) -> float:
    """From 0 to 1."""
    has_words = old.label or new.label
    words = WORD_SCORES.get(wording(old, new), 0.0) if has_words else 1.0
    return WORDS_SHARE * words + (1 - WORDS_SHARE) * setting(old, new)


def setting(old: Traits, new: Traits) -> float:
    """The likeness of everything but their words: a weighted mean over the traits that they have."""
    identifiers = old.identifiers.keys() & new.identifiers.keys()
    traits = [
        (3.0, identifiers, _shared(old.identifiers.items(), new.identifiers.items())),
        (2.0, old.cells or new.cells, overlap(" ".join(old.cells), " ".join(new.cells))),
        (2.0, old.section or new.section, overlap(old.section, new.section)),
        (2.0, old.group and new.group, overlap(old.group, new.group)),
        (2.0, True, overlap(old.nearby, new.nearby)),
        (1.0, old.hint and new.hint, overlap(old.hint, new.hint)),
        (1.0, old.classes or new.classes, _shared(old.classes, new.classes)),
        (1.0, True, _shared([old.tag, old.role, old.type], [new.tag, new.role, new.type])),
        (0.5, True, old.area == new.area),
        (1.0, True, SequenceMatcher(None, old.path.split("/"), new.path.split("/")).ratio()),
        (1.0, old.visible and new.visible, math.exp(-math.dist(old.centre, new.centre) / 300)),
        (1.5, True, old.visible == new.visible),
    ]
    present = [(weight, score) for weight, is_present, score in traits if is_present]
    return sum(weight * score for weight, score in present) / sum(weight for weight, _ in present)


def shares_identifier(old: Traits, new: Traits) -> bool:
    if old.identifiers.get("option") != new.identifiers.get("option"):
        return False
    return any(
        new.identifiers.get(key) == value and not (key == "id" and GENERATED.search(value))
        for key, value in old.identifiers.items()
        if key != "option"
    )


def sends_same_form(old: Traits, new: Traits) -> bool:
    """Each is the only submit button of a form, and most of the fields are the same."""
    before, after = set(old.sends), set(new.sends)
    is_kept = len(before & after) > max(len(before), len(after)) / 2
    return bool(old.is_only_submit and new.is_only_submit and is_kept)


def has_other_purpose(old: Traits, new: Traits) -> bool:
    """It is submitted under another name, or it leads elsewhere."""
    keys = {"name", "href"} & old.identifiers.keys() & new.identifiers.keys()
    return any(old.identifiers[key] != new.identifiers[key] for key in keys)


def _shared(old: Iterable[object], new: Iterable[object]) -> float:
    before, after = set(old), set(new)
    return len(before & after) / max(len(before | after), 1)
