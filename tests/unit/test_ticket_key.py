import json

import pytest

from qagpt.trackers.read import read_ticket
from tests.support.trackers.webhooks import github_event, jira_event


@pytest.mark.parametrize(
    ("text", "file", "key"),
    [
        (json.dumps(jira_event("PAY-1 Pay", "b")), "event.json", "SHOP-12"),
        (json.dumps(github_event("PAY-1 Pay", "b")), "event.json", "GH-12"),
        ("# [SHOP-12] Pay", "tickets/PAY-1.md", "SHOP-12"),
        ("# Pay", "tickets/SHOP-12_pay.md", "SHOP-12"),
        ("# Pay", "tickets\\SHOP-12-pay.md", "SHOP-12"),
        ("# Pay like SHOP-12", "tickets/checkout.md", "checkout"),
        ("# Pay by card", "stdin", "pay-by-card"),
        ("# Pay by card", "ticket", "pay-by-card"),
    ],
)
def test_the_key_is_the_trackers_else_the_titles_else_the_files(text, file, key):
    assert read_ticket(text, file).key == key
