"""Sign-ins to the dashboard. Only the hash of a session's secret is stored."""

from dataclasses import dataclass
from datetime import datetime

from qagpt.hashing import hashed
from qagpt.sign_on.person import Person
from qagpt.store.records import now
from qagpt.store.table import Key, Record, Table


class Session(Record):
    team: str
    name: str
    # The team key that signed in. The instance's own key has no id, so its sessions hold a digest of it.
    key_id: str = ""
    admin_digest: str = ""
    # In place of a key, for single sign-on.
    person: Person | None = None
    expires_at: datetime


@dataclass(frozen=True)
class Sessions:
    table: Table

    def begin(self, secret: str, session: Session) -> None:
        self.table.put(_key(secret), session)

    def live(self, secret: str) -> Session | None:
        session = self.table.get(_key(secret), Session)
        return session if session and now() < session.expires_at else None

    def move(self, secret: str, team: str) -> None:
        self.table.update(_key(secret), Session, team=team)

    def end(self, secret: str) -> None:
        self.table.update(_key(secret), Session, expires_at=now())


def _key(secret: str) -> Key:
    return Key(f"SESSION#{hashed(secret)}", "SESSION")
