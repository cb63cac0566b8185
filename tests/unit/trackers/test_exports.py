"""Manual test cases in a spreadsheet become tickets."""

import pytest

from qagpt.errors import InputError
from qagpt.notation.parsed_ticket import parse_ticket
from qagpt.notation.suites.load import load_suite
from qagpt.trackers.exports import tickets_in
from tests.unit.browser.test_suite_exports import SCRIPT, STEPS, TABLES, manual
from tests.unit.browser.test_suite_plans import as_csv, as_workbook

TITLE, BEFORE = "A voucher lowers the total", "The basket holds one tea"
FIRST, DATA, THEN = "Enter the code", "TEA5", "The field shows it"
SECOND, LAST = "Click Apply", "The total is €7.50"
OTHER = ["An old voucher is refused", "Enter OLD1 and apply it", "A message says that it has expired"]
EXPORTS = {
    "TESTRAIL-7": [
        ["ID", "Title", "Preconditions", "Steps (Step)", "Steps (Expected Result)"],
        ["C7", TITLE, BEFORE, f"1. {FIRST} {DATA}\n2. {SECOND}", f"1. {THEN}\n2. {LAST}"],
        ["C8", OTHER[0], "", *OTHER[1:]],
    ],
    "SHOP-7": [
        ["Summary", "Issue key", "Description", "Custom field (Manual Test Steps)"],
        [TITLE, "SHOP-7", BEFORE, manual((FIRST, DATA, THEN), (SECOND, "", LAST))],
        [OTHER[0], "SHOP-8", "", manual((OTHER[1], "", OTHER[2]))],
    ],
    "SHOP-T7": [
        ["Key", "Name", "Precondition", *SCRIPT],
        ["SHOP-T7", TITLE, f"<p>{BEFORE}</p>", f"<p>{FIRST}</p>", DATA, THEN],
        ["", "", "", SECOND, "", "<p>The total is <b>&euro;7.50</b></p>"],
        ["SHOP-T8", OTHER[0], "", OTHER[1], "", OTHER[2]],
    ],
    "cases-7": [
        ["TCID", "Test Summary", "Pre-conditions", "Action", "Data", "Result"],
        ["7", TITLE, BEFORE, FIRST, DATA, THEN],
        ["7", "", "", SECOND, "", LAST],
        ["8", OTHER[0], "", OTHER[1], "", OTHER[2]],
    ],
}


@pytest.fixture
def saved(tmp_path):
    def save(rows, suffix="csv"):
        path = tmp_path / f"cases.{suffix}"
        path.write_bytes(as_csv(rows).encode()) if suffix == "csv" else as_workbook(rows).save(path)
        return path

    return save


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@pytest.mark.parametrize("key", EXPORTS)
def test_each_case_is_a_ticket_with_one_criterion_that_keeps_every_word(saved, key, suffix):
    ticket, other = tickets_in(saved(EXPORTS[key], suffix))
    [criterion] = parse_ticket(ticket.description).criteria
    assert (ticket.key, other.key) == (key, key.replace("7", "8"))
    assert (criterion.text, bool(criterion.example)) == (TITLE, False)
    assert [text for text in (BEFORE, FIRST, DATA, THEN, SECOND, LAST) if text not in criterion.details] == []
    assert "<" not in ticket.description
    assert OTHER[2] in other.description


@pytest.mark.parametrize("rows", TABLES.values(), ids=TABLES)
def test_steps_in_the_notation_become_an_example(saved, rows):
    examples = [parse_ticket(ticket.description).examples[0] for ticket in tickets_in(saved(rows))]
    assert [[str(step) for step in example.actions] for example in examples] == STEPS


def test_a_request_and_its_response_become_an_example(saved):
    rows = [["ID", "Steps", "Expected"], ["C1", "GET /a", 'HTTP/1.1 200 OK\n\n{"a": 1}']]
    _, ticket = tickets_in(saved([rows[0], ["C2", "Save | click", "Saved"], rows[1]]))
    [exchange] = parse_ticket(ticket.description).examples[0].actions
    assert (str(exchange.request), exchange.response.json) == ("GET /a", {"a": 1})


def test_a_cell_cannot_end_its_criterion(saved):
    steps = "Open the list\n## Out of scope\n# of rows is shown\n<!-- aside\nCleanup:\n- Click Next"
    [ticket] = tickets_in(saved([["ID", "Steps", "Expected"], ["C1", steps, "Ten rows -->"]]))
    [criterion] = parse_ticket(ticket.description).criteria
    assert [line for line in [*steps.split("\n"), "Ten rows"] if line not in criterion.details] == []


def test_cases_that_share_an_id_are_one_ticket_and_like_ids_stay_apart(saved):
    ids = ["R-1", "R-1", "R-1_2", "R-1.3", "../x"]
    rows = [[one, f"Case {at}", "Open the list", "Rows"] for at, one in enumerate(ids)]
    tickets = tickets_in(saved([["REQ_ID", "TITLE", "STEPS", "EXPECTED"], *rows]))
    found = [(ticket.key, len(parse_ticket(ticket.description).criteria)) for ticket in tickets]
    assert found == [("R-1", 2), ("r-1-2", 1), ("r-1-3", 1), ("x", 1)]


@pytest.mark.parametrize("rows", EXPORTS.values(), ids=EXPORTS)
def test_as_a_suite_they_are_refused_with_the_way_out(saved, rows):
    with pytest.raises(InputError, match=r'row 2: "Enter the code.*" is in plain words.*`qagpt run .*cases'):
        load_suite(saved(rows))


def test_a_suite_that_may_partly_run_gets_a_warning_and_names_of_controls_get_none(saved):
    def warnings_for(header, *steps):
        warnings = []
        rows = [[f"C{at}", step, "Done"] for at, step in enumerate(steps)]
        assert len(load_suite(saved([[header, "Steps", "Expected"], *rows]), warn=warnings.append).cases) == 2
        return ["qagpt run" in warning for warning in warnings]

    assert warnings_for("REQ_ID", "Click the Save button", "Save") == [True]
    assert warnings_for("ID", "Click the Save button", "Save | click") == [True]
    assert (
        warnings_for("ID", "Add to cart\nGo to checkout", "Sign in with Google\nSave and add another") == []
    )
