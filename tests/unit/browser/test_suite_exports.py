"""A table with a step on each row, and as test management tools and Excel save it."""

import json

import pytest

from qagpt.errors import InputError
from qagpt.notation.suites.load import load_suite
from tests.unit.browser.test_suite_plans import as_csv

FIRST, SECOND = "A gift is wrapped", "A gift is sent"
STEPS = [
    ["Note | fill | Zoë’s", "Größe | expect_text", "Wrap | click", "Wrapped | expect_text"],
    ["Send | click", "Sent | expect_text"],
]
FILL = "Note | fill | Zoë’s"
SCRIPT = [f"Test Script (Step-by-Step) - {part}" for part in ("Step", "Test Data", "Expected Result")]
TESTRAIL = ["ID", "Title", "Expected Result", "Steps", "Steps", "Steps (Expected Result)", "Steps (Step)"]


def manual(*steps):
    names = ("Action", "Data", "Expected Result")
    return json.dumps([{"index": 1, "fields": dict(zip(names, step, strict=True))} for step in steps])


TABLES = {
    "blank id": [
        ["REQ_ID", "TITLE", "URL", "STEPS", "EXPECTED"],
        ["G1", FIRST, "", FILL, "Größe"],
        ["", "", "", "Wrap", "Wrapped"],
        ["G2", SECOND, "", "Send", "Sent"],
    ],
    "numbered rows": [
        ["REQ_ID", "TITLE", "Step #", "STEPS", "EXPECTED"],
        ["G1", FIRST, "1", FILL, "Größe"],
        ["G1", "Then wrap it", "2", "Wrap", "Wrapped"],
        ["G2", SECOND, "1", "Send", "Sent | expect_text"],
    ],
    "repeated title": [
        ["REQ_ID", "TITLE", "STEPS", "EXPECTED"],
        ["G1", FIRST, FILL, "Größe"],
        ["G1", FIRST, "Wrap", "Wrapped"],
        ["G2", SECOND, "Send", "Sent"],
    ],
    "testrail rows": [
        TESTRAIL,
        ["G1", FIRST, "", "", "Step Description: all of it again", "Größe", FILL],
        ["", "", "", "", "", "Wrapped", "Wrap"],
        ["G2", SECOND, "Sent", "Send", "", "", ""],
    ],
    "testrail cells": [
        TESTRAIL,
        ["G1", FIRST, "", "", "", "1. Größe\n2. Wrapped", f"1. {FILL}\n2. Wrap"],
        ["G2", SECOND, "", "", "", "1. Sent", "1. Send"],
    ],
    "xray": [
        ["TCID", "Test Summary", "Test Priority", "Action", "Data", "Result"],
        ["G1", FIRST, "High", "Note | fill", "Zoë’s", "Größe"],
        ["G1", "", "", "Wrap", "", "Wrapped"],
        ["G2", SECOND, "Low", "Send", "a remark", "Sent"],
    ],
    "xray through jira": [
        ["Summary", "Issue key", "Issue id", "Custom field (Manual Test Steps)"],
        [FIRST, "G1", "10001", manual(("Note | fill", "Zoë’s", "Größe"), ("Wrap", "", "Wrapped"))],
        [SECOND, "G2", "10002", manual(("Send", "", "Sent"))],
    ],
    "zephyr": [
        ["Key", "Name", "Status", *SCRIPT, "Test Script (Plain Text)"],
        ["G1", FIRST, "Draft", "<p>Note | fill</p>", "Zo&euml;’s<br />", "<p><b>Größe</b></p>", ""],
        ["", "", "", "Wrap", "", "Wrapped", ""],
        ["G2", SECOND, "Draft", "Send", "", "Sent", ""],
    ],
}


@pytest.fixture
def load(tmp_path):
    def saved(rows, encoding="utf-8", **dialect):
        (tmp_path / "s.csv").write_bytes(as_csv(rows, **dialect).encode(encoding))
        return load_suite(tmp_path / "s.csv").cases

    return saved


def told(cases):
    return [(case.tc_id, case.title, [str(step) for step in case.steps]) for case in cases]


@pytest.mark.parametrize("rows", TABLES.values(), ids=TABLES)
def test_the_rows_of_one_case_are_one_case(load, rows):
    assert told(load(rows, delimiter=";")) == [("G1", FIRST, STEPS[0]), ("G2", SECOND, STEPS[1])]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-8-sig"])
def test_the_encodings_that_excel_saves_give_the_same_cases(load, encoding):
    assert told(load(TABLES["xray"], encoding, delimiter="\t")) == told(load(TABLES["xray"]))


def test_unusual_text_in_utf_8_is_not_second_guessed(load):
    noise = "¤§¶†‡" * 40
    [case] = load([["ID", "Steps", "Expected"], ["C1", "Go", noise]])
    assert case.steps[-1].target == noise


def test_a_stray_nul_does_not_change_the_encoding(load):
    [case] = load([["ID", "Title", "Steps", "Expected"], ["C1", "Padded\0", "Go", "Zoë"]])
    assert case.steps[-1].target == "Zoë"


def test_another_encoding_is_refused(load):
    with pytest.raises(InputError, match="is not UTF-8, UTF-16 or Windows-1252 text"):
        load([["ID", "Steps", "Expected"], ["1", "Имя | fill | Иван Петров", "Сохранено успешно"]], "cp1251")


def test_cases_that_only_share_a_requirement_stay_apart(load):
    header = ["REQ_ID", "TITLE", "STEP_NO", "STEPS", "EXPECTED"]
    rows = [["R1", "A", "", "Go", "x"], ["R1", "B", "", "Go\nStop", "y"], ["R1", "B", "", "Go\nOn", "z"]]
    rows += [["R2", "C", number, "Go", "x"] for number in "1212"]
    found = [(case.tc_id, len(case.steps)) for case in load([header, *rows])]
    assert found == [("R1_1", 2), ("R1_2", 3), ("R1_3", 3), ("R2_1", 4), ("R2_2", 4)]


def test_a_later_row_opens_its_url_only_if_that_is_another(load):
    rows = [["ID", "References", "URL", "Steps", "Expected"], ["C1", "SHOP-1, SHOP-2", "/a", "Go", ""]]
    [case] = load([*rows, ["C1", "", "/a", "On", ""], ["C1", "", "/b", "", "Done"]])
    assert (case.req_id, case.url) == ("SHOP-1", "/a")
    assert [str(step) for step in case.steps] == [
        "Go | click",
        "On | click",
        "/b | open",
        "Done | expect_text",
    ]


def test_a_cell_of_140_kb_is_read(load):
    [case] = load([["ID", "Steps", "Expected"], ["C1", "Note | fill | " + "a, b " * 28_000, "Saved"]])
    assert len(case.steps[0].value) == 139_999


def test_curly_quotes_in_json_are_named(load):
    with pytest.raises(InputError, match=r"row 2: EXPECTED: this is not valid JSON \(it has curly quotes"):
        load([["ID", "Steps", "Expected"], ["C1", "Go", "[“Saved”]"]])
