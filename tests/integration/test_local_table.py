"""The local table answers most requests itself, so it is held to what plain moto answers."""

import boto3
import pytest
from boto3.dynamodb.conditions import Attr
from botocore.exceptions import ClientError
from werkzeug.wrappers import Response

from qagpt.store.table import IS_NEW, Key, Record, Table
from qagpt_cli.local.cloud import MOTO, REGION
from qagpt_cli.local.server import serving

SORT_KEYS = ["N#10", "N#2", 'N#"quoted"', "N#é", "N#~", "N#😀", "M#1"]


class Note(Record):
    text: str = ""
    parts: dict[str, list[float]] = {}


@pytest.fixture
def plain_table(pipeline):
    local = pipeline.services.table
    shape = local.client.describe_table(TableName=local.name)["Table"]
    with serving(lambda request: Response.from_app(MOTO, request.environ, buffered=True)) as port:
        client = boto3.client("dynamodb", REGION, endpoint_url=f"http://127.0.0.1:{port}")
        client.create_table(
            TableName="plain",
            BillingMode="PAY_PER_REQUEST",
            KeySchema=shape["KeySchema"],
            AttributeDefinitions=[{"AttributeName": name, "AttributeType": "S"} for name in ("pk", "sk")],
        )
        yield Table(client, "plain")
        client.delete_table(TableName="plain")


def answers_of(table):
    first, missing, notes = Key("NOTES", "N#10"), Key("NOTES", "N#none"), Key("NOTES", "N#")
    answers = [table.put(Key("NOTES", key), Note(text=key), IS_NEW) for key in SORT_KEYS]
    answers += [
        table.put(Key("NOTES2", "N#1"), Note(text="another partition")),
        table.put(first, Note(text="again"), IS_NEW),
        table.update(first, Note, Attr("text").eq("other"), text="refused"),
        table.update(first, Note, Attr("text").eq("N#10"), parts={"a": [1, 2.5]}),
        table.update(first, Note, Attr("parts.a").exists(), text="#text = :text"),
        table.update(missing, Note, text="never made"),
        table.get(missing, Note),
        table.get(first, Note),
    ]
    answers += [table.under(notes, Note, newest) for newest in (None, 1, 3, 6, 7)]
    pages = table.client.get_paginator("query").paginate(
        TableName=table.name,
        KeyConditionExpression="pk = :pk AND begins_with(sk, :sk)",
        ExpressionAttributeValues={":pk": {"S": "NOTES"}, ":sk": {"S": "N#"}},
        PaginationConfig={"PageSize": 4},
    )
    return answers, [[item["sk"]["S"] for item in page["Items"]] for page in pages]


def test_it_gives_the_answers_of_plain_moto(pipeline, plain_table):
    answers, pages = answers_of(pipeline.services.table)

    assert (answers, pages) == answers_of(plain_table)
    assert pages == [['N#"quoted"', "N#10", "N#2", "N#~"], ["N#é", "N#😀"]]


@pytest.mark.parametrize(
    ("fields", "reason"),
    [({"text": "x" * 410_000}, "size"), ({"team": ""}, "empty string"), ({"status": None}, "Type mismatch")],
)
def test_it_refuses_what_dynamodb_would_and_keeps_the_item(pipeline, fields, reason):
    table, key = pipeline.services.table, Key("REFUSED", reason)
    table.put(key, Note(text="kept"))

    with pytest.raises(ClientError, match=f"ValidationException.*{reason}"):
        table.update(key, Note, **fields)

    assert table.get(key, Note).text == "kept"
