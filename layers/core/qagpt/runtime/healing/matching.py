"""Which element is the remembered one, if any. Pure functions over fingerprints."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from .fingerprint import RELATED_KINDS, Fingerprint, Traits
from .likeness import (
    AGREEING,
    has_other_purpose,
    sends_same_form,
    setting,
    shares_identifier,
    similarity,
    wording,
)
from .words import (
    Relation,
    adds_nothing,
    are_alternatives,
    contradict,
    is_generic,
    is_neutral,
    only_sends,
    overlap,
    plain,
    relation,
    without_numbers,
)

# How far the best candidate must lead the next, and how much nearer it must be to the element than to an old
# neighbour. The lead must be wider over a neighbour that can't be found anywhere else on the page.
MARGIN = 0.03
WIDE_MARGIN = 0.1
# How alike the rest must be when the words agree only in part, and when there are none.
SETTING_FOR_SOME_WORDS = 0.5
SETTING_FOR_NO_WORDS = 0.75
EDITING = re.compile(r"/(edit|change|update)(?=/|$)")
WAS_A_NEIGHBOUR = "that one was there beside it"


@dataclass(frozen=True)
class Refusal:
    kind: Literal["gone", "ambiguous", "hidden", "other_page"]
    reason: str
    rounds: int = 0


@dataclass(frozen=True)
class Match:
    index: int
    confidence: float


def choose(remembered: Fingerprint, candidates: Sequence[Traits]) -> Match | Refusal:
    element = remembered.element
    scores = [
        (similarity(element, candidate), index)
        for index, candidate in enumerate(candidates)
        if not _objection(remembered, candidate) and not _is_someone_else(remembered, candidate, candidates)
    ]
    ranked = sorted(scores, reverse=True)
    if not ranked:
        return Refusal("gone", f"{element} is gone, and nothing else on the page is surely the same element.")
    score, best = ranked[0]
    # Where an element has become two, their order on the page doesn't say which it is.
    was_alone = not any(_are_copies(element, one) for one in remembered.neighbours)
    for other_score, other in ranked[1:]:
        if score - other_score < MARGIN or (was_alone and _are_copies(candidates[best], candidates[other])):
            rivals = f"{candidates[best]} and {candidates[other]}"
            return Refusal("ambiguous", f"{rivals} are equally like {element} of the last green run.")
    return Match(best, round(0.5 + score / 2, 2))


def difference(remembered: Fingerprint, current: Fingerprint) -> str:
    """Why a locator that still resolves has found another element; empty if it has not."""
    old, new = remembered.element, current.element
    if new.kind not in RELATED_KINDS[old.kind]:
        why = "it is another kind of control"
    elif _is_unchanged_but_for_data(remembered, current):
        why = ""
    else:
        why = _objection(remembered, new) or _doubt(remembered, current)
    return why and f"It finds {new}, not {old} of the last green run: {why}."


def is_same_page(remembered: Fingerprint, route: str, heading: str, candidates: Sequence[Traits]) -> bool:
    was, now = (without_numbers(one).rstrip("/") for one in (remembered.route, route))
    if was == now:
        return True
    # A form has moved from /sites/2 to /sites/2/edit, or the other way.
    old = remembered.element
    if EDITING.sub("", was) == EDITING.sub("", now) and any(
        sends_same_form(old, new) or (old.kind != "press" and shares_identifier(old, new))
        for new in candidates
    ):
        return True
    # Some sites have one heading for all their pages, so the controls must be much the same as well.
    before = {plain(name) for name in remembered.other_names}
    kept = len(before & {plain(candidate.name) for candidate in candidates})
    if remembered.heading and heading:
        return relation(remembered.heading, heading) in AGREEING and kept >= 0.5 * len(before)
    return kept > 0.7 * len(before)


def _objection(remembered: Fingerprint, new: Traits) -> str:
    old = remembered.element
    words = wording(old, new)
    is_reworded = _is_reworded(remembered, new)
    if words is Relation.OPPOSED and not is_reworded:
        return "its words mean something else"
    if words is Relation.EXTENDED and not is_reworded and _does_more_or_less(remembered, new):
        return "its further words may change what it does"
    if not is_reworded and not _is_vouched_for(old, new, words):
        return "its words differ, and nothing else says that it is the same"
    if plain(new.name) != plain(old.name) and plain(new.name) in map(plain, remembered.other_names):
        return WAS_A_NEIGHBOUR
    if not _is_same_row(old, new, remembered.neighbours):
        return "it belongs to another row"
    if not _is_same_group(old, new, remembered.neighbours):
        return "it belongs to another field"
    if are_alternatives(old.section, new.section):
        return "it belongs to another section"
    if not is_reworded and any(lead < MARGIN for lead, _ in _leads(remembered, new)):
        return WAS_A_NEIGHBOUR
    return ""


def _is_reworded(remembered: Fingerprint, new: Traits) -> bool:
    """It has kept its place and its job: a field its `name`, and a button that of sending its form."""
    old = remembered.element
    subject = f"{remembered.heading} {old.section}"
    if wording(old, new) in AGREEING:
        return False
    if _has_kept_its_form(remembered, new):
        return only_sends(old.label, new.label, subject)
    if old.path != new.path and setting(old, new) < SETTING_FOR_SOME_WORDS:
        return False
    if old.kind in ("text", "password", "choice", "file"):
        names = [one.identifiers.get("name") for one in (old, new, *remembered.neighbours)]
        is_kept = names[0] is not None and names[0] == names[1] and names[0] not in names[2:]
        return is_kept and not contradict(old.label, new.label)
    had_rivals = any(one.type == "submit" and one.section == old.section for one in remembered.neighbours)
    was_only_submit = (
        old.type == "submit" and not had_rivals if old.is_only_submit is None else old.is_only_submit
    )
    is_same_form = not _changed_section(old, new) or overlap(old.nearby, new.nearby) >= SETTING_FOR_SOME_WORDS
    return bool(was_only_submit and new.is_only_submit and is_same_form) and only_sends(
        old.label, new.label, subject
    )


def _has_kept_its_form(remembered: Fingerprint, new: Traits) -> bool:
    """Wherever it now stands, as in a bar at the foot of the page. Forms that are alike don't count."""
    had_twin = any(sends_same_form(one, new) for one in remembered.neighbours)
    return sends_same_form(remembered.element, new) and not had_twin


def _does_more_or_less(remembered: Fingerprint, new: Traits) -> bool:
    """ "Send invoice" is not "Send invoice for approval". Words that stood around it before add nothing."""
    old = remembered.element
    if old.kind != "press" or ("href" in old.identifiers and not has_other_purpose(old, new)):
        return False
    shorter, longer = sorted((old.label, new.label), key=len)
    around = [
        remembered.heading,
        old.section,
        old.group,
        old.hint,
        old.nearby,
        *old.cells,
        *old.identifiers.values(),
    ]
    is_extension = relation(shorter, longer) is Relation.EXTENDED
    return is_extension and not adds_nothing(longer, " ".join([shorter, *around]))


def _doubt(remembered: Fingerprint, current: Fingerprint) -> str:
    """Reasons to look at the whole page before trusting a locator."""
    old, new = remembered.element, current.element
    rivals = [one for one in current.neighbours if not _objection(remembered, one)]
    if any(similarity(old, rival) > similarity(old, new) + MARGIN for rival in rivals):
        return "another element is more like it"
    has_moved = _changed_section(old, new) and setting(old, new) < SETTING_FOR_SOME_WORDS
    return "it is in another part of the page" if has_moved and not shares_identifier(old, new) else ""


def _is_vouched_for(old: Traits, new: Traits, words: Relation) -> bool:
    """Looks and position rank candidates, but they can't outweigh words that differ."""
    if (
        old.kind == "press"
        and words is Relation.UNRELATED
        and not any(map(is_neutral, (old.label, new.label)))
    ):
        # A toggle keeps its id from "Grant" to "Revoke". Only where a link leads says what it does.
        return "href" in old.identifiers and old.identifiers["href"] == new.identifiers.get("href")
    if words in AGREEING or shares_identifier(old, new):
        return True
    if has_other_purpose(old, new) or (old.role != new.role and old.tag != new.tag):
        return False
    if words is Relation.EXTENDED:
        return setting(old, new) >= SETTING_FOR_SOME_WORDS
    is_found_by_row = old.is_record and new.is_record and old.kind != "press"
    return words is Relation.UNNAMED and (is_found_by_row or setting(old, new) >= SETTING_FOR_NO_WORDS)


def _leads(remembered: Fingerprint, new: Traits) -> list[tuple[float, Traits]]:
    """For each old neighbour that the candidate could be, how much more it is like the element."""
    likeness, everyone = similarity(remembered.element, new), [remembered.element, *remembered.neighbours]
    return [
        (likeness - similarity(neighbour, new), neighbour)
        for neighbour in remembered.neighbours
        if wording(neighbour, new) is not Relation.OPPOSED
        and _is_same_row(neighbour, new, everyone)
        and _is_same_group(neighbour, new, everyone)
    ]


def _is_someone_else(remembered: Fingerprint, new: Traits, candidates: Sequence[Traits]) -> bool:
    """What only the whole page can tell: a neighbour is unaccounted for, or the old place is empty."""
    old = remembered.element
    if shares_identifier(old, new) and not any(shares_identifier(one, new) for one in remembered.neighbours):
        return False
    if _has_kept_its_form(remembered, new):
        return False
    others = [candidate for candidate in candidates if candidate is not new]
    for lead, neighbour in _leads(remembered, new):
        if lead < WIDE_MARGIN and all(
            similarity(neighbour, one) < similarity(neighbour, new) for one in others
        ):
            return True
    return _has_left_its_place(remembered, new, others)


def _has_left_its_place(remembered: Fingerprint, new: Traits, others: Sequence[Traits]) -> bool:
    """The candidate is in another part of the page, though the element's companions are still in theirs."""
    old = remembered.element
    changed_section = _changed_section(old, new)
    # Links and buttons do move between a page's header, body and footer.
    may_move = old.kind == "press" and wording(old, new) is Relation.SAME
    changed_area = old.area and new.area and old.area != new.area and not may_move
    companions = [one for one in remembered.neighbours if (one.section, one.area) == (old.section, old.area)]
    stayed = [(was, one) for was in companions for one in others if one.name == was.name]
    return any(
        (changed_section and one.section == was.section) or (changed_area and one.area == was.area)
        for was, one in stayed
    )


def _changed_section(old: Traits, new: Traits) -> bool:
    return bool(old.section) and relation(old.section, new.section) not in (*AGREEING, Relation.EXTENDED)


def _is_unchanged_but_for_data(remembered: Fingerprint, current: Fingerprint) -> bool:
    """In the same place, with at most other numbers in its text, and not an old neighbour."""
    old, new = remembered.element, current.element
    if old.path != new.path or [*map(without_numbers, _texts(old))] != [*map(without_numbers, _texts(new))]:
        return False
    twins = [one for one in remembered.neighbours if _texts(one) == _texts(new)]
    if _texts(old) != _texts(new):
        is_still_there = _texts(old) in map(_texts, current.neighbours)
        return (
            not twins
            and not is_still_there
            and (new.name == old.name or new.name not in remembered.other_names)
        )
    # Among twins that nothing but their order tells apart, none may have gone.
    twins_now = [one for one in current.neighbours if _texts(one) == _texts(new)]
    return len(twins_now) >= len(twins) and all(similarity(one, new) <= similarity(old, new) for one in twins)


def _texts(traits: Traits) -> list[str]:
    return [traits.label, traits.section, *traits.cells]


def _are_copies(one: Traits, other: Traits) -> bool:
    """Nothing but the place, and what stands around it, tells them apart."""
    return replace(other, nearby=one.nearby, path=one.path, centre=one.centre) == one


def _is_same_group(old: Traits, new: Traits, others: Sequence[Traits]) -> bool:
    """A part with no name, or with a name that others share, is known by the label of its group."""
    is_common = any(one is not old and plain(one.name) == plain(old.name) for one in others)
    is_part = is_common or not old.name or not new.name
    return not is_part or relation(old.group, new.group) in (*AGREEING, Relation.UNNAMED)


def _is_same_row(old: Traits, new: Traits, others: Sequence[Traits]) -> bool:
    """By the first text of the row that tells it from the rows of its namesakes."""
    if not old.is_record:
        return True
    namesakes = [one for one in others if plain(one.name) == plain(old.name) and one.cells != old.cells]
    if not namesakes and not new.is_record and not is_generic(old.name):
        return True
    common = {cell for one in namesakes for cell in one.cells}
    telling = [cell for cell in old.cells if cell not in common and not is_generic(cell)] or old.cells
    key = next((cell for cell in telling if "{{" in cell), telling[0])
    return plain(key) in map(plain, [new.name, new.caption, *new.cells])
