"""The output folder, and what it remembers of its run."""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel, ValidationError

from qagpt.errors import InputError
from qagpt.files import write_files, write_whole
from qagpt.hashing import hashed
from qagpt_cli.terminal import say


class Bookmark(BaseModel):
    schema_version: int = 1
    run_id: str = ""
    provider: str = ""
    # The run of another folder that this one's data was copied from, to be revised.
    taken_from: str = ""
    # Whether the run is one of several, whose data the folder above holds.
    is_one_of_several: bool = False
    # Asked for again, so that the links already mailed still work.
    port: int = 0
    # The hash of each file as it was last written here.
    written: dict[str, str] = {}


@dataclass(frozen=True)
class OutputFolder:
    path: Path

    @property
    def data(self) -> Path:
        return self.path / ".qagpt"

    @property
    def store(self) -> Path:
        """The data folder of its run."""
        above = self.path.resolve().parent / self.data.name
        return above if self.bookmark.is_one_of_several and above.is_dir() else self.data

    @property
    def bookmark(self) -> Bookmark:
        file = self.data / "run.json"
        try:
            return Bookmark.model_validate_json(file.read_bytes()) if file.exists() else Bookmark()
        except ValidationError:
            raise InputError(
                "this file is damaged.", "Delete it, and a new run starts.", file=str(file)
            ) from None

    def remember(self, **fields: object) -> None:
        changed = self.bookmark.model_copy(update=fields)
        write_whole(self.data / "run.json", changed.model_dump_json(indent=2))

    def take_over(self, earlier: "OutputFolder") -> None:
        """Start from an earlier run's data, to revise it."""
        if not earlier.bookmark.run_id:
            raise InputError(
                "no run is here to revise.", "Name an earlier run's --out folder.", file=str(earlier.path)
            )
        if not self.bookmark.run_id:
            shutil.copytree(earlier.store, self.data, dirs_exist_ok=True)
            self._take_run_of(earlier, is_one_of_several=False)
        elif earlier.bookmark.run_id not in (self.bookmark.run_id, self.bookmark.taken_from):
            problem = f"this folder holds another run than that of {earlier.path}."
            raise InputError(problem, "Give --out an empty folder.", file=str(self.path))

    def take_over_all(self, earlier: "OutputFolder") -> None:
        """The same for a folder of several tickets."""
        if not any(earlier.path.glob("*/.qagpt/run.json")):
            remedy = "Name the --out folder of an earlier run of several tickets."
            raise InputError("no tickets are here to revise.", remedy, file=str(earlier.path))
        source = str(earlier.path.resolve())
        if not self.data.exists():
            shutil.copytree(earlier.data, self.data)
            self.remember(written={}, taken_from=source)
        elif source not in (str(self.path.resolve()), self.bookmark.taken_from):
            problem = f"this folder holds other runs than those of {earlier.path}."
            raise InputError(problem, "Give --out an empty folder.", file=str(self.path))

    def join_parent(self, earlier: "OutputFolder | None") -> None:
        if earlier and not self.bookmark.run_id:
            self._take_run_of(earlier, is_one_of_several=True)
        else:
            self.remember(is_one_of_several=True)

    def _take_run_of(self, earlier: "OutputFolder", is_one_of_several: bool) -> None:
        taken = earlier.bookmark.model_dump(include={"run_id", "provider"})
        self.remember(**taken, written={}, taken_from=taken["run_id"], is_one_of_several=is_one_of_several)

    def write(self, files: Mapping[str, str | bytes]) -> None:
        """Replace the last run's files. Those that a person changed are moved aside."""
        self._replace(self.bookmark.written, files, kept={})

    def add(self, name: str, text: str) -> None:
        """The same for one file, beside the others."""
        others = self.bookmark.written
        self._replace({name: others.pop(name, "")}, {name: text}, kept=others)

    def _replace(
        self, written: dict[str, str], files: Mapping[str, str | bytes], kept: dict[str, str]
    ) -> None:
        hashes = {name: hashed(text) for name, text in files.items()}
        aside = self.data / "replaced" / f"{datetime.now():%Y%m%d-%H%M%S-%f}"
        for name in sorted(hashes.keys() | written.keys()):
            file = self.path / name
            if not file.is_file():
                continue
            if hashed(file.read_bytes()) in (written.get(name), hashes.get(name)):
                file.unlink()
            else:
                (aside / name).parent.mkdir(parents=True, exist_ok=True)
                say(f"Your {name} is kept as {file.replace(aside / name)}")
        write_files(self.path, files)
        self.remember(written=kept | hashes)
