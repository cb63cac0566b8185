"""How often a requirement is wrongly called partly checked, and how often a real gap is found.

    python -m benchmarks.coverage

The tickets are those in examples/ and benchmarks/. Their tests are compiled from examples, recorded from a
model, or kept beside them. Each is measured as it stands at three gates.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from textwrap import indent

from qagpt.authors.model.replies import file_text
from qagpt.documents.coverage import coverage_of
from qagpt.documents.kinds import SPEC_FILE, Files, Kind
from qagpt.documents.parsing import Documents
from qagpt.results import RequirementCoverage
from tests.support.rules import brief_for, compiled

ROOT = Path(__file__).parents[1]
GATES = (Kind.SPEC, Kind.TEST_CASES, Kind.CODE)
# Model-labelled: requirements whose words do give something that their tests leave out.
# This one says that a form is locked for 30 minutes, and nothing looks at how long.
TRUE_GAPS = {("benchmarks/documents/ui", "FR-003")}
# Each is added to every requirement that is checked.
SEEDS = (
    "The limit is 8642.",
    'The reason given is "Out of season".',
    "The response must not contain `tax_number`.",
    "An entry should be written to the audit log.",
)


@dataclass(frozen=True)
class Sample:
    name: str
    documents: dict[Kind, Files]
    examples_only: bool = False
    ticket: str = ""

    def at(self, gate: Kind) -> list[RequirementCoverage]:
        written = {kind: self.documents.get(kind, {}) for kind in [*gate.earlier, gate]}
        return coverage_of(Documents(written), self.examples_only, self.ticket)

    def seeded(self, sentence: str) -> "Sample":
        lines = self.documents[Kind.SPEC][SPEC_FILE].split("\n")
        spec = Documents(self.documents).spec
        for line in sorted(
            {each.acceptance_line for each in spec.requirements if each.criteria}, reverse=True
        ):
            lines.insert(line - 1, f"\n{sentence}\n")
        return replace(self, documents=self.documents | {Kind.SPEC: {SPEC_FILE: "\n".join(lines)}})


@dataclass
class Tally:
    sound: int = 0
    false_alarms: list[str] = field(default_factory=list)
    seeded: int = 0
    found: int = 0


def samples() -> Iterator[Sample]:
    os.environ.setdefault("QAGPT_VAR_PASSWORD", "unused")
    for path in sorted([*ROOT.glob("examples/*.md"), *ROOT.glob("benchmarks/documents/*/ticket.md")]):
        if "```" in (text := path.read_text(encoding="utf-8")):
            yield Sample(path.relative_to(ROOT).as_posix(), compiled(brief_for(text)), examples_only=True)
    yield from _answered()
    for folder in sorted(ROOT.glob("benchmarks/documents/*/")):
        yield Sample(f"benchmarks/documents/{folder.name}", _kept(folder), ticket=_ticket_of(folder))
    for folder in sorted(ROOT.glob("tests/recordings/*/")):
        yield Sample(
            f"tests/recordings/{folder.name}",
            {kind: _recorded(folder, kind) for kind in Kind},
            ticket=_ticket_of(folder),
        )


def _answered() -> Iterator[Sample]:
    """The prose tickets, each criterion with an example under it."""
    for part in (ROOT / "benchmarks/coverage_examples.md").read_text(encoding="utf-8").split("\n## ")[1:]:
        name = f"benchmarks/tickets/{part.split()[0]}.md"
        opening, *criteria = (ROOT / name).read_text(encoding="utf-8").split("\n- ")
        pairs = zip(criteria, re.findall(r"(?s)```\w+.*?```", part), strict=True)
        ticket = opening + "".join(f"\n- {words}\n\n{indent(example, '  ')}\n" for words, example in pairs)
        yield Sample(name, compiled(brief_for(ticket)), examples_only=True)


def _ticket_of(folder: Path) -> str:
    places = (folder / "ticket.md", ROOT / "examples" / f"{folder.name}.md")
    return next(path for path in places if path.exists()).read_text(encoding="utf-8")


def _kept(folder: Path) -> dict[Kind, Files]:
    patterns = ("spec.md", "strategy.md", "features/*.feature", "plan.md", "tests/**/*.py")
    return {
        kind: {
            path.relative_to(folder).as_posix(): path.read_text(encoding="utf-8")
            for path in folder.glob(each)
        }
        for kind, each in zip(Kind, patterns, strict=True)
    }


def _recorded(folder: Path, kind: Kind) -> Files:
    first = folder / f"write_{kind}" / "v1"
    replies = {path.parent.relative_to(first).as_posix(): path for path in sorted(first.rglob("*.txt"))}
    return {name: file_text(path.read_text(encoding="utf-8"), name) for name, path in replies.items()}


def measure(every: list[Sample], gate: Kind, seeds: tuple[str, ...] = SEEDS) -> Tally:
    tally = Tally()
    for sample in every:
        sound = [
            each
            for each in sample.at(gate)
            if each.coverage != "none" and (sample.name, each.id) not in TRUE_GAPS
        ]
        tally.sound += len(sound)
        tally.false_alarms += [
            f"{sample.name} {each.id}: {' '.join(each.gaps)}" for each in sound if each.gaps
        ]
        checked = {each.id for each in sound if not each.gaps}
        seeded = [each for seed in seeds for each in sample.seeded(seed).at(gate) if each.id in checked]
        tally.seeded += len(seeded)
        tally.found += sum(each.coverage == "partial" for each in seeded)
    return tally


def main() -> None:
    every = list(samples())
    for gate in GATES:
        tally = measure(every, gate)
        print(f"{gate.label}: {len(tally.false_alarms)} false alarms in {tally.sound} requirements")
        print(f"  {tally.found} of {tally.seeded} seeded gaps found")
        print("".join(f"  {alarm}\n" for alarm in tally.false_alarms), end="")


if __name__ == "__main__":
    main()
