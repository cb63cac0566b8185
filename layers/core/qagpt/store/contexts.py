"""What a project's authors know: what was pushed, and the files that people uploaded over it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from pydantic import Field

from qagpt.hashing import hashed
from qagpt.knowledge.context import TeamContext
from qagpt.store.bucket import Bucket, Slot
from qagpt.store.records import now
from qagpt.store.table import Record

ContextFile = Literal["tech_context", "codebase_map"]
# The fields of a TeamContext that each file gives. The first holds its text.
FIELDS: dict[ContextFile, tuple[str, ...]] = {
    "tech_context": ("tech_context",),
    "codebase_map": ("written_map", "written_codebase"),
}


class PushedContext(Record):
    context: TeamContext = Field(default_factory=TeamContext)
    source_key: str = ""
    # Read from the folder that `qagpt serve` started in, which reads it anew at each start.
    from_folder: bool = False


class UploadedFile(Record):
    # Has just this file's fields, and none once the upload is removed.
    context: TeamContext = Field(default_factory=TeamContext)
    # The pushed text that it was uploaded over. Another text, pushed since, is the newer word.
    replaces: str = ""
    by: str = ""
    at: datetime = Field(default_factory=now)


@dataclass(frozen=True)
class FileInForce:
    name: ContextFile
    pushed: TeamContext
    upload: UploadedFile | None
    # Whose upload it is. The team's defaults have no key.
    project: str

    @property
    def is_overtaken(self) -> bool:
        return self.upload is not None and text_of(self.pushed, self.name) not in ("", self.upload.replaces)

    @property
    def context(self) -> TeamContext:
        return self.upload.context if self.upload and not self.is_overtaken else self.pushed


@dataclass(frozen=True)
class Contexts:
    bucket: Bucket
    team: str

    def pushed(self, project: str) -> Slot[PushedContext]:
        return Slot(self.bucket, f"{self._place(project)}.json", PushedContext)

    def uploaded(self, project: str, name: ContextFile) -> Slot[UploadedFile]:
        return Slot(self.bucket, f"{self._place(project)}/{name}.json", UploadedFile)

    def pushed_for(self, project: str) -> PushedContext:
        return self.pushed(project).find() or self.pushed("").find() or PushedContext()

    def upload(self, project: str, name: ContextFile, read: TeamContext, by: str) -> None:
        replaces = text_of(self.pushed_for(project).context, name)
        self.uploaded(project, name).put(UploadedFile(context=_part(read, name), replaces=replaces, by=by))

    def files(self, project: str, pushed: TeamContext) -> list[FileInForce]:
        return [self._file(project, name, pushed) for name in FIELDS]

    def with_uploads(self, project: str, pushed: TeamContext) -> TeamContext:
        files = self.files(project, pushed)
        return pushed.model_copy(
            update={field: getattr(file.context, field) for file in files for field in FIELDS[file.name]}
        )

    def take_from_folder(self, project: str, read: TeamContext) -> None:
        """A file that came another way is kept as an upload, since the folder can't give it back."""
        stored = self.pushed(project).find() or PushedContext()
        for name in () if stored.from_folder else FIELDS:
            differs = text_of(stored.context, name) not in ("", text_of(read, name))
            if differs and not self.uploaded(project, name).find():
                self.uploaded(project, name).put(UploadedFile(context=_part(stored.context, name)))
        self.pushed(project).put(PushedContext(context=read, from_folder=True))

    def _file(self, project: str, name: ContextFile, pushed: TeamContext) -> FileInForce:
        for owner in dict.fromkeys((project, "")):
            upload = self.uploaded(owner, name).find()
            if upload and text_of(upload.context, name):
                # The defaults' upload competes with the defaults' pushed file, whatever a project has.
                over = pushed if owner == project else self.pushed_for("").context
                file = FileInForce(name, over, upload, owner)
                if owner == project or not file.is_overtaken:
                    return file
        return FileInForce(name, pushed, None, project)

    def _place(self, project: str) -> str:
        return f"teams/{self.team}/contexts/{hashed(project.casefold())}"


def text_of(context: TeamContext, name: ContextFile) -> str:
    return str(getattr(context, FIELDS[name][0]))


def _part(context: TeamContext, name: ContextFile) -> TeamContext:
    return TeamContext(**{field: getattr(context, field) for field in FIELDS[name]})
