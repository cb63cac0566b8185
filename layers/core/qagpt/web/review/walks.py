"""The rehearsal as the plan's gate shows it."""

from dataclasses import dataclass

from qagpt.documents.kinds import Kind
from qagpt.notation.variables import UNIQUE
from qagpt.rehearsal.walks import Album, Walk
from qagpt.stages.work import Work

# The page opens on a phone.
PICTURES_BYTES = 2_000_000


@dataclass(frozen=True)
class ShownWalk:
    walk: Walk
    # Each with the step that it follows.
    pictures: list[tuple[str, str]]
    is_open: bool

    @property
    def is_reached(self) -> bool:
        return self.walk.outcome in ("reached", "contradicted")

    @property
    def left_behind(self) -> list[str]:
        return [leftover.values[UNIQUE] for leftover in self.walk.leftovers]


def walks_at(work: Work) -> list[ShownWalk]:
    """Those that need a look come first."""
    walks = sorted(work.rehearsal.walks, key=lambda walk: walk.outcome in ("reached", "skipped"))
    if not walks:
        return []
    album = work.objects.rehearsal_pictures(work.state.approved[Kind.TEST_CASES]).find() or Album()
    shown, room = [], PICTURES_BYTES
    for walk in walks:
        steps = walk.play.steps if walk.play else []
        taken = [each for each in album.pictures.get(walk.case, []) if each.step < len(steps)]
        room -= sum(len(each.jpeg_base64) for each in taken)
        pictures = [(steps[each.step].line, each.jpeg_base64) for each in taken if room > 0]
        shown.append(ShownWalk(walk, pictures, is_open=walk is walks[0]))
    return shown
