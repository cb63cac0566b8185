import csv
import io
import json
from datetime import date
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from qagpt.errors import InputError
from qagpt.notation.suites.load import load_suite, load_suite_data
from qagpt.notation.suites.plan import Suite
from qagpt.notation.suites.plan_hash import plan_hash
from qagpt.notation.suites.preflight import check_suite
from qagpt.notation.suites.table_cases import csv_rows, written_cases
from qagpt.notation.suites.table_suite import plan_table
from qagpt.target import AllowList, Target
from tests.support.suites import case, suite

HEADER = ["REQ_ID", "URL", "STEPS", "EXPECTED"]
ROWS = [
    ["7", "/a", "Name | fill | Zoë, Jr; the 2nd\nSave", "42"],
    ["7", "", "Go", '[{"type": "expect_url", "target": "/done"}, "Done"]'],
    ["R-2", "/b", "Go", "[Draft] saved"],
]
TARGET = Target(base_url="https://shop.test/app/", allowed=AllowList(urls=["https://shop.test"]))


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def as_workbook(rows):
    workbook = Workbook()
    for row in rows:
        workbook.active.append(row)
    return workbook


@pytest.fixture
def load(tmp_path):
    def saved(content, name="suite.csv", req_ids=()):
        if isinstance(content, Workbook):
            content.save(path := tmp_path / "suite.xlsx")
        else:
            (path := tmp_path / name).write_bytes(content.encode())
        return load_suite(path, req_ids)

    return saved


def test_a_table_has_one_case_for_each_row(load):
    plan = load(as_csv([HEADER, *ROWS]))
    assert [(one.tc_id, one.url, [str(step) for step in one.steps]) for one in plan.cases] == [
        ("7_1", "/a", ["Name | fill | Zoë, Jr; the 2nd", "Save | click", "42 | expect_text"]),
        ("7_2", "", ["Go | click", "/done | expect_url", "Done | expect_text"]),
        ("R-2", "/b", ["Go | click", "[Draft] saved | expect_text"]),
    ]
    assert Suite.model_validate_json(plan.model_dump_json()) == plan


@pytest.mark.parametrize(
    "content",
    [
        as_csv([HEADER, *ROWS], delimiter=";"),
        as_csv([HEADER, *ROWS], delimiter="\t"),
        "\ufeffsep=;\r\n" + as_csv([HEADER, *ROWS], delimiter=";", quoting=csv.QUOTE_ALL),
        as_csv([["Shop tests, v2"], [], HEADER, ROWS[0], ["", "", "", ""], HEADER, ["Part two"], *ROWS[1:]]),
        as_csv(
            [["Owner", " expected", "Steps ", "Url", "Req Id"], *(["ann", *reversed(row)] for row in ROWS)]
        ),
        as_csv([HEADER, ["7", "/a ", "1. Name | Fill | Zoë, Jr; the 2nd\r\n\r\n2. Save", " 42"], *ROWS[1:]]),
        as_workbook(
            [
                ["Shop tests"],
                [],
                [None, *HEADER],
                [None, 7.0, *ROWS[0][1:3], 42],
                *([None, *row] for row in ROWS[1:]),
            ]
        ),
    ],
    ids=["semicolons", "tabs", "bom", "notes", "columns", "numbered", "xlsx"],
)
def test_a_table_as_people_save_it_has_the_same_plan(load, content):
    assert plan_hash(load(content)) == plan_hash(load(as_csv([HEADER, *ROWS])))


def test_ids_that_were_exported_as_decimals_are_whole(load):
    assert load(as_csv([HEADER, ["7.0", "", "Go", "A"]])).cases[0].tc_id == "7"
    assert load(as_csv([HEADER, ["7.0", "", "Go", "A"], ["7.1", "", "Go", "A"]])).cases[0].tc_id == "7.0"


def test_another_expectation_or_order_has_another_hash(load):
    first, second, changed = ["7", "", "Go", "A"], ["8", "", "Go", "B"], ["8", "", "Go", "C"]
    tables = ([first, second], [second, first], [first, changed])
    assert len({plan_hash(load(as_csv([HEADER, *rows]))) for rows in tables}) == 3


@pytest.mark.parametrize(
    "header", [["REQ_ID", "URL", "STEPS", "What is expected"], ["Id", "Page", "Test steps", "Is expected"]]
)
def test_a_sheet_that_nearly_has_the_columns_is_refused(load, header):
    workbook = as_workbook([HEADER, *ROWS])
    workbook.create_sheet("Requirements").append(["REQ_ID", "URL", "Owner"])
    workbook.create_sheet("More").append(header)
    with pytest.raises(InputError, match=r'sheet "More", row 1: the table has no column named .*EXPECTED'):
        load(workbook)


def test_a_workbook_is_read_as_its_cells_show(load):
    workbook = as_workbook([HEADER, [7, "/a", "Go", 19.9], [None, "/b", "Go", None]])
    sheet = workbook.active
    sheet["A2"].number_format, sheet["D2"].number_format = "000", "0.00"
    sheet.merge_cells("A2:A3")
    sheet.merge_cells("D2:D3")
    workbook.create_sheet("Notes", 0).append(["Read me first"])
    assert [(one.tc_id, one.steps[-1].target) for one in load(workbook).cases] == [
        ("007_1", "19.90"),
        ("007_2", "19.90"),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            as_csv([HEADER, ROWS[0], ["8", "", "Go\nName | fil | x", "A"]]),
            r'csv:5: row 3, step 2: "fil" is not an action',
        ),
        (
            as_csv([HEADER, ["8", "", "Go", '[{"type": "click", "target": "A"}]']]),
            "row 2: EXPECTED: .* not an assertion",
        ),
        (as_csv([HEADER, ["8", "", "Go", '[{"type": ']]), "csv:2: row 2: EXPECTED: this is not valid JSON"),
        (as_csv([HEADER, ["", "", "Go", "A"]]), "row 2: REQ_ID is empty"),
        (as_csv([HEADER, ["R-8", "", "", ""]]), "row 2: STEPS and EXPECTED are both empty"),
        (as_csv([HEADER]) + "8,/,Go,Hello, Ann", "row 2: it has more cells"),
        (as_csv([HEADER]) + '8,/,"Go,A\n9,/,Go,B', "csv:2: this row can't be read"),
        (as_csv([HEADER[:3], ["8", "", "Go"]]), "no column named EXPECTED"),
        (as_csv([HEADER]), "has no test case"),
        (as_csv([HEADER, *[["8", "", "Go", ""]] * 5001]), "limit of 5,000 cases"),
        (as_csv([HEADER, ["8", "", "Photo | upload | absent.png", ""]]), "row 2: absent.png is not a file"),
        (as_workbook([HEADER, [8, "", "Go", date(2024, 1, 2)]]), "xlsx:2: row 2: EXPECTED is a date"),
        (as_workbook([HEADER, [8, "", "Go", "=1+1"]]), "EXPECTED is a formula"),
        (" \n", "is empty"),
    ],
    ids=lambda value: value[-25:] if isinstance(value, str) else "workbook",
)
def test_a_bad_table_is_refused_with_its_row(load, content, message):
    with pytest.raises(InputError, match=message):
        load(content)


def test_a_zip_bomb_and_a_false_workbook_are_refused(load, tmp_path):
    with ZipFile(tmp_path / "bomb.xlsx", "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(51 * 2**20))
    with pytest.raises(InputError, match="larger than the limit of 50 MB"):
        load_suite(tmp_path / "bomb.xlsx")
    with pytest.raises(InputError, match="can't be read as an XLSX"):
        load("text", "suite.xlsx")


def test_req_picks_rows_and_keeps_their_numbers(load):
    assert [one.tc_id for one in load(as_csv([HEADER, *ROWS]), req_ids=["r-2", "7_2"]).cases] == [
        "7_2",
        "R-2",
    ]
    with pytest.raises(InputError, match=r"no case has the id R-9\. Its ids include: 7, R-2"):
        load(as_csv([HEADER, *ROWS]), req_ids=["R-9"])


def test_json_derives_assertions_and_binds_rows(load):
    text = """{"REQ_ID": 7, "suite_meta": {"v": 1.5, "password": "abc"},
      "testCases": [{"tc_id": "T", "priority": 1,
      "steps": [{"action": "Fill", "target": "Price", "value": 19.90, "outcome": "field_populated"},
                {"target": "{{Button Name}}", "outcome": "navigates_to:Done: ok"}],
      "assertions": [{"type": "page_contains_text", "target": "{{secret}}", "value": "main"}],
      "data": [{"row_id": "a", "button name": "Go"}, {"button_name": "Run"}]}]}"""
    plan = load(text, "suite.json")
    assert [str(step) for step in plan.cases[0].steps] == [
        "Price | fill | 19.90",
        "Price | expect_populated | 19.90",
        "{{Button Name}} | click",
        "Done: ok | expect_text",
        "{{secret}} | expect_text | main",
    ]
    assert [(one.row_id, one.with_data(one.steps[2].target)) for one in plan.cases] == [
        ("a", "Go"),
        ("2", "Run"),
    ]
    assert (plan.req_id, plan.variables, plan.meta) == ("7", {"SECRET"}, {"v": 1.5, "password": "***"})


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (suite(case("T", "Go\nName | write | x")), 'T, step 2: "write" is not an action'),
        (suite(case("T", "Go", assertion=[{}])), 'did you mean "assertions"'),
        (suite(case("T", "Go", expected="Done")), '"expected" is not a field'),
        (suite({"tc_id": "T", "steps": [{"target": "Go", "outcome": "works"}]}), "is not an outcome"),
        (suite({"tc_id": "T", "steps": []}), "T has no steps"),
        (suite(case("T", "Go"), case("T", "Go")), "T appears 2 times"),
        (suite(case("T", "{{a}} | expect_text", data=[{"a": ""}])), "data row 1: the target .* is empty"),
        (suite(case("T", "Photo | upload | a.png")), "carries no file"),
        (suite(case("T", "\ud800")), "half of a character"),
        (
            {"req_id": "R", "testcases": [], "suite_meta": json.loads('{"a":' * 120 + "1" + "}" * 120)},
            "100 levels",
        ),
        ([], "must be a JSON object"),
    ],
)
def test_bad_json_is_refused_with_its_place(data, message):
    with pytest.raises(InputError, match=message):
        load_suite_data(data)


@pytest.mark.parametrize(
    ("text", "message"),
    [('{"a": 1,\n"a": 2}', "twice"), ("[" * 10**5, "100 levels"), ('{\n"a"}', "json:2:")],
    ids=["repeat", "deep", "syntax"],
)
def test_broken_json_is_refused(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text, "suite.json")


@pytest.mark.parametrize(
    ("written", "message"),
    [
        (
            case("T", "Name | fill | {{a}}", data=[{"a": "1"}, {"b": "2"}]),
            "T, data row 2: .* set QAGPT_VAR_A",
        ),
        (case("T", "Go", url="https://other.test/"), "not on the allow-list"),
        (case("T", "//other.test/ | open"), "not on the allow-list"),
        (case("T", "/\\other.test/ | open"), "not on the allow-list"),
        (case("T", "file:///etc/hosts | open"), "not on the allow-list"),
        (case("T", "{{a}} | open", data=[{"a": "https://other.test"}]), "not on the allow-list"),
    ],
)
def test_preflight_refuses_an_unbound_variable_and_another_host(written, message):
    with pytest.raises(InputError, match=message):
        check_suite(load_suite_data(suite(written)), TARGET, [])


def test_a_relative_url_needs_a_base_url():
    plan = load_suite_data(suite(case("T", "Name | fill | {{a}}{{unique}}", url="login")))
    check_suite(plan, TARGET, ["A"])
    with pytest.raises(InputError, match="--base-url"):
        check_suite(plan, Target(), ["A"])


@given(st.text('ab,;\t"é', min_size=1).map(lambda text: f"x{text}x"), st.sampled_from(",;\t"))
def test_any_value_survives_any_separator(value, separator):
    text = as_csv([HEADER, ["7", "", f"Name | fill | {value}", ""]], delimiter=separator)
    assert (
        plan_table(written_cases([csv_rows(text, "s.csv")], "s.csv"), "s.csv").cases[0].steps[0].value
        == value
    )


KEYS = st.sampled_from(
    ["tc_id", "steps", "target", "action", "value", "data", "assertions", "type", "outcome"]
)
ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@given(st.dictionaries(KEYS, ANYTHING, max_size=2))
def test_any_json_is_planned_or_refused(fields):
    try:
        plan = load_suite_data(suite(case("T", "Go") | fields))
    except InputError as refusal:
        assert refusal.remedy  # noqa: PT017
    else:
        assert all(one.steps for one in plan.cases)
