"""What an edit of a ticket changed, and how people's edits to a document outlive it."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import count
from operator import itemgetter

from qagpt.authors.units import Unit, units_of
from qagpt.documents.kinds import Kind
from qagpt.documents.parsing import parse
from qagpt.errors import InputError

# A criterion's words, and its example or other details.
Wording = tuple[str, str]
SAME_CRITERION = 0.6
# Comparing every changed criterion with every other is quadratic, so each meets only its neighbours.
NEIGHBOURS = 20
_TOKEN = re.compile(r"""\w+|[^\s\w,()'"]""")


def match_criteria(old: Sequence[Wording], new: Sequence[Wording]) -> dict[int, int]:
    """The index in `old` of each criterion in `new` that was there before, however it moved or changed."""
    matched: dict[int, int] = {}
    # By both words and example, then by each alone.
    for key in (itemgetter(0, 1), itemgetter(0), itemgetter(1)):
        waiting = defaultdict(list)
        for index in sorted(set(range(len(old))) - set(matched.values()), reverse=True):
            waiting[key(old[index])].append(index)
        for index, wording in enumerate(new):
            if index not in matched and key(wording) and waiting[key(wording)]:
                matched[index] = waiting[key(wording)].pop()
    return matched | _match_alike(old, new, matched)


def carried_ids(
    ids: Sequence[str], old: Sequence[Wording], new: Sequence[Wording], first_free: int
) -> list[str]:
    """The requirement id of each new criterion. `ids` are those of the old ones."""
    matched, numbers = match_criteria(old, new), count(first_free)
    return [
        ids[matched[index]] if index in matched else f"FR-{next(numbers):03}" for index in range(len(new))
    ]


def carry_edits(kind: Kind, path: str, base: str, edited: str, new: str) -> str:
    """One file: `new`, with the changes that turned `base` into `edited`. Where they clash, `new` wins."""
    if edited == base or new == base:
        return new if edited == base else edited
    old, theirs, ours = (
        {unit.key: unit for unit in units_of(kind, path, text)} for text in (base, edited, new)
    )
    merged = _merge_units(old, theirs, ours, merge_lines=True)
    try:
        parse(kind, {path: merged})
    except InputError:
        return _merge_units(old, theirs, ours, merge_lines=False)
    return merged


def undone(path: str, base: str, edited: str, new: str, merged: str) -> list[str]:
    """The tests and definitions of a file of code where `merged` has lost what a person wrote or removed.

    Words are counted, so that a formatter's work is no edit.
    """
    old, theirs, ours, result = (
        defaultdict(Counter, {unit.key: Counter(_TOKEN.findall(unit.text)) for unit in units})
        for units in (units_of(Kind.CODE, path, text) for text in (base, edited, new, merged))
    )

    def is_lost(key: str) -> bool:
        written, removed = theirs[key] - old[key], old[key] - theirs[key]
        came_back = removed & (result[key] - theirs[key] - (ours[key] - old[key]))
        return bool(written - result[key] or came_back)

    return [key for key in list(theirs | old) if not key.startswith(("import ", "from ")) and is_lost(key)]


def _match_alike(old: Sequence[Wording], new: Sequence[Wording], matched: dict[int, int]) -> dict[int, int]:
    gone = sorted(set(range(len(old))) - set(matched.values()))
    fresh = [index for index in range(len(new)) if index not in matched]
    pairs = [
        (_likeness(old[before], new[after]), after, before)
        for place, after in enumerate(fresh)
        for before in gone[max(0, place - NEIGHBOURS) : place + NEIGHBOURS]
    ]
    found: dict[int, int] = {}
    for likeness, after, before in sorted(pairs, key=lambda pair: -pair[0]):
        if likeness >= SAME_CRITERION and after not in found and before not in found.values():
            found[after] = before
    return found


def _likeness(old: Wording, new: Wording) -> float:
    words = [[re.findall(r"\w+", text.lower()) for text in texts] for texts in zip(old, new, strict=True)]
    ratios = [SequenceMatcher(None, one, other).quick_ratio() for one, other in words if one and other]
    return sum(ratios) / len(ratios) if ratios else 0.0


def _merge_units(
    base: dict[str, Unit], edited: dict[str, Unit], new: dict[str, Unit], merge_lines: bool
) -> str:
    by_people = {key: unit for key, unit in edited.items() if key not in base or base[key].text != unit.text}
    their_words = set(re.findall(r"\w+", " ".join(unit.text for unit in by_people.values())))
    texts = {}
    for key, unit in (edited | new).items():
        if key not in new:
            is_kept = key not in base or bool(unit.defines & their_words and key not in by_people)
            texts[key] = unit.text if is_kept else ""
        elif key in base and base[key].text == unit.text:
            texts[key] = edited[key].text if key in edited else ""
        elif key in base and key in edited and merge_lines:
            texts[key] = _merge_text(base[key].text, edited[key].text, unit.text)
        else:
            texts[key] = unit.text
    is_reordered = [key for key in base if key in new] != [key for key in new if key in base]
    order = _interleaved(list(new), list(edited)) if is_reordered else _interleaved(list(edited), list(new))
    gaps = {key: unit.gap for key, unit in (edited | new).items()}
    return "".join(gaps[key] + texts[key] + "\n" for key in order if texts[key]).lstrip("\n")


def _interleaved(order: list[str], other: list[str]) -> list[str]:
    """`order`, with each key that only `other` has after the one that it follows there."""
    known, after = set(order), defaultdict(list)
    last = ""
    for key in other:
        if key in known:
            last = key
        else:
            after[last].append(key)
    return after[""] + [each for key in order for each in (key, *after[key])]


def _merge_text(base: str, edited: str, new: str) -> str:
    """By line, or by cell for a table's row."""
    separator = "\n" if "\n" in base + edited + new else "|"
    parts, *versions = (text.split(separator) for text in (base, edited, new))
    theirs, ours = (_changes(parts, version) for version in versions)
    kept = [change for change in theirs if not any(_clash(change[0], other[0]) for other in ours)]
    changes = sorted(ours + kept, key=lambda change: (change[0].start, change[0].stop), reverse=True)
    for span, replacement in changes:
        parts[span.start : span.stop] = replacement
    return separator.join(parts)


def _changes(old: list[str], new: list[str]) -> list[tuple[range, list[str]]]:
    opcodes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [
        (range(start, stop), new[first:last]) for tag, start, stop, first, last in opcodes if tag != "equal"
    ]


def _clash(one: range, other: range) -> bool:
    is_same_place = (one.start, one.stop) == (other.start, other.stop)
    return is_same_place or (one.start < other.stop and other.start < one.stop)
