"""Matchers and directives can be edited at a gate, and bind whoever writes the next document."""

from dataclasses import replace

import pytest

from qagpt.authors.rules.edits import refuse_uncompilable
from qagpt.documents.checks.run import check
from qagpt.documents.context import CheckContext
from qagpt.documents.kinds import Kind
from qagpt.errors import InputError
from tests.support.rules import brief_for, compiled, errors, findings

TICKET = """- A job ends
```http
# @within 10s
GET /jobs/7

HTTP/1.1 200
X-Left: {{$at_least 25}}

{"id": "{{$uuid}}", "error": {{$absent}}, "total": {{$above 40}}, "tags": ["new", ...]}
{{$not "secret"}}
```
"""
BRIEF = brief_for(TICKET)


@pytest.fixture(scope="module")
def documents():
    return compiled(BRIEF)


def test_the_scenario_says_it_in_words(documents):
    [feature] = documents[Kind.TEST_CASES].values()
    assert "And it is repeated until the response is as expected, within 10 seconds\n" in feature
    assert "And the response header X-Left is at least 25\n" in feature
    assert 'And the response body does not contain "secret"\n' in feature


def test_edits_at_the_gates_reach_the_test():
    edits = {
        Kind.SPEC: [("$above 40", "$below 41"), ("10s", "20s")],
        Kind.TEST_CASES: [
            ("is at least 25", "is an integer"),
            ("20 seconds", "1 minute"),
            ('"secret"', '"key"'),
        ],
    }
    code = compiled(BRIEF, edits=edits)[Kind.CODE]["tests/test_items.py"]
    for said in ("Is.below(41)", "within(60)", '"X-Left", Is.integer', 'Is.other_than("key")'):
        assert said in code


@pytest.mark.parametrize(
    ("kind", "edit", "message"),
    [
        (Kind.SPEC, ("```http", "```htp"), r"spec.md:\d+: a block marked `htp` is not run"),
        (
            Kind.SPEC,
            ('{"id"', '"id"'),
            r"spec.md:\d+: the expected body is not valid JSON \(it has no opening",
        ),
        (Kind.TEST_CASES, ('{"id"', '"id"'), r"feature:14: the expected body is no JSON object"),
        (Kind.TEST_CASES, ("at least 25", "plenty"), r"feature:11: the rules author does not know"),
        (Kind.TEST_CASES, ("at least 25", "at least some"), r"feature:11: some is not a number"),
    ],
)
def test_a_slip_in_an_edit_is_refused(kind, edit, message):
    edited = compiled(BRIEF, kind, {kind: [edit]})
    with pytest.raises(InputError, match=message):
        refuse_uncompilable(kind, edited[kind], edited)


@pytest.mark.parametrize(
    ("kind", "old", "new", "lost"),
    [
        (Kind.SPEC, "{{$uuid}}", "{{any}}", "$uuid"),
        (Kind.SPEC, "# @within 10s\n", "", "@within"),
        (Kind.TEST_CASES, '"error": {{$absent}}, ', "", "$absent"),
        (Kind.TEST_CASES, "$above 40", "$above 4", "number 40"),
        (Kind.TEST_CASES, "is at least 25", "is at most 25", "$at_least"),
        (Kind.CODE, "Is.uuid", "Is.string", "$uuid"),
        (Kind.CODE, "Is.above(40)", "Is.below(40)", "$above"),
        (Kind.CODE, 'other_than("secret")', 'other_than("nothing")', '"secret"'),
    ],
)
def test_a_model_may_not_lose_one(documents, kind, old, new, lost):
    context = CheckContext(TICKET, approved=documents)
    files = {path: text.replace(old, new) for path, text in documents[kind].items()}
    before, after = (
        [each.message for each in check(kind, one, context) if each.blocks]
        for one in (documents[kind], files)
    )
    assert [message for message in after if lost in message and message not in before]


@pytest.mark.parametrize(
    ("written", "weaker"),
    [('[{{$each}}, {"n": 1}]', '[{"n": 1}, ...]'), ('{{$one_of "new", "old"}}', "{{$string}}")]
    + [(f"{{{{${name}}}}}", "{{any}}") for name in ("not_empty", "array", "object")],
)
def test_a_model_may_not_weaken_what_is_said_of_a_whole_value(written, weaker):
    ticket = f'- A job\n```http\nGET /jobs/7\n\nHTTP/1.1 200\n\n{{"v": {written}}}\n```\n'
    documents = compiled(brief_for(ticket), Kind.TEST_CASES)
    files = {path: text.replace(written, weaker) for path, text in documents[Kind.TEST_CASES].items()}
    found = check(Kind.TEST_CASES, files, CheckContext(ticket, approved=documents))
    assert [
        each for each in found if each.blocks and written.strip("[{").split()[0].strip("},") in each.message
    ]


def test_an_idle_comment_is_a_warning_at_the_spec_gate():
    brief = brief_for(TICKET.replace("# @within 10s", "# poll for 10 seconds"))
    [found] = [each for each in findings(brief, compiled(brief, Kind.SPEC)) if each.rule == "idle-comment"]
    assert (found.blocks, "@within" in found.remedy) == (False, True)


def test_json_that_is_nested_to_the_limit_compiles():
    body = '{"a": ' * 100 + "{{$above 1}}" + "}" * 100
    brief = replace(
        BRIEF, ticket=brief_for(f"- Deep\n```http\n# @within 1s\nGET /\nHTTP/1.1 200\n\n{body}\n```").ticket
    )
    assert errors(brief, compiled(brief)) == []
