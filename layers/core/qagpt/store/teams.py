"""What a team keeps between runs: keys, profile, context, library, feedback and locator memory."""

import secrets
from dataclasses import dataclass
from datetime import datetime

from boto3.dynamodb.conditions import Attr
from pydantic import Field

from qagpt.documents.kinds import Kind
from qagpt.hashing import hashed
from qagpt.knowledge.bundle import Standard
from qagpt.knowledge.context import TeamContext
from qagpt.knowledge.meanings import Vectors
from qagpt.knowledge.profile import Profile
from qagpt.rehearsal.memory import Locators, Memory
from qagpt.store.bucket import Bucket, Slot
from qagpt.store.contexts import Contexts, PushedContext
from qagpt.store.objects import FileSet
from qagpt.store.records import now
from qagpt.store.table import IS_NEW, Key, Record, Table
from qagpt.ticket import Origin

KEY_ID_LENGTH = 12
LIBRARY_SPECS = 200
LIBRARY_ENTRIES_PER_SPEC = 100
LIBRARY_ENTRY_CHARS = 600
RECENT_FEEDBACK = 8


class TeamKey(Record):
    key_id: str
    team: str
    name: str
    sha256: str
    revoked: bool = False
    created_at: datetime = Field(default_factory=now)


class ApprovedSpec(Record):
    req_id: str
    standards: list[Standard]


class Feedback(Record):
    kind: Kind
    text: str


class TrackedTicket(Record):
    """The newest text that a tracker has sent for a ticket, and the run that it started."""

    revision: int
    text_sha256: str
    updated_at: datetime | None
    run_id: str
    revises: str


@dataclass(frozen=True)
class Team:
    table: Table
    bucket: Bucket
    name: str

    def make_key(self, name: str) -> tuple[TeamKey, str]:
        """The key's record and its secret, which is never stored."""
        secret = f"qagpt_{self.name}.{secrets.token_urlsafe(32)}"
        digest = hashed(secret)
        key = TeamKey(key_id=digest[:KEY_ID_LENGTH], team=self.name, name=name, sha256=digest)
        self.table.put(self._key(f"KEY#{key.key_id}"), key)
        return key, secret

    def key_for(self, secret: str) -> TeamKey | None:
        digest = hashed(secret)
        key = self.live_key(digest[:KEY_ID_LENGTH])
        return key if key and secrets.compare_digest(key.sha256, digest) else None

    def live_key(self, key_id: str) -> TeamKey | None:
        key = self.table.get(self._key(f"KEY#{key_id}"), TeamKey)
        return key if key and not key.revoked else None

    def keys(self) -> list[TeamKey]:
        return self.table.under(self._key("KEY#"), TeamKey)

    def revoke_key(self, key_id: str) -> TeamKey | None:
        return self.table.update(self._key(f"KEY#{key_id[:KEY_ID_LENGTH]}"), TeamKey, revoked=True)

    @property
    def profile(self) -> Slot[Profile]:
        return Slot(self.bucket, f"teams/{self.name}/profile.json", Profile)

    @property
    def contexts(self) -> Contexts:
        return Contexts(self.bucket, self.name)

    def upload_key(self, content_sha256: str) -> str:
        return f"teams/{self.name}/uploads/{content_sha256}"

    def adopt_uploads(self, project: str, context_sha256: str, source_sha256: str) -> None:
        context = Slot(self.bucket, self.upload_key(context_sha256), TeamContext).get()
        source_key = source_sha256 and self.upload_key(source_sha256)
        self.contexts.pushed(project).put(PushedContext(context=context, source_key=source_key))

    def memory(self, req_id: str) -> Slot[FileSet]:
        return Slot(self.bucket, f"teams/{self.name}/memory/{hashed(req_id)}.json", FileSet)

    def vectors(self, model_id: str) -> Slot[Vectors]:
        return Slot(self.bucket, f"teams/{self.name}/vectors/{hashed(model_id)}.json", Vectors)

    def ways(self, base_url: str) -> Slot[Memory]:
        """What rehearsals have learned of the application at this address."""
        return Slot(self.bucket, f"teams/{self.name}/ways/{hashed(base_url.rstrip('/'))}.json", Memory)

    def locators(self, req_id: str) -> Slot[Locators]:
        return Slot(self.bucket, f"teams/{self.name}/ways/tickets/{hashed(req_id)}.json", Locators)

    def add_to_library(self, run_id: str, at: datetime, spec: ApprovedSpec) -> None:
        # Cut so that a spec of any size fits one item.
        entries = [
            entry.model_copy(update={"text": entry.text[:LIBRARY_ENTRY_CHARS]})
            for entry in spec.standards[:LIBRARY_ENTRIES_PER_SPEC]
        ]
        kept = spec.model_copy(update={"standards": entries})
        self.table.put(self._key(f"SPEC#{at.isoformat()}#{run_id}"), kept)

    def library(self, without_req_id: str) -> list[Standard]:
        """The requirements of recently approved specs, with only the newest spec of each ticket."""
        specs = self.table.under(self._key("SPEC#"), ApprovedSpec, newest=LIBRARY_SPECS)
        newest = {spec.req_id: spec for spec in reversed(specs) if spec.req_id != without_req_id}
        return [entry for spec in newest.values() for entry in spec.standards]

    def add_feedback(self, domain: str, at: datetime, feedback: Feedback) -> None:
        self.table.put(self._key(f"FEEDBACK#{hashed(domain)}#{at.isoformat()}"), feedback)

    def feedback(self, domain: str) -> list[Feedback]:
        return self.table.under(self._key(f"FEEDBACK#{hashed(domain)}#"), Feedback, newest=RECENT_FEEDBACK)

    def tracked(self, origin: Origin) -> TrackedTicket | None:
        return self.table.get(self._ticket_key(origin), TrackedTicket)

    def track(self, origin: Origin, ticket: TrackedTicket) -> bool:
        """False when another event has already claimed this revision."""
        return self.table.put(self._ticket_key(origin), ticket, IS_NEW | Attr("revision").lt(ticket.revision))

    def saw_unchanged(self, origin: Origin, ticket: TrackedTicket, at: datetime) -> None:
        """So that a late event with an older text is known to be older."""
        same = Attr("revision").eq(ticket.revision)
        self.table.update(self._ticket_key(origin), TrackedTicket, same, updated_at=at)

    def _ticket_key(self, origin: Origin) -> Key:
        return self._key(f"TICKET#{hashed(f'{origin.tracker}#{origin.project}#{origin.key}')}")

    def _key(self, sort_key: str) -> Key:
        return Key(f"TEAM#{self.name}", sort_key)


def team_named_in(secret: str) -> str:
    """The team that a key claims to be of."""
    return secret.removeprefix("qagpt_").partition(".")[0][:40]
