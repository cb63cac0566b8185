"""Typed, conditional access to the one DynamoDB table."""

import json
from dataclasses import dataclass
from decimal import Decimal
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, TypeVar

from boto3.dynamodb.conditions import Attr, ConditionBase, ConditionExpressionBuilder
from boto3.dynamodb.conditions import Key as KeyCondition
from boto3.dynamodb.types import TypeDeserializer, TypeSerializer
from pydantic_core import to_json

from qagpt.datamodel import DataModel

if TYPE_CHECKING:
    from mypy_boto3_dynamodb import DynamoDBClient

# Each index lists runs by one attribute, sorted by `listing`, which only runs have.
INDEXES = {"by_team": "team", "by_status": "status", "by_domain": "domain"}
INDEX_SORT_KEY = "listing"
# The table deletes an item that has this attribute, some time after that second.
PURGE_AT = "purge_at"
IS_NEW = Attr("pk").not_exists()


class Record(DataModel):
    schema_version: int = 1


R = TypeVar("R", bound=Record)


class Key(NamedTuple):
    pk: str
    sk: str


@dataclass(frozen=True)
class Table:
    client: "DynamoDBClient"
    name: str
    _serializer: ClassVar = TypeSerializer()
    _deserializer: ClassVar = TypeDeserializer()

    def get(self, key: Key, shape: type[R]) -> R | None:
        found = self.client.get_item(TableName=self.name, Key=self._item(key._asdict()), ConsistentRead=True)
        return self._record(found["Item"], shape) if "Item" in found else None

    def put(self, key: Key, record: Record, condition: ConditionBase | None = None, **more: object) -> bool:
        """False when the condition doesn't hold."""
        item = self._item({**record.model_dump(), **key._asdict(), **more})
        try:
            self.client.put_item(
                TableName=self.name, Item=item, **self._expressions(ConditionExpression=condition)
            )
        except self.client.exceptions.ConditionalCheckFailedException:
            return False
        return True

    def update(
        self, key: Key, shape: type[R], condition: ConditionBase | None = None, **fields: object
    ) -> R | None:
        """The changed record, or None when there is none or the condition doesn't hold."""
        exists = Attr("pk").exists()
        request = self._expressions(ConditionExpression=exists & condition if condition else exists)
        request["ExpressionAttributeNames"] |= {f"#{name}": name for name in fields}
        values = self._item({f":{name}": value for name, value in fields.items()})
        request["ExpressionAttributeValues"] = request.get("ExpressionAttributeValues", {}) | values
        try:
            changed = self.client.update_item(
                TableName=self.name,
                Key=self._item(key._asdict()),
                UpdateExpression="SET " + ", ".join(f"#{name} = :{name}" for name in fields),
                ReturnValues="ALL_NEW",
                **request,
            )
        except self.client.exceptions.ConditionalCheckFailedException:
            return None
        return self._record(changed["Attributes"], shape)

    def under(self, prefix: Key, shape: type[R], newest: int | None = None) -> list[R]:
        """The records whose sort key has this prefix, in order; or the last `newest`, last first."""
        condition = KeyCondition("pk").eq(prefix.pk) & KeyCondition("sk").begins_with(prefix.sk)
        return self._query(condition, shape, newest, None, ConsistentRead=True)

    def listed(
        self,
        index: str,
        value: str,
        between: tuple[str, str],
        shape: type[R],
        newest: int | None,
        where: ConditionBase | None = None,
    ) -> list[R]:
        condition = KeyCondition(INDEXES[index]).eq(value) & KeyCondition(INDEX_SORT_KEY).between(*between)
        return self._query(condition, shape, newest, where, IndexName=index)

    def _query(
        self,
        condition: ConditionBase,
        shape: type[R],
        newest: int | None,
        where: ConditionBase | None,
        **more: Any,
    ) -> list[R]:
        # DynamoDB cuts a page before it filters, so a filtered query takes pages of full size.
        paging: Any = {"MaxItems": newest, "PageSize": None if where else newest}
        pages = self.client.get_paginator("query").paginate(
            TableName=self.name,
            ScanIndexForward=newest is None,
            PaginationConfig=paging,
            **self._expressions(KeyConditionExpression=condition, FilterExpression=where),
            **more,
        )
        return [self._record(item, shape) for page in pages for item in page["Items"]]

    def _expressions(self, **conditions: ConditionBase | None) -> dict[str, Any]:
        builder = ConditionExpressionBuilder()
        request: dict[str, Any] = {}
        for parameter, condition in conditions.items():
            if condition is None:
                continue
            built = builder.build_expression(condition, parameter.startswith("Key"))
            request[parameter] = built.condition_expression
            request.setdefault("ExpressionAttributeNames", {}).update(built.attribute_name_placeholders)
            if values := self._item(built.attribute_value_placeholders):
                request.setdefault("ExpressionAttributeValues", {}).update(values)
        return request

    def _item(self, values: dict[str, Any]) -> dict[str, Any]:
        plain = json.loads(to_json(values), parse_float=Decimal)
        return {name: self._serializer.serialize(value) for name, value in plain.items()}

    def _record(self, item: dict[str, Any], shape: type[R]) -> R:
        return shape.model_validate({name: self._deserializer.deserialize(v) for name, v in item.items()})
