"""What would not check what it seems to is refused with its line, and a ticket's mistakes come together."""

import pytest

from qagpt.errors import InputError
from qagpt.notation.parsed_ticket import parse_ticket
from qagpt.runs.preflight import check_ticket
from qagpt.target import Target
from qagpt.ticket import Ticket


def expecting(body, head=""):
    """The body is on line 7."""
    return f"- One\n```http\nGET /a\n\nHTTP/1.1 200\n{head}\n{body}\n```\n"


def sending(text, language="http"):
    """The text starts on line 3."""
    return f"- One\n```{language}\n{text}\n\nHTTP/1.1 200\n```\n"


REFUSED = [
    (expecting('{"a": {{$gt 1}}}'), "7: $gt is not a matcher. Did you mean {{$above 10}}?"),
    (expecting('{"a": {{$above}}}'), "7: $above needs a number."),
    (expecting('{"a": {{$above ten}}}'), "7: ten is not a number."),
    (expecting('{"a": {{$uuid 4}}}'), "7: $uuid takes nothing after it."),
    (expecting('{"a": {{$matches (a}}}'), "7: (a is not a regular expression"),
    (expecting(r'{"a": {{$matches \d*}}}'), r"7: \d* is found in any text."),
    (expecting('{"a": {{$not ["a", "b"]}}}'), '7: ["a", "b"] is more than one value.'),
    (expecting('{"a": {{$not "a" or "b"}}}'), '7: "a" or "b" is more than one value.'),
    (expecting('{"a": {{$not {{$string}}}}}'), "7: a matcher can't stand inside another."),
    (expecting('{"a": {{$above 1}'), "7: this matcher is never closed."),
    (expecting('{"a": [{{$absent}}]}'), "7: an array's item can't be absent."),
    (expecting('{"a": [..., 1]}'), "7: {{$any_order}} only opens an array, and ... only ends one."),
    (expecting('{"a": ...}'), "7: {{$any_order}} only opens an array"),
    (expecting('{"a": [1, {{$any_order}}]}'), "7: {{$any_order}} only opens an array"),
    (expecting('{"a": [{{$each}}, 1, 2]}'), "7: {{$each}} only opens an array of one item."),
    (expecting('{"a": [{{$each}}, ...]}'), "7: {{$each}} only opens an array of one item."),
    (expecting('{"a": {{$each}}}'), "7: {{$each}} only opens an array of one item."),
    (expecting('{"a": {{$one_of a or b}}}'), "7: a or b is not a list of JSON values."),
    (expecting("Total {{$above 3}} items"), "7: $above can't be part of a longer text."),
    (expecting('"a": 1,\n"b": 2}'), "7: the expected body is not valid JSON (it has no opening {)."),
    (expecting('{"a": "tea}'), "7: the expected body is not valid JSON (a string has no closing quote)."),
    (expecting("{“a”: 1}"), "7: the expected body is not valid JSON (it has curly quotes"),
    (expecting("[“a”]"), "7: the expected body is not valid JSON (it has curly quotes"),
    (expecting("a\n\n# @within 5s"), "9: no request follows this line."),
    (expecting("a").replace("200", '200 {"a": 1}'), "5: what follows the status is never checked."),
    (expecting("a").replace("200", "{{$below 300}}"), "5: a status can't be a matcher."),
    (expecting("a").replace("200", "20 OK"), '5: "HTTP/1.1 20 OK" is not a status line.'),
    (expecting("a").replace("HTTP/1.1", "HTP/1.1"), '5: "HTP/1.1 200" is not a status line.'),
    ("## Setup\n```http\nPOST /a\n\nHTTP/1.1 Created\n```", '5: "HTTP/1.1 Created" is not a status line.'),
    (sending('PUT /a\n\n{"a": {{$uuid}}}'), "5: {{$uuid}} is only for an expected response."),
    (sending("# @within 5s\nPOST /a"), "4: only GET, HEAD, OPTIONS can be repeated"),
    (sending("# @within soon\nGET /a"), '3: "soon" is not a length of time.'),
    (sending("# @within 5 minutes\nGET /a"), "3: a request can be repeated for more than 0 and at most 100"),
    (sending("GET /a", "htp"), "2: a block marked `htp` is not run. Did you mean `http`?"),
    ("- One\n```step\nA | expect_text\n```", "2: a block marked `step` is not run."),
    ("- One\n```steps\n{{$uuid}} | expect_text\n```", "3: {{$uuid}} is only for an expected response."),
    (sending("GET /{{a}}") + "| a |\n|-|\n| {{$uuid}} |", "9: {{$uuid}} is only for an expected response."),
    (expecting("[{{a}}]") + "| a |\n|-|\n| {{$abve 1}} |", "11: $abve is not a matcher."),
]


@pytest.mark.parametrize(("text", "message"), REFUSED, ids=[message for _, message in REFUSED])
def test_it_is_refused_with_its_line(text, message):
    with pytest.raises(InputError) as raised:
        parse_ticket(text, "t.md")
    assert str(raised.value).startswith(f"t.md:{message}")
    assert "\n" not in str(raised.value)


def checked(text, warn=str):
    return check_ticket(Ticket(title="T", description=text, file="t.md"), Target(), [], True, warn=warn)


def test_every_mistake_is_reported_at_once():
    text = (
        "- One\n```http\nGET /a/{id}\nHTTP/1.1 200\n\nGET /b\nHTTP/1.1 2\n```\n"
        "- Two\n```steps\nA | clik\nB | fill\n```\n"
        + expecting("[{{tpyo}}]")
        + sending("# @as reader\nPOST http://other.example/{{secret}}\n\n< ./gone.txt")
    )
    with pytest.raises(InputError) as raised:
        checked(text)
    lines = [int(each.split(":")[1]) for each in str(raised.value).split("\n")]
    assert lines == [3, 7, 11, 12, 20, 24, 25, 25, 27]
    assert raised.value.line == 3


@pytest.mark.parametrize(
    ("comment", "said"),
    [
        ("# retry for 10 seconds", "write `# @within 10s`"),
        ("// within 10s", "write `# @within 10s`"),
        ("# as an admin", "write `# @as reader`"),
        ("# The reply must not contain a password", "{{$absent}}"),
        ("# @witin 10s", "@witin means nothing here. Did you mean `# @within 10s`?"),
        ("# @name login", "@name means nothing here."),
    ],
)
def test_a_comment_that_looks_like_an_order_gets_a_warning(comment, said):
    warnings = []
    checked(sending(f"{comment}\nGET /a"), warnings.append)
    assert [(each.startswith("t.md:3: warning: "), said in each) for each in warnings] == [(True, True)]


@pytest.mark.parametrize(
    ("array", "count"),
    [
        ('[{"n": {{$not 1}}}, ...]', 1),
        ('[{"id": 2, "n": {{$not 1}}}, ...]', 0),
        ("[{{$each}}, {{$not 1}}]", 0),
    ],
)
def test_an_exclusion_that_any_other_item_would_satisfy_gets_a_warning(array, count):
    warnings = []
    checked(expecting(array), warnings.append)
    assert ["[{{$each}}, item]" in each for each in warnings] == [True] * count


def test_other_comments_get_none():
    warnings = []
    checked(sending("# Wait for the job\n# @within 2s\n# Read it as before\nGET /a"), warnings.append)
    assert warnings == []


@pytest.mark.parametrize(
    "typed",
    [
        "# @within 90s\n# @as reader\nGET /b",
        "###\n//@within: 1.5 min\n\n# @AS reader\n# Then read it\nGET /b",
        "GET /b\n# @as reader\nAccept: a/b\n\n# @within 90000ms",
    ],
)
def test_a_directive_belongs_to_the_request_beside_it(typed):
    first = "GET /a\nHTTP/1.1 200\nContent-Type: text/plain\n\nTea\n\n"
    one, other = parse_ticket(sending(first + typed)).examples[0].actions
    assert (one.request.within, one.request.role, one.response.body) == (0, "", "Tea")
    assert (other.request.within, other.request.role, other.request.body) == (90, "reader", "")


def test_an_example_in_a_quote_is_read_and_other_quotes_stay_prose():
    text = "- One\n  > Ann wrote:\n  > ```pycon\n  > >>> 1 + 1\n  > 2\n  > ```\n\n  > - Not a criterion\n"
    [criterion] = parse_ticket(text).criteria
    assert [(each.source, each.expected, each.line) for each in criterion.example.actions] == [
        ("1 + 1", "2", 4)
    ]


def test_a_no_break_space_in_a_header_is_a_space():
    [exchange] = parse_ticket(sending("GET /a\nX-Key\xa0:\xa0Bearer\xa0abc")).examples[0].actions
    assert [(each.name, each.value) for each in exchange.request.headers] == [("X-Key", "Bearer abc")]
