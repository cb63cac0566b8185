"""Healed locators go to the code's gate, like any other change to it."""

from qagpt.acceptance.members import without_idle_finder
from qagpt.authors.base import Assessment
from qagpt.documents.checks.run import check
from qagpt.documents.kinds import Kind
from qagpt.stages import judge
from qagpt.stages.execute import HEALER
from qagpt.stages.neighbours import Neighbours
from qagpt.stages.tested import healed_files
from qagpt.stages.work import Work
from qagpt.state import RunState


def patch_locators(work: Work) -> RunState:
    """The healed files become a new version of the code, for the gate."""
    number, healed = work.state.next_version(Kind.CODE), healed_files(work)
    files = {path: healed.get(path, text) for path, text in work.approved[Kind.CODE].items()}
    files |= {path: without_idle_finder(files[path]) for path in healed.keys() & files.keys()}
    work.add_version(Kind.CODE, number, files, author=HEALER)
    note = Assessment(question="Do the healed locators find the elements that these tests mean?")
    evaluation = judge.evaluate(Kind.CODE, check(Kind.CODE, files, work.check_context(Kind.CODE)), note, "")
    state = work.state.but(mending="locators", shares_heal=bool(Neighbours.of(work, files).tickets))
    return judge.record(Kind.CODE, work, state.with_version(Kind.CODE, number), evaluation)
