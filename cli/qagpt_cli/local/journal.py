"""The data folder's database: every item, object and secret that moto holds, written before moto replies."""

import json
import sqlite3
from pathlib import Path
from threading import Lock
from typing import Any, Literal

from qagpt.errors import InputError
from qagpt.store.table import PURGE_AT

Store = Literal["item", "object", "secret"]

FORMAT_VERSION = 1
SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS stored (store TEXT, key TEXT, value BLOB NOT NULL, PRIMARY KEY (store, key));
"""


class Journal:
    def __init__(self, path: Path) -> None:
        self._lock = Lock()
        self._database = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        try:
            (version,) = self._database.execute("PRAGMA user_version").fetchone()
        except sqlite3.DatabaseError as error:
            raise InputError(
                f"this is not QA-GPT's data ({error}).", "Name another folder.", file=str(path)
            ) from None
        if version > FORMAT_VERSION:
            raise InputError("a newer QA-GPT wrote this data.", "Upgrade QA-GPT.", file=str(path))
        self._database.executescript(f"{SCHEMA} PRAGMA user_version = {FORMAT_VERSION};")

    def write(self, store: Store, key: str, value: bytes) -> None:
        with self._lock:
            self._database.execute("INSERT OR REPLACE INTO stored VALUES (?, ?, ?)", (store, key, value))

    def write_item(self, item: dict[str, Any]) -> None:
        self.write("item", json.dumps([item["pk"]["S"], item["sk"]["S"]]), json.dumps(item).encode())

    def erase(self, store: Store, key: str) -> None:
        with self._lock:
            self._database.execute("DELETE FROM stored WHERE store = ? AND key = ?", (store, key))

    def purge(self, at_s: float) -> None:
        """DynamoDB's time to live, and the bucket's rule that deletes the same runs' objects."""
        for key, item in self.read("item"):
            if PURGE_AT.encode() in item and int(json.loads(item).get(PURGE_AT, {"N": at_s})["N"]) < int(
                at_s
            ):
                objects = f"runs/{json.loads(key)[0].removeprefix('RUN#')}/"
                with self._lock:
                    self._database.execute(
                        "DELETE FROM stored WHERE store = 'object' AND key > ? AND key < ?",
                        (objects, f"{objects}~"),
                    )
                self.erase("item", key)

    def read(self, store: Store) -> list[tuple[str, bytes]]:
        with self._lock:
            return self._database.execute(
                "SELECT key, value FROM stored WHERE store = ?", (store,)
            ).fetchall()

    def close(self) -> None:
        with self._lock:
            self._database.close()
