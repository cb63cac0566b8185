"""Each thing that a response can be said to be passes and is proven, or fails with both values."""

from base64 import b64encode
from hashlib import sha256

import pytest

from qagpt.documents.kinds import Kind
from qagpt.runtime.support.api.matchers import MATCHERS
from tests.integration.browser.test_sign_in_matching import signs_in
from tests.support.jobs import by_name, run_files
from tests.support.mirror import giving, mirror
from tests.support.rules import brief_for, compiled, errors, run_pytest
from tests.support.site import serve_site

UUID = "3f2b8c1e-9d4a-4b6f-8a57-0c1d2e3f4a5b"
PICTURE = bytes(range(256)) * 3 + b"\r\n"
NOTES = "Zoë\nsecond line\n".encode()
FILES = {"shot.png": PICTURE, "data/notes.txt": NOTES}


def field(actual, expected):
    body = "{}" if actual is None else f'{{"v": {actual}}}'
    return f'{giving(body)}\n\nHTTP/1.1 200\n\n{{"v": {expected}}}'


def header(actual, expected):
    return f"{giving('{}', **({} if actual is None else {'X_A': actual}))}\n\nHTTP/1.1 200\nX-A: {expected}"


def text(actual, expected, content_type="text/html"):
    return f"{giving(actual, type=content_type)}\n\nHTTP/1.1 200\n\n{expected}"


def sending(request, expected):
    return f"POST /facts\n{request}\n\nHTTP/1.1 200\n\n{expected}"


def job(options, within):
    return f'# @within {within}\nGET /job?id={{{{unique}}}}&{options}\n\nHTTP/1.1 200\n\n{{"state": "done"}}'


# Where it stands, what is expected, a value that fits, one that doesn't, and what the failure then says.
PAIRS = {
    "absent": (field, "{{$absent}}", None, "null", "should be absent, but is null"),
    "string": (field, '"{{$string}}"', '"a"', "null", "should be a string, but is null"),
    "number": (field, "{{$number}}", "1.5", "true", "should be a number, but is true"),
    "integer": (field, "{{$integer}}", "2", "2.5", "should be an integer, but is 2.5"),
    "boolean": (field, "{{$boolean}}", "false", "0", "should be a boolean, but is 0"),
    "array": (field, "{{$array}}", "[]", "{}", "should be an array, but is {}"),
    "object": (field, "{{$object}}", "{}", "[]", "should be an object, but is []"),
    "not_empty": (field, "{{$not_empty}}", "[0]", "null", "should be not empty, but is null"),
    "one_of": (field, '{{$one_of "a", 2}}', "2", '"b"', "should be one of ['a', 2], but is 'b'"),
    "one_of in a header": (header, '{{$one_of "a", "b"}}', "b", "ab", "one of ['a', 'b'], but is 'ab'"),
    "each": (
        field,
        '[{{$each}}, {"n": 1}]',
        '[{"n": 1}, {"n": 1}]',
        '[{"n": 1}, {"n": 2}]',
        "[1].n is 2, not 1",
    ),
    "each of none": (field, "[{{$each}}, {{$above 0}}]", "[1]", "[]", "an array with items, but is []"),
    "not in an array": (field, '{{$not "a"}}', '["b"]', '["b", "a"]', "other than 'a', but is ['b', 'a']"),
    "uuid": (field, "{{$uuid}}", f'"{UUID}"', f'"{UUID}0"', f"should be a UUID, but is '{UUID}0'"),
    "datetime": (
        field,
        "{{$datetime}}",
        '"2031-02-28T10:00:00.5Z"',
        '"2031-02-30T10:00:00Z"',
        "datetime, but is '2031",
    ),
    "matches": (field, r"{{$matches ^v\d{2}$}}", '"v12"', '"v123"', r"matching ^v\d{2}$, but is 'v123'"),
    "matches in quotes": (field, r'"{{$matches ^v\\d+$}}"', '"v1"', '"v"', r"matching ^v\d+$, but is 'v'"),
    "above": (field, "{{$above 0}}", "0.001", "0", "should be above 0, but is 0"),
    "below": (field, "{{$below 10}}", "9", '"9"', "should be below 10, but is '9'"),
    "at_least": (
        field,
        "{{$at_least 1}}",
        "1",
        "0.99999999999999999999",
        "least 1, but is 0.99999999999999999999",
    ),
    "at_most": (field, "{{$at_most 5.50}}", "5.5", "6", "should be at most 5.5, but is 6"),
    "length": (field, "{{$length 3}}", "[1, 2, 3]", "[1, 2]", "of length 3, but is of length 2: [1, 2]"),
    "not": (field, '{{$not "draft"}}', '"live"', '"draft"', "other than 'draft', but is 'draft'"),
    "not when missing": (
        field,
        '"{{$not "draft"}}"',
        '"live"',
        None,
        "no field 'v', which should be other than",
    ),
    "not in curly quotes": (field, "{{$not “7”}}", "8", "7", "other than '7', but is 7"),
    "contains": (
        field,
        '{{$contains "paid"}}',
        '"All paid."',
        '"unpaid"',
        "containing 'paid', but is 'unpaid'",
    ),
    "among others": (
        field,
        '[{"n": 2}, ...]',
        '[{"n": 1}, {"n": 2}]',
        '[{"n": 1}]',
        "[{'n': 2}] among others, but is [{'n': 1}]",
    ),
    "twice among others": (
        field,
        "[{{$number}}, 1, ...]",
        '[1, "a", 2]',
        '[1, "a"]',
        "among others, but is [1, 'a']",
    ),
    "any_order": (
        field,
        "[{{$any_order}}, 1, 2]",
        "[2, 1]",
        "[2, 1, 1]",
        "just [1, 2], in any order, but is [2, 1, 1]",
    ),
    "inside a text": (
        field,
        '"/a/{{$uuid}}"',
        f'"/a/{UUID}"',
        '"/a/7"',
        "like '/a/' + <a UUID>, but is '/a/7'",
    ),
    "long fraction": (
        field,
        "1.000000000000000009",
        "1.0000000000000000090",
        "1.000000000000000001",
        "is 1.000000000000000001, not 1.000000000000000009",
    ),
    "short fraction": (field, "1.0", "1", "1.000000000000000001", "is 1.000000000000000001, not 1.0"),
    "literal": (
        field,
        '"Hi {{$literal name}}"',
        '"Hi {{name}}"',
        '"Hi Ann"',
        "is 'Hi Ann', not 'Hi {{name}}'",
    ),
    "absent header": (header, "{{$absent}}", None, "1", "X-A should be absent, but is '1'"),
    "number in a header": (header, "{{$above 2}}", "3", "2", "X-A should be above 2, but is '2'"),
    "not in any header": (
        header,
        '{{$not "Off"}}',
        ["a", "b"],
        ["a", "off"],
        "other than 'Off', but is 'off'",
    ),
    "not in a body": (
        text,
        'Hi\n{{$not "A & B"}}',
        "Hi A",
        "Hi A &amp; B",
        "not contain 'A & B', but is 'Hi A &amp; B'",
    ),
    "start of a word": (text, "valid", "Is valid", "Is invalid", "contain 'valid', but is 'Is invalid'"),
    "thousands": (
        text,
        "Total: 15",
        "Total: 15, due",
        "Total: 15,000",
        "'Total: 15', but is 'Total: 15,000'",
    ),
}
PART = '--b\nContent-Disposition: form-data; name="f"\n\n< ./shot.png\n--b--'
MULTIPART = PART.replace("\n", "\r\n").encode().replace(b"< ./shot.png", PICTURE)
HOLDS = {name: place(good, expected) for name, (place, expected, good, *_) in PAIRS.items()} | {
    "poll": job("after=3", "1.5s"),
    "whole file": sending(
        "\n< ./shot.png", f'{{"sha256": "{sha256(PICTURE).hexdigest()}", "type": "image/png"}}'
    ),
    "text file": sending("Content-Type: text/plain\n\n< data/notes.txt", f'{{"size": {len(NOTES)}}}'),
    "file in a part": sending(
        f"Content-Type: multipart/form-data; boundary=b\n\n{PART}",
        f'{{"sha256": "{sha256(MULTIPART).hexdigest()}"}}',
    ),
    "file comes back": "POST /echo\n\n< ./shot.png\n\nHTTP/1.1 200\n\n< ./shot.png",
    "digits are sent": sending("\n[1.000000000000000001, 10.50]", '{"text": "[1.000000000000000001,10.50]"}'),
    "digits are captured": field("12345678901234567.89", "{{total}}")
    + "\n\n"
    + sending("\n[{{total}}]", '{"text": "[12345678901234567.89]"}'),
    "variable as an argument": field("4", "{{before}}") + "\n\n" + field("5", "{{$above {{before}}}}"),
    "capture among others": field('[{"n": 1, "id": 7}, {"n": 2, "id": 8}]', '[{"n": 2, "id": {{id}}}, ...]')
    + "\n\n"
    + field("8", "{{id}}"),
    "json and a text": text('{"a": 1}', '{"a": 1}\n{{$not "secret"}}', "application/json"),
    "length of a body": text("[1, 2]", "{{$length 2}}", "application/json"),
    "secure cookie": giving("{}", Set_Cookie="s=1; Secure")
    + "\nHTTP/1.1 200\n\nGET /cookies\nHTTP/1.1 200\n\ns=1",
}
FAILS = {name: (place(bad, expected), said) for name, (place, expected, _, bad, said) in PAIRS.items()} | {
    "poll": (job("after=99", "0.3s"), "after 0.3 s, body.state is 'running', not 'done'"),
    "late": (job("after=1&delay=0.4", "0.2s"), "s, not at most 0.2 s"),
    "whole file": (sending("\n< ./shot.png", '{"size": 12}'), f"is {len(PICTURE)}, not 12"),
    "file comes back": ("POST /echo\n\nother\n\nHTTP/1.1 200\n\n< ./data/notes.txt", "b'other'"),
}
ROWS = f"""- rows
```http
{field('"a"', "{{expected}}")}
```
| row_id | expected |
|---|---|
| plain | "a" |
| matcher | {{{{$string}}}} |
| wrong | {{{{$absent}}}} |
"""


def criteria(prefix, examples):
    return "".join(f"- {prefix} {name}\n```http\n{http}\n```\n" for name, http in examples.items())


@pytest.fixture(scope="module")
def url():
    with mirror() as address:
        yield address


@pytest.fixture(scope="module")
def results(url):
    failing = {name: http for name, (http, _) in FAILS.items()}
    brief = brief_for(criteria("good", HOLDS) + criteria("bad", failing) + ROWS)
    brief.ticket.files = {name: b64encode(data).decode() for name, data in FILES.items()}
    documents = compiled(brief)
    assert errors(brief, documents) == []
    assert "noqa" not in "".join(documents[Kind.CODE].values())
    return by_name(run_files(documents[Kind.CODE], base_url=url, prove=True))


def test_every_matcher_has_a_pair():
    assert set(MATCHERS) <= set(PAIRS)


def test_what_holds_passes_and_is_proven(results):
    found = {name: results[f"good_{name.replace(' ', '_')}"] for name in HOLDS}
    wrong = {name: each.rca or each.proof_note for name, each in found.items() if each.proof != "proven"}
    assert wrong == {}


def test_what_does_not_hold_fails_with_the_expected_and_the_actual_value(results):
    found = {name: results[f"bad_{name.replace(' ', '_')}"] for name in FAILS}
    notes = {name: each.rca.notes if each.verdict == "fail" else each.verdict for name, each in found.items()}
    assert {name: said for name, said in notes.items() if FAILS[name][1] not in said} == {}


def test_a_cell_may_hold_a_matcher(results):
    verdicts = [results[f"rows[{row}]"].verdict for row in ("plain", "matcher", "wrong")]
    assert verdicts == ["pass", "pass", "fail"]


def test_a_sign_in_says_the_same(url):
    examples = {name: http for name, http in HOLDS.items() if "file" not in name}
    assert [name for name, http in examples.items() if not signs_in(url, http)] == []
    assert [name for name, (http, _) in FAILS.items() if signs_in(url, http)] == []


def test_a_value_that_is_nested_just_within_the_limit_runs(tmp_path):
    deep = '{"a": ' * 99 + "1" + "}" * 99
    brief = brief_for(f"- It is deep.\n```http\nGET /\n\nHTTP/1.1 200\n\n{deep}\n```\n")
    approved = compiled(brief)
    with serve_site() as site:
        site.pages["/"] = deep
        outcomes = run_pytest(approved[Kind.CODE], tmp_path, QAGPT_BASE_URL=site.url)

    assert (errors(brief, approved), [*outcomes.values()]) == ([], ["passed"])
