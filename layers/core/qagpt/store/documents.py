"""Every version of a run's documents: content in S3 under its hash, and the facts about it in DynamoDB."""

import json
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from qagpt.documents.kinds import Files, Kind
from qagpt.hashing import hashed
from qagpt.store.bucket import Bucket, Slot
from qagpt.store.objects import FileSet
from qagpt.store.records import Version
from qagpt.store.runs import run_key
from qagpt.store.table import IS_NEW, Key, Table

CONTENTS_KEPT = 32
FORMATS: dict[Kind, Literal["markdown", "gherkin", "python"]] = {
    Kind.SPEC: "markdown",
    Kind.STRATEGY: "markdown",
    Kind.TEST_CASES: "gherkin",
    Kind.CODE_PLAN: "markdown",
    Kind.CODE: "python",
}


def digest(files: Files) -> str:
    return hashed(json.dumps(files, sort_keys=True))


@dataclass(frozen=True)
class Documents:
    table: Table
    bucket: Bucket

    def put_content(self, run_id: str, files: Files) -> str:
        content_hash = digest(files)
        self._content(run_id, content_hash).put(FileSet(files=files))
        return content_hash

    def content(self, run_id: str, content_hash: str) -> Files:
        return dict(_unchanging(self._content(run_id, content_hash)))

    def add(self, run_id: str, kind: Kind, number: int, content_hash: str, **facts: object) -> None:
        """A version is written once: a repeat leaves the first as it is."""
        identity = {"kind": kind, "number": number, "format": FORMATS[kind], "sha256": content_hash}
        self.table.put(_version_key(run_id, kind, number), Version.model_validate(identity | facts), IS_NEW)

    def annotate(self, run_id: str, kind: Kind, number: int, **fields: object) -> None:
        self.table.update(_version_key(run_id, kind, number), Version, None, **fields)

    def versions(self, run_id: str) -> list[Version]:
        """In pipeline order, then oldest first."""
        found = self.table.under(run_key(run_id, "VERSION#"), Version)
        return sorted(found, key=lambda version: (len(version.kind.earlier), version.number))

    def _content(self, run_id: str, content_hash: str) -> Slot[FileSet]:
        return Slot(self.bucket, f"runs/{run_id}/documents/{content_hash}.json", FileSet)


@lru_cache(maxsize=CONTENTS_KEPT)
def _unchanging(slot: Slot[FileSet]) -> Files:
    """What is stored under its hash never changes, so a warm function needn't fetch it again."""
    return slot.get().files


def _version_key(run_id: str, kind: Kind, number: int) -> Key:
    return run_key(run_id, f"VERSION#{kind}#{number:06}")
