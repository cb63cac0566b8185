from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qagpt.errors import InputError
from qagpt.limits import TICKET_BYTES
from qagpt.notation.parsed_ticket import parse_ticket

A = "```http\nGET /a\n\nHTTP/1.1 200 OK\n```"
B = "```http\nGET /b\n\nHTTP/1.1 404 Not Found\n```"
CLEAN = f"# Items\n\n## Acceptance criteria\n\n- First\n{A}\n- Second\n{B}\n"
ROWS = "- First\n```http\nGET /{{name}}\n\nHTTP/1.1 {{status}}\n```\n"


def indented(block, by):
    return "\n".join(by + line for line in block.split("\n"))


def summary(text):
    return [
        (criterion.text, [f"{each.request} {each.response.status}" for each in criterion.example.actions])
        for criterion in parse_ticket(text).criteria
    ]


TYPED = {
    "clean": CLEAN,
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "no-break spaces": CLEAN.replace(A, indented(A, "  ")).replace(" ", "\xa0"),
    "trailing spaces": CLEAN.replace("\n", "  \n"),
    "upper-case heading": CLEAN.replace("## Acceptance criteria", "#### ACCEPTANCE CRITERIA:"),
    "decorated heading": CLEAN.replace("## Acceptance criteria", "## 3. ✅ Acceptance Criteria (AC)"),
    "no space after the hashes": CLEAN.replace("## A", "##A"),
    "bold heading": CLEAN.replace("## Acceptance criteria", "**Acceptance criteria:**"),
    "colon heading": CLEAN.replace("## Acceptance criteria\n", "Some words\nAcceptance criteria:"),
    "underlined heading": CLEAN.replace("## Acceptance criteria", "Acceptance criteria\n---"),
    "no title": CLEAN.removeprefix("# Items\n\n"),
    "front matter": "---\nlabels: qa\n---\n" + CLEAN,
    "template comment": CLEAN.replace("- First", "<!-- such as:\n- Third\n-->\n- First"),
    "numbered": CLEAN.replace("- First", "1. First").replace("- Second", "2) Second"),
    "task boxes": CLEAN.replace("- First", "* [ ] First").replace("- Second", "* [x] Second"),
    "tildes": CLEAN.replace("```", "~~~"),
    "upper-case language": CLEAN.replace("```http", "``` HTTP"),
    "no language": CLEAN.replace("```http", "```"),
    "indented": CLEAN.replace(A, indented(A, "  ")).replace(B, indented(B, "\t")),
    "indented too far": CLEAN.replace(A, indented(A, " " * 9)),
    "only the fence indented": CLEAN.replace("```", "  ```"),
    "nested notes": CLEAN.replace("- First\n", "- First\n  - a note\n\nExample:\n"),
    "sub-headings": CLEAN.replace("- First", "### First\n- Given a\n- Then b").replace("- S", "### S"),
    "sub-headings alone": f"# Items\n## Overview\nWords\n## First\n{A}\n## Second\n{B}",
    "sub-headings and no title": f"## First\n{A}\n## Second\n{B}",
    "grouped": CLEAN.replace("- First", "### Reading\n- First"),
    "a list alone": f"# Items\n- First\n{A}\n- Second\n{B}",
    "bold lines": CLEAN.replace("- First", "**First**").replace("- Second", "**Second**"),
    "a label between items": CLEAN.replace("- Second", "Notes:\nWords.\n\n- Second"),
    "a title like the heading": CLEAN.replace("# Items", "# Acceptance tests of items\nWords."),
    "later sections": CLEAN + "\n## Rollout\n- Third\n",
    "later bold section": CLEAN + "\n**Out of scope**\n- Third\n",
    "response in its own block": CLEAN.replace("GET /a\n\n", "GET /a\n```\nResponse:\n```http\n"),
    "untagged halves": CLEAN.replace("```http", "```").replace("GET /a\n\n", "GET /a\n```\n```\n"),
    "nested under a bullet": f"## Criteria\n- Items\n  - First\n{A}\n  - Second\n{B}",
    "nested twice": f"## Criteria\n### Shop\n- Items\n  - First\n{A}\n  - Second\n{B}",
    "edge cases": CLEAN.replace("- Second", "## Edge cases\n- Second"),
    "negative cases": CLEAN.replace("- Second", "## Negative cases\nSecond"),
    "a heading of its own": CLEAN.replace("- Second", "## Errors\n### Second"),
}


@pytest.mark.parametrize("text", TYPED.values(), ids=TYPED)
def test_a_ticket_reads_the_same_however_it_was_typed(text):
    assert summary(text) == [("First", ["GET /a 200"]), ("Second", ["GET /b 404"])]


def test_no_criterion_is_lost_to_a_neighbouring_heading():
    assert summary(f"# T\n- First\n{A}\n## Second") == [("First", ["GET /a 200"]), ("Second", [])]
    assert summary("## Acceptance criteria\n### Links\n### Summary") == [("Links", []), ("Summary", [])]


def test_a_wrapped_criterion_is_one_sentence():
    assert summary("## Acceptance criteria\n- It goes\n  on and\n  on") == [("It goes on and on", [])]


def test_labelled_criteria_own_their_lists():
    text = f"## Acceptance criteria\n**AC1: Read**\n- Given a\n- Then b\n{A}\n**AC2: Miss**\n- Then c"
    assert summary(text) == [("AC1: Read", ["GET /a 200"]), ("AC2: Miss", [])]


@pytest.mark.parametrize(
    "text",
    [
        f"## Setup\n{A}\n## Acceptance criteria\n- One\n{A}\n- Two\n## Cleanup\n{B}",
        f"# T\n## Acceptance criteria\n### Set-up\n{A}\n### One\n{A}\n### Two\n### Teardown\n{B}",
        f"# T\n## Acceptance criteria\n**Setup:**\n{A}\n- One\n{A}\n- Two\n\nClean up:\n{B}",
        f"# T\n## Acceptance criteria\n### Setup\n{A}\n- One\n{A}\n- Two\n### Cleanup\n{B}",
    ],
)
def test_setup_and_cleanup_are_not_criteria(text):
    ticket = parse_ticket(text)
    assert [criterion.text for criterion in ticket.criteria] == ["One", "Two"]
    assert [str(each.actions[0].request) for each in (ticket.setup, ticket.cleanup)] == ["GET /a", "GET /b"]


def test_prose_is_one_criterion_with_no_example():
    ticket = parse_ticket("# Faster search\n\nIt takes 9 s.\n\n```json\n{}\n```")
    assert [(each.text, bool(each.example)) for each in ticket.criteria] == [("Faster search", False)]
    assert "It takes 9 s." in ticket.criteria[0].details


def test_bullets_beside_one_that_owns_an_example_are_criteria_too():
    text = f"## Acceptance criteria\n### Orders\nOf a shop.\n- One\n{A}\n- Two\n- Three"
    assert summary(text) == [("One", ["GET /a 200"]), ("Two", []), ("Three", [])]
    assert parse_ticket(text).criteria[1].details == "Orders\nOf a shop."


def test_a_group_that_is_signed_out_passes_that_on():
    text = f"- Visitors (signed out)\n  - One\n{A}\n  - Two\n{B}"
    assert [name for name, _ in summary(text)] == ["One (signed out)", "Two (signed out)"]


@pytest.mark.parametrize(
    "parts",
    [
        f"- a detail\n- another\n{A}\n{B}",
        f"{A}\n{B}\n- a detail\n- another",
        f"- Given a\n{A}\n- When b\n{B}\n- Then c",
        f"1. Read\n{A}\n2. Miss\n{B}",
        f"- Example:\n{A}\n{B}\n- a note",
    ],
)
def test_the_parts_of_one_criterion_stay_together(parts):
    for text in (f"### Orders\n{parts}", f"- Orders\n{indented(parts, '  ')}"):
        assert summary(f"## Acceptance criteria\n{text}") == [("Orders", ["GET /a 200", "GET /b 404"])]


def test_an_example_before_the_first_criterion_is_run():
    assert summary(f"## Criteria\n{A}\n- One") == [("Criteria", ["GET /a 200"]), ("One", [])]


@pytest.mark.parametrize(
    ("before", "heading"),
    [
        ("", ""),
        ("## Background", "Background"),
        ("## Current behaviour", "Current behaviour"),
        ("## Out of scope\n### Bulk", "Bulk"),
    ],
)
def test_an_example_that_only_illustrates_is_noted_and_not_run(before, heading):
    ticket = parse_ticket(f"# T\n{before}\n{A}\n## Acceptance criteria\n- One")
    assert (ticket.illustrated, ticket.examples) == ((heading,), [])


def test_what_happens_today_is_never_a_criterion():
    assert summary(f"# T\n## Actual\n{B}\n## Expected\n{A}") == [("Expected", ["GET /a 200"])]


def test_an_untagged_request_alone_is_a_cleanup_but_no_example():
    ticket = parse_ticket("## Criteria\n- One\n```\nGET /a\n```\n## Cleanup\n```\nDELETE /a\n```")
    assert (ticket.examples, str(ticket.cleanup.actions[0].request)) == ([], "DELETE /a")


@pytest.mark.parametrize("heading", ["- One", "## Setup"])
@pytest.mark.parametrize(("tag", "label"), [("json", ""), ("", "**Body:**")])
def test_a_body_may_have_a_block_of_its_own(heading, tag, label):
    sent, expected = (f'{label}\n```{tag}\n{{"n": {number}}}\n```' for number in (1, 2))
    ticket = parse_ticket(f"{heading}\n```http\nPUT /a\n```\n{sent}\n```http\nHTTP/1.1 200\n```\n{expected}")
    example = ticket.setup or ticket.examples[0]
    (exchange,) = example.actions
    assert (exchange.request.json, exchange.response.json) == ({"n": 1}, {"n": 2})
    assert exchange.response.body_line == 14
    assert example.source == '```http\nPUT /a\n\n{"n": 1}\n\nHTTP/1.1 200\n\n{"n": 2}\n```'


def test_an_empty_row_of_one_column_is_an_empty_value():
    text = ROWS.replace("{{status}}", "400") + "| name |\n|---|\n| |\n| a |"
    assert [row.cells for row in parse_ticket(text).examples[0].table.rows] == [("",), ("a",)]


@pytest.mark.parametrize(
    "table",
    [
        "| name | status |\n|---|---|\n| a\\|b | 200 |\n| | 404 |",
        "  |Name|STATUS|\n  |:-|-:|\n  |`a\\|b`|200|\n\n  ||404|\n  | | |",
        "name | status\n--- | ---\na\\|b | 200\n| | 404",
        "| name | status |\n| a\\|b | 200 |\n| | 404 |",
    ],
)
def test_a_table_gives_the_same_rows_however_it_is_spaced(table):
    parsed = parse_ticket(ROWS + table).criteria[0].example.table
    assert parsed.columns == ("name", "status")
    assert [row.cells for row in parsed.rows] == [("a|b", "200"), ("", "404")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n\n", "t.md:1: the ticket is empty."),
        ("- One\n```http\nGET /a\n- Two\n```http\nGET /b\n```", "t.md:2: this block is never closed."),
        ("- One\n```http\n```", "t.md:2: the http block is empty."),
        ("- One\n```steps\nSave\n```", "t.md:3: the example checks nothing."),
        ("- One\n```pycon\n>>> x = 1\n```", "t.md:3: the example checks nothing."),
        (ROWS + "| name | status |\n|-|-|", "t.md:7: the table has no rows."),
        (ROWS + "| name | status |\n|-|-|\n| a |", "t.md:9: the row has 1 cells"),
        (ROWS + "| name | Name |\n|-|-|\n| a | b |", "t.md:7: a column's name is taken."),
        (ROWS + "| nmae |\n|-|\n| a |", "t.md:7: the example uses no column of this table."),
        (
            ROWS + "| name | status | Error |\n|-|-|-|\n| a | 400 | b |",
            "t.md:7: the example does not use the column",
        ),
        (f"- One\n{A}\n```python\nassert response.ok\n```", "t.md:7: this Python block would not be run."),
        (
            "## Setup\n```python\nimport os\n```\n## Criteria\n- One\n```pycon\n>>> os.sep\n'/'\n```",
            "t.md:2: this Python block would not be run.",
        ),
        (f"- One\n{A}\nToday it gives:\n```json\n[]\n```", "t.md:8: this block may be a body"),
        (f"- One\n{A.replace('GET', 'POST')}\n```json\n[]\n```", "t.md:7: this block may be a body"),
        (ROWS.replace("name", "user.name"), "t.md:3: {{user.name}} is not a variable's name."),
        (
            ROWS + "| name | status |\n|-|-|\n| {{$guid}} | 200 |",
            "t.md:9: {{$guid}} is not a variable's name.",
        ),
        ("x" * (TICKET_BYTES + 1), "t.md: the ticket is larger than the limit of 256 KB."),
    ],
    ids=lambda value: value[:30],
)
def test_a_malformed_ticket_is_refused_with_its_line_and_a_remedy(text, message):
    with pytest.raises(InputError) as raised:
        parse_ticket(text, "t.md")
    assert str(raised.value).startswith(message)
    assert raised.value.remedy


PIECES = [
    *(
        "# T",
        "## Acceptance criteria",
        "### Setup",
        "Cleanup:",
        "- a",
        "  1. b",
        "",
        "---",
        "<!--",
        "|",
        "|a|",
    ),
    *("```", "```http", "```pycon", "```steps", "GET /{{a}}", "HTTP/1.1 200", '{"a": {{b}}}', "[", "A: b"),
    *(">>> f({{a}})", "...", " >>> (", "Traceback (most recent call last):", "x | expect_text", "|-|", A),
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=8), max_size=14))
def test_any_text_parses_or_is_refused(lines):
    with suppress(InputError):
        assert parse_ticket("\n".join(lines)).criteria
