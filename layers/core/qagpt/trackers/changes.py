"""Which files a delivery writes, in a request or in a checkout. Nothing that a person wrote is lost."""

from collections.abc import Callable
from dataclasses import dataclass, field

from qagpt.acceptance.members import merged
from qagpt.acceptance.memory import LOCATORS_FILE
from qagpt.acceptance.places import DOCUMENTS, is_shared, root_of
from qagpt.acceptance.records import (
    DELIVERABLE,
    is_as_delivered,
    plain,
    read_record,
    record_path,
    record_text,
)
from qagpt.acceptance.seals import reconciled, seal_of
from qagpt.documents.kinds import Files
from qagpt.errors import ConflictError, InputError
from qagpt.hashing import hashed
from qagpt.trackers.repository import Change

Read = Callable[[str], str | None]


@dataclass(frozen=True)
class Parcel:
    """One ticket's files, under the name of its record."""

    name: str
    files: Files
    # What the repository held when they were written. They have taken in any edit that was there.
    seen: Files = field(default_factory=dict)
    # Whether its documents go with it. A run of the first release hands over its code alone.
    is_remembered: bool = False


def changes_for(parcel: Parcel, read: Read) -> list[Change]:
    """What brings a commit, seen through `read`, up to date. Raises if someone's work would be lost."""
    path_of_record, files, root = record_path(parcel.name), parcel.files, root_of(parcel.files)
    record = read(path_of_record)
    delivered = read_record(record and plain(record), path_of_record)
    paths = sorted({*files, *delivered})
    if refused := next((path for path in paths if not DELIVERABLE.fullmatch(path)), None):
        remedy = "Use a relative one that isn't hidden."
        raise InputError("this path can't be delivered.", remedy, file=refused)
    earlier_root = root_of(delivered)
    changes = {}
    for path in paths:
        if path not in files and is_shared(path, earlier_root):
            continue
        if change := (_joining if parcel.is_remembered else _alone)(path, parcel, delivered.get(path), read):
            changes[path] = change
    # Every green run sees the page a little differently, which alone is no reason for a commit.
    if all(_is_locators(each.path) and each.before and each.after for each in changes.values()):
        changes = {}
    ours = files if parcel.is_remembered else files.keys() & {*delivered, *changes}
    digests = {path: hashed(files[path]) for path in ours}
    if parcel.is_remembered:
        # A record changes with its ticket, and not with what others have done to a shared file.
        untouched = (path for path in ours if path not in changes and (not changes or is_shared(path, root)))
        digests |= {path: delivered[path] for path in untouched if path in delivered}
    if digests != delivered:
        changes[path_of_record] = Change(path_of_record, record, record_text(digests))
    return list(changes.values())


def _is_locators(path: str) -> bool:
    return path.endswith(f"/{DOCUMENTS}/{LOCATORS_FILE}")


def _joining(path: str, parcel: Parcel, delivered: str | None, read: Read) -> Change | None:
    wanted, seen, before = parcel.files.get(path), parcel.seen.get(path), read(path)
    if before is None:
        return Change(path, None, wanted) if wanted is not None else None
    present = plain(before)
    has_no_news = wanted is not None and (wanted == seen or hashed(wanted) == delivered)
    if (wanted is not None and plain(wanted) == present) or (has_no_news and present != seen):
        return None
    after: str | None
    if is_shared(path, root_of(parcel.files)):
        assert wanted is not None
        after = _shared(path, wanted, seen, before, delivered)
    elif is_as_delivered(before, delivered) or _is_locators(path) or (wanted and present == seen):
        after = wanted
    else:
        raise _conflict(path, wanted, delivered)
    if after and "\r\n" in before and after != present:
        after = plain(after).replace("\n", "\r\n")
    return None if after == present else Change(path, before, after)


def _shared(path: str, wanted: str, seen: str | None, before: str, delivered: str | None) -> str:
    present = plain(before)
    if present == seen:
        return wanted
    if not seal_of(wanted):
        return merged(path, present if is_as_delivered(before, delivered) else seen or "", wanted, present)
    if not (seal_of(present) or seen or delivered) and path.endswith("/conftest.py"):
        raise _conflict(path, wanted, None)
    return reconciled(path, present, wanted)


def _alone(path: str, parcel: Parcel, delivered: str | None, read: Read) -> Change | None:
    wanted = parcel.files.get(path)
    if wanted is not None and hashed(wanted) == delivered:
        return None
    present = read(path)
    if present == wanted:
        return None
    if present is None or is_as_delivered(present, delivered):
        return Change(path, present, wanted)
    if wanted is None:
        return None
    raise _conflict(path, wanted, delivered)


def dropped_with_an_edit(path: str) -> ConflictError:
    return ConflictError(
        f"{path} was edited by hand, and the ticket's tests no longer have this file. "
        "Move what you want to keep into a file of your own, delete this one, and run the ticket again."
    )


def _conflict(path: str, wanted: str | None, delivered: str | None) -> ConflictError:
    if wanted is None:
        return dropped_with_an_edit(path)
    return ConflictError(
        f"{path} was edited after QA-GPT delivered it. Make the same edit at the code gate, or undo it. "
        "A new run from a checkout that has the edit takes it in."
        if delivered
        else f"The repository already has a different {path}. Plan these tests in a folder of their own."
    )
