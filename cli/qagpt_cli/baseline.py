"""The tests that a team knows not to be green, and that therefore don't change the exit code."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, get_args

from pydantic import BaseModel, ValidationError

from qagpt.errors import InputError
from qagpt.files import read_text, write_files
from qagpt.limits import MB
from qagpt.results import CaseResult
from qagpt.runtime.messages import is_within

# From the mildest. An entry also covers what is milder than itself.
Flaw = Literal["unproven", "skipped", "failing"]
FLAWS: tuple[Flaw, ...] = get_args(Flaw)
FLAW_OF_VERDICT: dict[str, Flaw] = {
    "not_automated": "skipped",
    "flaky": "failing",
    "fail": "failing",
    "error": "failing",
}
BASELINE_BYTES = 20 * MB


class BaselineFile(BaseModel):
    schema_version: Literal[1] = 1
    tests: dict[str, Flaw]


@dataclass(frozen=True)
class Comparison:
    """A run's tests that are not green, set against the baseline."""

    new: list[CaseResult]
    known: list[CaseResult] = field(default_factory=list)
    # Sentences for the reader.
    notes: list[str] = field(default_factory=list)
    # To have no test is a fault, unless the other shards have them all.
    may_be_empty: bool = False

    def about(self, tests: list[CaseResult]) -> "Comparison":
        chosen = set(map(id, tests))
        new, known = ([test for test in some if id(test) in chosen] for some in (self.new, self.known))
        return Comparison(new, known)


EMPTY_SHARD = Comparison([], notes=["This shard is empty: the others have all the tests."], may_be_empty=True)


@dataclass(frozen=True)
class Baseline:
    path: Path | None = None
    entries: dict[str, Flaw] = field(default_factory=dict)
    update: bool = False

    @classmethod
    def read(cls, path: Path | None, update: bool) -> "Baseline":
        if path is None and update:
            raise InputError("--update-baseline needs a file to write.", "Name it with --baseline FILE.")
        if path is None or (update and not path.exists()):
            return cls(path, {}, update)
        if not path.exists():
            raise InputError("there is no such baseline.", "Write it with --update-baseline.", file=str(path))
        try:
            text = read_text(path, BASELINE_BYTES, "baseline")
            return cls(path, BaselineFile.model_validate_json(text).tests if text.strip() else {}, update)
        except ValidationError as error:
            first = error.errors()[0]
            problem = f"this is not a baseline ({': '.join([*map(str, first['loc'][-1:]), first['msg']])})."
            remedy = "Correct it, or delete it and run with --update-baseline."
            raise InputError(problem, remedy, file=str(path)) from None

    def compare(self, tests: list[CaseResult], owner: str = "", whole: Sequence[str] = ()) -> Comparison:
        """Writes the file first, if that was asked for.

        `owner` is the key of the ticket or suite. `whole` has the keys or folders whose tests all ran.
        """
        flawed = [test for test in tests if not test.is_green]
        if self.path is None:
            return Comparison(flawed)
        if self.update and all(test.verdict == "error" for test in tests):
            return Comparison(flawed, notes=["No test ran to its end, so the baseline was not updated."])
        named = {_name(test, owner): test for test in tests}
        entries = self._updated(named, whole) if self.update else self.entries
        if self.update:
            text = BaselineFile(tests=entries).model_dump_json(indent=2) + "\n"
            write_files(self.path.resolve().parent, {self.path.resolve().name: text})
        known = [test for test in flawed if _covers(entries, _name(test, owner), test)]
        new = [test for test in flawed if not _covers(entries, _name(test, owner), test)]
        notes = [f"Baseline{' updated' * self.update}: {len(known)} known, {len(new)} new."]
        if mended := sum(_is_mended(entries[name], test) for name, test in named.items() if name in entries):
            notes.append(f"Green by now: {mended} of its tests. --update-baseline takes them out.")
        return Comparison(new, known, notes)

    def _updated(self, named: dict[str, CaseResult], whole: Sequence[str]) -> dict[str, Flaw]:
        """An entry stays unless this run shows that its test is mended or gone."""
        functions = {name.partition("[")[0] for name, test in named.items() if _flaw(test)}

        def stays(name: str, flaw: Flaw) -> bool:
            if name in named:
                return not _is_mended(flaw, named[name])
            return name in functions or not any(is_within(name, scope) for scope in whole)

        kept = {name: flaw for name, flaw in self.entries.items() if stays(name, flaw)}
        for_all_rows = {name: flaw for name, flaw in kept.items() if name not in named}
        found = {
            name: flaw
            for name, test in named.items()
            if (flaw := _flaw(test)) and not _covers(for_all_rows, name, test)
        }
        return dict(sorted((kept | found).items()))


def _name(test: CaseResult, owner: str) -> str:
    """A generated test's node id changes with its title, and its case id doesn't."""
    key = test.ticket or owner
    return f"{key}::{test.name}" if key else test.node_id


def _flaw(test: CaseResult) -> Flaw | None:
    """None also for a test that was not run, which nothing excuses."""
    return FLAW_OF_VERDICT.get(test.verdict) or ("unproven" if test.lacks_proof else None)


def _covers(entries: dict[str, Flaw], name: str, test: CaseResult) -> bool:
    listed, flaw = entries.get(name) or entries.get(name.partition("[")[0]), _flaw(test)
    return bool(listed and flaw and FLAWS.index(flaw) <= FLAWS.index(listed))


def _is_mended(listed: Flaw, test: CaseResult) -> bool:
    return test.is_green and (listed != "unproven" or test.proof == "proven")
