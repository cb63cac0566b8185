"""A night's changes in words: one item for each cause, however many tests it touched."""

from collections import defaultdict
from collections.abc import Iterable

from qagpt.mail import one_line
from qagpt.store.history import Change, ChangeKind

# In the order of telling: each kind's heading, and its word in the subject.
KINDS: dict[ChangeKind, tuple[str, str]] = {
    "down": ("The application was down", "the application was down"),
    "up": ("The application answers again", "the application is back"),
    "failing": ("Newly failing", "{} newly failing"),
    "blocked": ("Could not run", "{} could not run"),
    "unblocked": ("Running again", "{} running again"),
    "flaky": ("Newly flaky", "{} newly flaky"),
    "unproven": ("No longer proven", "{} no longer proven"),
    "not_run": ("No longer run", "{} no longer run"),
    "healed": ("Newly healed", "{} newly healed"),
    "recovered": ("Recovered", "{} recovered"),
    "slower": ("Markedly slower", "{} slower"),
    "operation": ("Changed in the OpenAPI document", "the API changed"),
}
ONE_LINE = ("down", "up", "unblocked")
ITEMS_PER_KIND = 15
NAMES_PER_ITEM = 8
LINE_CHARS = 400

# A change, with its ticket's key.
Found = tuple[str, Change]


def headline(found: list[Found]) -> str:
    counts = {kind: len(_names(changes)) for kind, changes in _by_kind(found).items()}
    return ", ".join(KINDS[kind][1].format(count) for kind, count in counts.items())


def digest_lines(found: list[Found]) -> list[str]:
    lines = []
    for kind, changes in _by_kind(found).items():
        heading = KINDS[kind][0]
        if kind in ONE_LINE:
            lines.append(f"{heading}: {_extent(changes)}.")
            continue
        groups = defaultdict(list)
        for each in changes:
            groups[each[1].group].append(each)
        items = sorted(groups.values(), key=len, reverse=True)
        lines += [f"{heading}:", *(f"- {_item(item)}" for item in items[:ITEMS_PER_KIND])]
        if untold := [each for item in items[ITEMS_PER_KIND:] for each in item]:
            lines.append(f"- And {len(items) - ITEMS_PER_KIND} more, in {_extent(untold)}.")
    return lines


def _by_kind(found: list[Found]) -> dict[ChangeKind, list[Found]]:
    kinds = {kind: [each for each in found if each[1].kind == kind] for kind in KINDS}
    return {kind: changes for kind, changes in kinds.items() if changes}


def _item(changes: list[Found]) -> str:
    names = _names(changes)
    more = f" and {len(names) - NAMES_PER_ITEM} more" * (len(names) > NAMES_PER_ITEM)
    who, detail = one_line(", ".join(names[:NAMES_PER_ITEM]), LINE_CHARS) + more, changes[0][1].detail
    return f"{who}: {one_line(detail, LINE_CHARS)}" if detail else who


def _names(changes: Iterable[Found]) -> list[str]:
    return sorted({f"{key} {change.test}".strip() for key, change in changes})


def _extent(changes: list[Found]) -> str:
    tests, tickets = len(_names(changes)), len({key for key, _ in changes})
    return f"{tests} test{'s' * (tests != 1)} of {tickets} ticket{'s' * (tickets != 1)}"
