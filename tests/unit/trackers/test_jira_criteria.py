import json

import pytest

from qagpt.notation.parsed_ticket import parse_ticket
from qagpt.trackers.read import read_ticket

EXAMPLE = "{noformat}\nGET /stock\n\nHTTP/1.1 200 OK\n{noformat}"
FIELD = f"* Stock is listed.\n{EXAMPLE}"
ADF = {
    "type": "doc",
    "content": [{"type": "paragraph", "content": [{"type": "text", "text": "Stock is listed."}]}],
}


def read(description, value=FIELD, name=None, chosen=""):
    issue = {
        "key": "INV-3",
        "fields": {"summary": "Stock", "description": description, "customfield_7": value},
    }
    issue |= {"names": {"customfield_7": name}} if name else {}
    ticket = read_ticket(json.dumps(issue), "i.json", {"INV": chosen}.__getitem__)
    return ticket.description, [
        (each.text, bool(each.example)) for each in parse_ticket(ticket.description).criteria
    ]


@pytest.mark.parametrize(
    "how",
    [
        {"name": "Acceptance Criteria"},
        {"chosen": "customfield_7"},
        {"name": "Done when", "chosen": "done when"},
    ],
)
@pytest.mark.parametrize("description", ["Buyers want to see stock.", None])
def test_the_field_is_read_by_its_name_or_by_the_profiles_key(how, description):
    assert read(description, **how)[1] == [("Stock is listed.", True)]


@pytest.mark.parametrize("value", [ADF, [{"name": "Stock is listed.", "checked": False}]])
def test_it_may_be_rich_text_or_a_checklist(value):
    assert read("Why.", value, "Acceptance criteria")[1] == [("Stock is listed.", False)]


@pytest.mark.parametrize("heading", ["", "h2. Requirements\n", "*Acceptance criteria*\n"])
def test_the_descriptions_own_criteria_stay(heading):
    criteria = read(f"{heading}* Prices are listed.\n{EXAMPLE}", name="Acceptance Criteria")[1]
    assert criteria == [("Prices are listed.", True), ("Stock is listed.", True)]


def test_a_nameless_field_that_holds_an_example_is_an_unchecked_criterion_until_the_profile_decides():
    description = f"* Prices are listed.\n{EXAMPLE}"
    first, (text, has_example) = read(description)[1]
    assert (first, has_example) == (("Prices are listed.", True), False)
    assert "customfield_7" in text
    assert "jira_criteria_field" in text
    assert read(description, chosen="none")[1] == read(description, name="Steps to reproduce")[1] == [first]


def test_a_nameless_field_that_makes_demands_is_mentioned():
    text, criteria = read(f"* Prices are listed.\n{EXAMPLE}", "Stock must be listed.")
    assert "Jira's field customfield_7 was not read." in text
    assert criteria == [("Prices are listed.", True)]
