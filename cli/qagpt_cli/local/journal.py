"""The data folder's database. It holds every item, object and secret, and moto holds only copies."""

import json
import sqlite3
from pathlib import Path
from threading import Lock
from typing import Any, Literal

from qagpt.errors import InputError, ThrottledError
from qagpt.store.table import INDEX_SORT_KEY, PURGE_AT

Store = Literal["item", "object", "secret"]

FORMAT_VERSION = 1
ATTRIBUTE = "json_extract(CAST(value AS TEXT), '$.{}')"
LISTING = ATTRIBUTE.format(f"{INDEX_SORT_KEY}.S")
EXPIRY = f"CAST({ATTRIBUTE.format(f'{PURGE_AT}.N')} AS INTEGER)"
UNDER_PREFIX = "FROM stored WHERE store = ?1 AND key >= ?2 AND key < ?2 || char(1114111)"
SCHEMA = (
    "PRAGMA journal_mode = WAL",
    "PRAGMA synchronous = FULL",
    "CREATE TABLE IF NOT EXISTS stored (store TEXT, key TEXT, value BLOB NOT NULL, PRIMARY KEY (store, key))",
    f"CREATE INDEX IF NOT EXISTS listed ON stored ({LISTING}) WHERE store = 'item'",
    f"CREATE INDEX IF NOT EXISTS expiring ON stored ({EXPIRY}) WHERE store = 'item'",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)


class DiskError(ThrottledError):
    """A stage waits for room as it would for a quota, so a run goes on once some is freed."""

    @classmethod
    def under(cls, folder: Path, reason: object) -> "DiskError":
        return cls(
            f"The disk that holds {folder} is full or can't be written ({reason}), so nothing was changed. "
            "Free some space on it, and try again."
        )


class Journal:
    def __init__(self, path: Path) -> None:
        self._lock, self._path = Lock(), path
        try:
            self._database = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
            ((version,),) = self._rows("PRAGMA user_version")
        except sqlite3.OperationalError as error:
            raise DiskError.under(path.parent, error) from None
        except sqlite3.DatabaseError as error:
            raise InputError(
                f"this is not QA-GPT's data ({error}).", "Name another folder.", file=str(path)
            ) from None
        if version > FORMAT_VERSION:
            raise InputError("a newer QA-GPT wrote this data.", "Upgrade QA-GPT.", file=str(path))
        for statement in SCHEMA:
            self._rows(statement)

    def write(self, store: Store, key: str, value: bytes) -> None:
        self._rows("INSERT OR REPLACE INTO stored VALUES (?, ?, ?)", store, key, value)

    def erase(self, store: Store, key: str) -> None:
        self._rows("DELETE FROM stored WHERE store = ? AND key = ?", store, key)

    def find(self, store: Store, key: str) -> bytes | None:
        rows = self._rows("SELECT value FROM stored WHERE store = ? AND key = ?", store, key)
        return rows[0][0] if rows else None

    def read(self, store: Store, prefix: str = "") -> list[tuple[str, bytes]]:
        return self._rows(f"SELECT key, value {UNDER_PREFIX}", store, prefix)

    def keys(self, store: Store, prefix: str) -> list[str]:
        return [key for (key,) in self._rows(f"SELECT key {UNDER_PREFIX}", store, prefix)]

    def listed(self, attribute: str, value: str, first: str, last: str, newest: int | None) -> list[bytes]:
        """The items of one of the table's indexes whose sort key is in this range."""
        query = (
            f"SELECT value FROM stored INDEXED BY listed WHERE store = 'item' AND {LISTING} BETWEEN ? AND ? "
            f"AND {ATTRIBUTE.format(f'{attribute}.S')} = ? ORDER BY {LISTING} DESC LIMIT ?"
        )
        return [item for (item,) in self._rows(query, first, last, value, newest or -1)]

    def purge(self, at_s: float) -> None:
        """DynamoDB's time to live, and the bucket's rule that deletes the same runs' objects."""
        query = f"SELECT key FROM stored INDEXED BY expiring WHERE store = 'item' AND {EXPIRY} < ?"
        for (key,) in self._rows(query, int(at_s)):
            run_id = json.loads(key)[0].removeprefix("RUN#")
            self._rows(f"DELETE {UNDER_PREFIX}", "object", f"runs/{run_id}/")
            self.erase("item", key)

    def close(self) -> None:
        with self._lock:
            self._database.close()

    def _rows(self, statement: str, *values: object) -> list[Any]:
        with self._lock:
            try:
                return self._database.execute(statement, values).fetchall()
            except sqlite3.OperationalError as error:
                raise DiskError.under(self._path.parent, error) from None


def item_key(item: dict[str, Any]) -> str:
    return json.dumps([item["pk"]["S"], item["sk"]["S"]])


def partition_prefix(partition: str) -> str:
    return json.dumps([partition, ""]).removesuffix('"]')
