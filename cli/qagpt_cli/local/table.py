"""DynamoDB's table. moto decides conditions and queries, on just the stored items that a request needs."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from moto.dynamodb.models import DynamoDBBackend
from werkzeug.wrappers import Response

from qagpt.store.table import INDEX_SORT_KEY, INDEXES
from qagpt_cli.local.journal import DiskError, Journal, item_key, partition_prefix

JSON = "application/x-amz-json-1.0"


@dataclass
class StoredTable:
    """Requests must come one at a time, so that none reads a write before it is on disk."""

    name: str
    journal: Journal
    moto: DynamoDBBackend
    _copied: set[str] = field(default_factory=set)

    def respond(self, action: str, sent: dict[str, Any], ask_moto: Callable[[], Response]) -> Response:
        if action == "GetItem":
            item = self.journal.find("item", item_key(sent["Key"]))
            return Response(b'{"Item": %b}' % item if item else b"{}", content_type=JSON)
        if action in ("PutItem", "UpdateItem", "DeleteItem"):
            return self._write(action, sent, ask_moto)
        if action == "Query":
            self._copy(self._reached_by(sent))
        return ask_moto()

    def _write(self, action: str, sent: dict[str, Any], ask_moto: Callable[[], Response]) -> Response:
        named = sent.get("Key") or sent["Item"]
        key = item_key(named)
        self._copy(filter(None, [self.journal.find("item", key)]))
        response = ask_moto()
        if response.status_code != 200:
            return response
        try:
            if action == "DeleteItem":
                self.journal.erase("item", key)
            else:
                # The store always asks for the whole of an updated item.
                item = sent.get("Item") or json.loads(response.data)["Attributes"]
                self.journal.write("item", key, json.dumps(item).encode())
        except DiskError:
            self.moto.delete_item(self.name, {part: named[part] for part in ("pk", "sk")})
            self._copied.discard(key)
            raise
        self._copied.add(key)
        return response

    def _reached_by(self, query: dict[str, Any]) -> list[bytes]:
        names = re.findall(r":\w+", query["KeyConditionExpression"])
        partition, *bounds = (query["ExpressionAttributeValues"][name]["S"] for name in names)
        if "IndexName" not in query:
            return [item for _, item in self.journal.read("item", partition_prefix(partition))]
        first, last = bounds
        newest = None if query.get("ScanIndexForward", True) else query.get("Limit")
        if newest and "ExclusiveStartKey" in query:
            last = query["ExclusiveStartKey"][INDEX_SORT_KEY]["S"]
        # One more is the item that the page starts after, and another shows that a page follows.
        return self.journal.listed(INDEXES[query["IndexName"]], partition, first, last, newest and newest + 2)

    def _copy(self, stored: Iterable[bytes]) -> None:
        for item in map(json.loads, stored):
            if (key := item_key(item)) not in self._copied:
                self.moto.put_item(self.name, item)
                self._copied.add(key)
