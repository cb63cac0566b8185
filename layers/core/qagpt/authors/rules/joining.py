"""What the rules author takes from a repository's suite, and how it extends what is shared there."""

from functools import lru_cache
from pathlib import PurePosixPath

from qagpt.acceptance.members import members_of, merged
from qagpt.acceptance.memory import Home
from qagpt.acceptance.places import PAGES, is_shared
from qagpt.acceptance.seals import reconciled, sealed
from qagpt.codegen.cases import InSuite
from qagpt.codegen.tidy import sort_imports
from qagpt.documents.plan import parse_plan
from qagpt.knowledge.bundle import Knowledge


def suite_for(plan: str, knowledge: Knowledge) -> InSuite | None:
    """None where there is no suite, or where an approved plan keeps its tests apart from it."""
    home = knowledge.home
    if home is None or (plan and not _is_within(plan, home.root)):
        return None
    pages = tuple(each for each in home.shared.items() if _is_page(each[0], home))
    return InSuite(home.root, home.folder, _members(pages), tuple(home.team_pages))


def as_shared(path: str, text: str, home: Home) -> str:
    """A formatted file as it stands once the suite has taken it in."""
    present = home.shared.get(path)
    if not is_shared(path, home.root):
        return text
    if not _is_page(path, home):
        return reconciled(path, present, sealed(path, text))
    extended = merged(path, "", text, present, is_same_by_name=True) if present else text
    return extended if extended in (text, present) else sort_imports({path: extended})[path]


def _is_page(path: str, home: Home) -> bool:
    return str(PurePosixPath(path).parent) == f"{home.root}/{PAGES}"


@lru_cache(maxsize=4)
def _is_within(plan: str, root: str) -> bool:
    return any(path.startswith(f"{root}/") for path in parse_plan(plan).new_files)


@lru_cache(maxsize=4)
def _members(pages: tuple[tuple[str, str], ...]) -> tuple[tuple[str, str, str], ...]:
    return tuple(
        (PurePosixPath(path).stem, name, member.docstring)
        for path, text in pages
        for (owner, name), member in members_of(path, text).items()
        if owner
    )
