"""Any value in an example goes through the spec and the Gherkin, and arrives unchanged as data."""

import json
import re
from urllib.parse import unquote

import httpx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qagpt.authors.rules.code import compile_project
from qagpt.codegen.carried import support_source
from qagpt.documents.kinds import Kind
from qagpt.target import Target
from tests.support.rules import brief_for, compiled

TRICKY = [
    '"',
    "'",
    '"""',
    "'''",
    "\\",
    "{",
    "}",
    "{0}",
    "`",
    "```",
    "|",
    "<value>",
    "#",
    "%s",
    "/",
    "?",
    "é",
    " ",
]
TRICKY += ["\\N{", "');raise SystemExit#", "{exit()}", "\u2028", "\t"]
PIECES = st.sampled_from(TRICKY) | st.text(
    st.characters(codec="utf-8", exclude_characters="\r\n"), max_size=4
)
LINES = st.lists(PIECES, max_size=6).map("".join).filter(lambda text: not re.search(r"\{\{[^{}]+\}\}", text))
SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | LINES
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(LINES, inner), max_leaves=4)
quick = settings(max_examples=25)
SUPPORT = {"__name__": __name__}
exec(support_source(), SUPPORT)


def generated_test(ticket):
    features = compiled(brief_for(ticket), Kind.TEST_CASES)[Kind.TEST_CASES]
    source = compile_project(features, Target(), "tests").module({"TC_ITEMS_001": "test"})
    namespace = dict(SUPPORT)
    exec(re.sub(r"(?m)^from \.http_support import .*", "", source), namespace)
    return namespace["test"]


def echoing(requests):
    def answer(request):
        requests.append(request)
        return httpx.Response(200, content=request.content)

    return SUPPORT["prepared"](
        httpx.Client(base_url="http://127.0.0.1", transport=httpx.MockTransport(answer))
    )


@quick
@given(value=VALUES, title=LINES)
def test_a_json_value_is_sent_and_expected_unchanged(value, title):
    body = json.dumps({"value": value, "mixed": f"{value} {{{{unique}}}}"}, ensure_ascii=False)
    requests = []
    test = generated_test(f"- It {title}\n```http\nPUT /\n\n{body}\n\nHTTP/1.1 200\n\n{body}\n```")
    test(api=echoing(requests), unique="u1")
    assert json.loads(requests[0].content) == {"value": value, "mixed": f"{value} u1"}


@quick
@given(LINES)
def test_a_cell_reaches_the_path_the_query_and_the_body_unchanged(text):
    cell, requests = f"a{text}z", []
    table = "| value |\n|-|\n| " + cell.replace("|", "\\|") + " |"
    test = generated_test(
        '- It\n```http\nPUT /a/{{value}}?q={{value}}\n\n["{{value}}"]\n\nHTTP/1.1 200\n```\n' + table
    )
    (row,) = test.pytestmark[0].args[1]
    test(echoing(requests), *row.values)
    segments = requests[0].url.raw_path.decode().partition("?")[0].split("/")
    assert list(map(unquote, segments)) == ["", "a", cell]
    assert dict(requests[0].url.params) == {"q": cell}
    assert json.loads(requests[0].content) == [cell]


@quick
@given(LINES)
def test_a_cell_is_never_run_as_python(text):
    cell, seen = f"exit({text})", []
    table = "| value |\n|-|\n| " + cell.replace("|", "\\|") + " |"
    test = generated_test("- It\n```pycon\n>>> seen.extend([{{value}}, f'{1}{{value}}'])\n```\n" + table)
    test.__globals__["seen"] = seen
    (row,) = test.pytestmark[0].args[1]
    test(*row.values)
    assert seen == [cell, f"1{cell}"]


def test_an_empty_cell_is_sent_as_an_empty_value():
    requests = []
    test = generated_test("- It\n```http\nGET /?q={{2nd}}\nHTTP/1.1 200\n```\n| 2nd |\n|-|\n| |\n| a |")
    for row in test.pytestmark[0].args[1]:
        test(echoing(requests), *row.values)
    assert [request.url.query for request in requests] == [b"q=", b"q=a"]


def test_cells_that_the_client_would_refuse_or_resolve_are_sent():
    requests = []
    table = "| part | token |\n|-|-|\n| .. | |\n| a | Zoë |"
    test = generated_test("- It\n```http\nGET /a/{{part}}\nX-Key: Key {{token}}\nHTTP/1.1 200\n```\n" + table)
    for row in test.pytestmark[0].args[1]:
        test(echoing(requests), *row.values)
    sent = [(request.url.raw_path, request.headers["X-Key"]) for request in requests]
    assert sent == [(b"/a/%2E%2E", "Key"), (b"/a/a", "Key Zoë")]


def test_a_secret_named_only_in_a_response_is_compared_when_the_test_runs(monkeypatch):
    monkeypatch.setenv("QAGPT_VAR_OWNER", "ann")
    test = generated_test('- It\n```http\nPUT /\n\n["ann"]\n\nHTTP/1.1 200\n\n["{{owner}}"]\n```')
    test(echoing([]))
    monkeypatch.setenv("QAGPT_VAR_OWNER", "bob")
    with pytest.raises(AssertionError, match="is 'ann', not 'bob'"):
        test(echoing([]))
