import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from qagpt.errors import InputError
from qagpt.notation.parsed_ticket import parse_ticket
from qagpt.trackers.jira.adf import Node, adf_to_markdown
from qagpt.trackers.jira.languages import language_of
from qagpt.trackers.jira.wiki import wiki_to_markdown

HTTP = 'POST /users\nContent-Type: application/json\n\n{"id": {{id}}, "a": "*b*"}\n\nHTTP/1.1 201 Created'
STEPS = "/login | open\nName | fill | {{name}}\nLog in\nWelcome | expect_text"
PYCON = ">>> [1, 2][-1]\n2"


def node(kind, *content, **attrs):
    children = [Node(type="text", text=child) if isinstance(child, str) else child for child in content]
    return Node(type=kind, content=children, attrs=attrs)


def marked(text, *marks):
    return Node(type="text", text=text, marks=[node(mark) for mark in marks])


def row(*cells):
    return node("tableRow", *(node("tableCell", node("paragraph", cell)) for cell in cells))


def parsed(markdown):
    return MarkdownIt("commonmark").enable("table").parse(markdown)


def fences(markdown):
    return [token.content for token in parsed(markdown) if token.type == "fence"]


def cells(markdown):
    tokens = parsed(markdown)
    return [tokens[at + 1].content for at, token in enumerate(tokens) if token.type == "td_open"]


@pytest.mark.parametrize(
    ("wiki", "markdown"),
    [
        ("h2. *Acceptance* criteria", "## Acceptance criteria"),
        ("*bold* _soft_ -gone- {color:red}red{color}", "**bold** *soft* ~~gone~~ red"),
        ("a_b_c 2*3*4 e-mail -5 to -1 __init__ /a/*/b/*", "a_b_c 2*3*4 e-mail -5 to -1 __init__ /a/*/b/*"),
        (r"{{user_name}} \{\{id\}\} \{{id}} u{{unique}}", "{{user_name}} {{id}} {{id}} u{{unique}}"),
        (r"{{GET /a/\{id\}}} {{/a/{{id}}}} {{{}a.b{}}}", "`GET /a/{id}` `/a/{{id}}` `a.b`"),
        ("{{first name}} {{color}} {{code}} {{quote}}", "{{first name}} {{color}} {{code}} {{quote}}"),
        (
            "[docs|https://a.example/x_y_] [https://a.example] [1]",
            "[docs](https://a.example/x_y_) https://a.example [1]",
        ),
        ("* a\n** b\n*# c\n* d", "- a\n\n  - b\n\n  1. c\n- d"),
        ("# a\nmore\n# b\n\nafter", "1. a\n   more\n2. b\n\nafter"),
        (
            "||*a*||b||\n| |x\\|y|\n|[l|https://a.example]|{{v}}|",
            "| a | b |\n| --- | --- |\n|  | x\\|y |\n| l | {{v}} |",
        ),
        ("{panel:title=Setup|bgColor=#fff}\ntext\n{panel}", "## Setup\n\ntext"),
        ("a {code:title=x|language=json}{}{code} b", "a\n\n```json\n{}\n```\n\nb"),
        ("{code}\nnever closed", "```\nnever closed\n```"),
        ("<!-- a\n===\nb \\\\ c", "\\<!-- a\n\\===\nb\nc"),
        (
            "## Typed\n- a\n  ```steps\n  Save\n  ```\n|a|\n|---|\n|1|",
            "## Typed\n\n- a\n\n  ```steps\n  Save\n  ```\n\n  | a |\n  | --- |\n  | 1 |",
        ),
    ],
)
def test_wiki_markup(wiki, markdown):
    assert wiki_to_markdown(wiki) == markdown


@pytest.mark.parametrize(
    ("adf", "markdown"),
    [
        (node("paragraph", marked("a ", "strong"), marked("x`y", "em", "code")), "**a** *`` x`y ``*"),
        (
            node("paragraph", node("mention", text="@Ops"), " by ", node("date", timestamp="86400000")),
            "@Ops by 1970-01-02",
        ),
        (node("taskList", node("taskItem", "a"), node("taskList", node("taskItem", "b"))), "- a\n  - b"),
        (node("expand", node("newKind", node("paragraph", "kept")), title="More"), "More\n\nkept"),
        (node("blockquote", node("paragraph", "a"), node("paragraph", "b")), "> a\n> \n> b"),
        (node("codeBlock", ">>>\xa0f()", language="python"), "```pycon\n>>> f()\n```"),
    ],
)
def test_adf(adf, markdown):
    assert adf_to_markdown(node("doc", adf)) == markdown


@pytest.mark.parametrize(
    ("code", "label", "language"),
    [
        (HTTP, "", "http"),
        (HTTP, "json", "http"),
        (STEPS, "java", "steps"),
        ("/ | open\nName | fil | x", "", "steps"),
        (PYCON, "Python", "pycon"),
        ("GET /users", "", ""),
        ("ls | type", "bash", "bash"),
        ("a | b\nc || d", "", ""),
        ("Save", "steps", "steps"),
        ("x", "a`\nb", ""),
    ],
)
def test_only_a_block_that_is_plainly_an_example_becomes_one(code, label, language):
    assert language_of(code, label) == language


def test_examples_written_in_jira_are_criteria_with_examples():
    wiki = (
        f"h2. Acceptance criteria\r\n * Creates\r\n{{code:java}}\n{HTTP}{{code}}\n||id||\n|1|\n\n"
        f" * Signs in\n\n{{noformat}}{STEPS}{{noformat}}\n * Adds\n{{code:python}}{PYCON}{{code}}"
    )
    adf = node(
        "doc",
        node("heading", "Acceptance criteria", level=2),
        node("bulletList", node("listItem", node("paragraph", "Creates"), node("codeBlock", HTTP))),
        node("table", row(marked("id", "strong")), row("1")),
        node("bulletList", node("listItem", node("paragraph", "Signs in"))),
        node("codeBlock", STEPS),
        node("bulletList", node("listItem", node("paragraph", "Adds"), node("codeBlock", PYCON))),
    )
    for markdown in (wiki_to_markdown(wiki), adf_to_markdown(adf)):
        assert fences(markdown) == [f"{code}\n" for code in (HTTP, STEPS, PYCON)]
        assert re.findall(r"```(\w+)", markdown) == ["http", "steps", "pycon"]
        assert cells(markdown) == ["1"]
        assert len(parse_ticket(markdown, "SHOP-12").criteria) == 3


def test_an_exchange_may_be_spread_over_blocks_and_a_cleanup_needs_no_response():
    ticket = parse_ticket(
        wiki_to_markdown(
            "h2. Acceptance criteria\n* Reads\n{code:java}GET /a{code}\n{code:java}HTTP/1.1 200 OK{code}\n"
            '{code:java}{"n": 1}{code}\nh2. Cleanup\n{code:java}DELETE /a{code}'
        )
    )
    assert ticket.examples[0].actions[0].response.json == {"n": 1}
    assert str(ticket.cleanup.actions[0].request) == "DELETE /a"


def test_a_list_past_the_nesting_limit_is_refused():
    assert wiki_to_markdown("\n".join(f"{'*' * depth} a" for depth in range(1, 101))).count("- a") == 100
    with pytest.raises(InputError, match="100 levels"):
        wiki_to_markdown("*" * 101 + " a")


PIECES = [
    "```",
    "~~~",
    "*",
    "_",
    "-",
    "#",
    "|",
    "\\",
    "{{a}}",
    "{",
    "}",
    "[",
    "]",
    "<pre>",
    "h1. ",
    " ",
    "\n",
    "é",
]
noise = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)
code = noise.map(lambda text: f"a{text}z")


@given(code, st.integers(0, 3), st.sampled_from(["code", "noformat"]))
def test_any_code_survives_wiki_markup_at_any_depth(text, depth, macro):
    items = "".join(f"{'#' * level} item\n" for level in range(1, depth + 1))
    assert fences(wiki_to_markdown(f"{items}{{{macro}}}\n{text}\n{{{macro}}}")) == [text + "\n"]


@given(
    noise, code, st.lists(st.sampled_from(["bulletList", "orderedList", "panel", "blockquote"]), max_size=3)
)
def test_any_code_survives_adf_after_any_text(before, text, wrappers):
    content = [node("paragraph", "a", node("hardBreak"), before), node("codeBlock", text)]
    for kind in wrappers:
        content = [node(kind, node("listItem", *content))]
    assert fences(adf_to_markdown(node("doc", *content))) == [text + "\n"]


@given(st.lists(code.filter(lambda text: "\n" not in text), min_size=1, max_size=3))
def test_any_value_survives_an_adf_table(values):
    assert cells(adf_to_markdown(node("table", row(*["h"] * len(values)), row(*values)))) == values


@given(st.lists(st.text("ab*_-|{}[]é", min_size=1), min_size=1, max_size=3))
def test_any_escaped_value_survives_a_wiki_table(values):
    escaped = [re.sub(r"[^abé]", r"\\\g<0>", value) for value in values]
    assert cells(wiki_to_markdown(f"{'||h' * len(values)}||\n|{'|'.join(escaped)}|")) == values


@given(st.lists(noise, min_size=1, max_size=5))
def test_no_word_is_lost_among_any_wiki_markup(noises):
    markdown = wiki_to_markdown("".join(f"{text}\n\nword{at}\n\n" for at, text in enumerate(noises)))
    assert re.findall(r"word(\d)", markdown) == [str(at) for at in range(len(noises))]
