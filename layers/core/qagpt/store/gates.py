"""Gates and the links that lead to them."""

import secrets
from dataclasses import dataclass

from boto3.dynamodb.conditions import Attr

from qagpt.hashing import hashed
from qagpt.store.records import Gate, Link
from qagpt.store.runs import run_key
from qagpt.store.table import IS_NEW, Key, Record, Table

IS_OPEN = Attr("outcome").attribute_type("NULL")


class Unsent(Record):
    """What a reviewer has typed at a gate, and not yet decided with."""

    feedback: str = ""
    rewrite: str = ""
    answers: dict[str, str] = {}


@dataclass(frozen=True)
class Gates:
    table: Table

    def enter(self, gate: Gate) -> Gate:
        """Open the gate, or give the one that is there its new token. Returns it as it now stands."""
        key = _gate_key(gate.run_id, gate.number)
        if self.table.put(key, gate, IS_NEW):
            return gate
        return self.table.update(key, Gate, task_token=gate.task_token, state=gate.state) or gate

    def find(self, run_id: str, number: int) -> Gate | None:
        return self.table.get(_gate_key(run_id, number), Gate)

    def of_run(self, run_id: str) -> list[Gate]:
        return self.table.under(run_key(run_id, "GATE#"), Gate)

    def change_if_open(self, gate: Gate, **fields: object) -> Gate | None:
        """Setting `outcome` through this one conditional write is what makes the first decision win."""
        return self.table.update(_gate_key(gate.run_id, gate.number), Gate, IS_OPEN, **fields)

    def keep(self, link: Link, unsent: Unsent) -> None:
        self.table.put(_unsent_key(link), unsent)

    def unsent(self, link: Link) -> Unsent:
        return self.table.get(_unsent_key(link), Unsent) or Unsent()

    def issue(self, link: Link, secret: str = "") -> str:
        """The link's secret, which is new unless one is given. Only its hash is stored."""
        secret = secret or secrets.token_urlsafe(32)
        self.table.put(_link_key(secret), link)
        return secret

    def link(self, secret: str) -> Link | None:
        return self.table.get(_link_key(secret), Link)


def _gate_key(run_id: str, number: int) -> Key:
    return run_key(run_id, f"GATE#{number:06}")


def _unsent_key(link: Link) -> Key:
    return run_key(link.run_id, f"UNSENT#{link.gate:06}#{link.reviewer}")


def _link_key(secret: str) -> Key:
    return Key(f"LINK#{hashed(secret)}", "LINK")
