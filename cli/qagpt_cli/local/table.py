"""DynamoDB's table, from the data folder. moto judges each write, and searches the indexes."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from moto.dynamodb.exceptions import DynamodbException, ItemSizeTooLarge
from moto.dynamodb.models import DynamoDBBackend
from moto.dynamodb.models.dynamo_type import DynamoType
from moto.dynamodb.responses import validate_put_has_empty_keys, validate_put_has_gsi_keys_set_to_none
from werkzeug.wrappers import Response

from qagpt.store.table import INDEX_SORT_KEY, INDEXES
from qagpt_cli.local.journal import DiskError, Journal, item_key, partition_prefix

Json = dict[str, Any]

ITEM_BYTES = 400 * 1024
# The store's updates only ever set whole attributes.
ASSIGNMENT = re.compile(r"(#\w+) = (:\w+)")


@dataclass
class StoredTable:
    """Requests must come one at a time, so that none reads a write before it is on disk."""

    name: str
    journal: Journal
    moto: DynamoDBBackend
    _copied: set[str] = field(default_factory=set)

    def respond(self, action: str, sent: Json, ask_moto: Callable[[], Response]) -> Response:
        if action == "GetItem":
            item = self.journal.find("item", item_key(sent["Key"]))
            return _reply({"Item": json.loads(item)} if item else {})
        if action in ("PutItem", "UpdateItem"):
            try:
                return _reply(self._write(sent))
            except DynamodbException as error:
                return _reply({"__type": error.error_type, "message": error.message}, 400)
        if action == "Query" and "IndexName" not in sent:
            return _reply(self._page_of_partition(sent))
        if action == "Query":
            self._copy(self._listed(sent))
        return ask_moto()

    def _write(self, sent: Json) -> Json:
        names, values = sent.get("ExpressionAttributeNames", {}), sent.get("ExpressionAttributeValues", {})
        key = item_key(sent.get("Key") or sent["Item"])
        stored = self.journal.find("item", key)
        self._copy([stored] if stored else [])
        changes = {
            names[name]: values[value] for name, value in ASSIGNMENT.findall(sent.get("UpdateExpression", ""))
        }
        item = sent.get("Item") or json.loads(stored or "{}") | sent["Key"] | changes
        encoded, table = json.dumps(item).encode(), self.moto.get_table(self.name)
        if len(encoded) > ITEM_BYTES and DynamoType({"M": item}).size() > ITEM_BYTES:
            raise ItemSizeTooLarge
        validate_put_has_empty_keys(item, table)
        validate_put_has_gsi_keys_set_to_none(item, table)
        table.put_item(item, None, sent.get("ConditionExpression"), names, values)
        try:
            self.journal.write("item", key, encoded)
        except DiskError:
            self.moto.delete_item(self.name, _key_of(item))
            self._copied.discard(key)
            raise
        self._copied.add(key)
        return {"Attributes": item} if changes else {}

    def _page_of_partition(self, query: Json) -> Json:
        partition, prefix = _key_values(query)
        items = [json.loads(item) for _, item in self.journal.read("item", partition_prefix(partition))]
        by_key = {item["sk"]["S"]: item for item in items if item["sk"]["S"].startswith(prefix)}
        keys = sorted(by_key, reverse=not query.get("ScanIndexForward", True))
        first = keys.index(query["ExclusiveStartKey"]["sk"]["S"]) + 1 if "ExclusiveStartKey" in query else 0
        page = [by_key[key] for key in keys[first:][: query.get("Limit")]]
        more = {"LastEvaluatedKey": _key_of(page[-1])} if first + len(page) < len(keys) else {}
        return {"Items": page, "Count": len(page), **more}

    def _listed(self, query: Json) -> list[bytes]:
        partition, first, last = _key_values(query)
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


def _key_values(query: Json) -> list[str]:
    names = re.findall(r":\w+", query["KeyConditionExpression"])
    return [query["ExpressionAttributeValues"][name]["S"] for name in names]


def _key_of(item: Json) -> Json:
    return {part: item[part] for part in ("pk", "sk")}


def _reply(content: Json, status: int = 200) -> Response:
    return Response(json.dumps(content), status, content_type="application/x-amz-json-1.0")
