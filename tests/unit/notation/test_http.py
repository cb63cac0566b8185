import pytest

from qagpt.errors import InputError
from qagpt.notation.http_blocks import parse_http
from qagpt.notation.variables import Variable

CLEAN = (
    'POST /a?x=1\nAccept: a/b\n\n{"n": 1}\n\nHTTP/1.1 201 Created\n\n{"n": 1}\n\nGET /b\n\nHTTP/1.1 200 OK'
)
TYPED = {
    "clean": CLEAN,
    "version after the path": CLEAN.replace("x=1", "x=1 HTTP/1.1"),
    "separators": "### Make it\n" + CLEAN.replace("GET /b", "###\n# Then read it\nGET /b"),
    "comments": CLEAN.replace("GET /b\n", "# Then read it\nGET /b\n\n// It is there\n"),
    "no empty lines": CLEAN.replace("\n\n", "\n"),
    "many empty lines": CLEAN.replace("\n\n", "\n\n \n\n"),
    "lower case": CLEAN.replace("POST", "post").replace("GET", "get").replace("HTTP", "http"),
    "short status lines": CLEAN.replace("HTTP/1.1 201 Created", "HTTP 201").replace("1.1 200 OK", "2 200"),
    "no-break spaces": CLEAN.replace(" ", "\xa0"),
    "query on its own line": CLEAN.replace("?x=1", "\n  ?x=1"),
    "tight header": CLEAN.replace("Accept: a/b", "Accept:a/b  "),
}


@pytest.mark.parametrize("text", TYPED.values(), ids=TYPED)
def test_a_block_reads_the_same_however_it_was_typed(text):
    first, second = parse_http(text)
    assert (str(first.request), first.request.json, first.response.status) == ("POST /a?x=1", {"n": 1}, "201")
    assert [(header.name, header.value) for header in first.request.headers] == [("Accept", "a/b")]
    assert first.response.json == {"n": 1}
    assert (str(second.request), second.request.body, second.response.status) == ("GET /b", "", "200")


@pytest.mark.parametrize(("header", "body"), [("", ""), ("Content-Type: text/markdown", "# Tea")])
def test_a_comment_before_the_next_request_is_no_body_unless_the_body_is_text(header, body):
    first, last = parse_http(f"GET /a\nHTTP/1.1 200\n{header}\n\n# Tea\nGET /b\nHTTP/1.1 200\n\n# HELP up")
    assert (first.response.body, last.response.body) == (body, "# HELP up")


def test_a_bare_variable_is_a_value_and_a_quoted_one_is_text():
    (exchange,) = parse_http('PUT /a\n\n{"a":{{x}},"b":["{{y}} NaN",{{ Z }}]}\n\nHTTP/1.1 200')
    assert exchange.request.json == {"a": Variable("x"), "b": ["{{y}} NaN", Variable("z")]}


def test_a_request_may_send_broken_json_on_purpose():
    (exchange,) = parse_http('PUT /a\nContent-Type: application/json\n\n{"a": \n\nHTTP/1.1 400')
    assert (exchange.request.json, exchange.request.body) == (None, '{"a":')


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("GET /a", 't.md:10: the response has no status line. Add one, such as "HTTP/1.1 200 OK".'),
        ("GET /a\n\n200 OK", 't.md:12: "200 OK" is not a status line.'),
        ("\nfetch it", "t.md:11: this is not a request line."),
        ('PUT /a\n\n{"a": 1,}\n\nHTTP/1.1 400', "t.md:12: the body is not valid JSON"),
        ("GET /a/{id}\nHTTP/1.1 404", "t.md:10: {id} in the path is a placeholder."),
        ("GET /a/:id/b\nHTTP/1.1 404", "t.md:10: :id in the path is a placeholder."),
        ("GET /a/../b\nHTTP/1.1 404", "t.md:10: the client would resolve .. itself."),
        ("GET /a?q=C#\nHTTP/1.1 200", "t.md:10: a # and what follows it are never sent."),
        ("DELETE /a\nHTTP/1.1 204\n\n(empty)", "t.md:13: a 204, a 304 and the answer to HEAD have no body."),
        (
            'GET /a\nHTTP/1.1 200\n\n{"a": 1, "a": 2}',
            "t.md:13: the expected body is not valid JSON (the field",
        ),
        ("HTTP/1.1 200 OK", "t.md:10: the response follows no request."),
        ("POST /a\nname=tea\n\nHTTP/1.1 200", "t.md:11: this is not a header."),
        ('GET /a\n\nHTTP/1.1 200\n\n{"a": 1,\n ...}', "t.md:15: the expected body is not valid JSON"),
        (
            "GET /a\n\nHTTP/1.1 200\n\n" + "[" * 101,
            "t.md:14: the value is nested deeper than the limit of 100",
        ),
    ],
    ids=lambda value: value[:30],
)
def test_a_malformed_block_is_refused_with_its_line(text, message):
    with pytest.raises(InputError) as raised:
        parse_http(text, "t.md", 10)
    assert str(raised.value).startswith(message)


def test_json_that_is_expected_with_a_204_is_kept_so_that_its_test_fails():
    [exchange] = parse_http('DELETE /a\n\nHTTP/1.1 204\n\n{"n": 1}', "t.md")
    assert exchange.response.json == {"n": 1}
