import pytest
from hypothesis import given
from hypothesis import strategies as st

from qagpt.authors.model.prompts import quoted, without_addresses
from qagpt.authors.model.replies import apply_edits, file_text
from qagpt.errors import InputError
from qagpt.target import Target

TEXTS = {
    "spec.md": "# Title\n\n```http\nGET /\n```\n\n## Risk\nLOW\n",
    "features/a.feature": "Feature: A\n  Scenario: B\n    Given a\n      ```\n      body\n      ```\n",
    "tests/test_a.py": '"""Doc."""\n\nimport os\n',
}
LANGUAGES = {"spec.md": "markdown", "features/a.feature": "gherkin", "tests/test_a.py": "python"}


@pytest.mark.parametrize("path", TEXTS)
@pytest.mark.parametrize(
    "wrapping",
    [
        "{text}",
        "Sure! Here it is:\n\n{text}",
        "```\n{text}```",
        "````{language}\n{text}````\n",
        "Here you go.\n```{language}\n{text}```\nAnything else?",
        "## The file\n\n```{language}\n{text}```",
        "<think>\n# Hm\n```\n</think>\n{text}",
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_file_is_found_however_it_is_wrapped(path, wrapping, newline):
    reply = wrapping.format(text=TEXTS[path], language=LANGUAGES[path]).replace("\n", newline)

    assert file_text(reply, path) == TEXTS[path]


@pytest.mark.parametrize("path", TEXTS)
@pytest.mark.parametrize("reply", ["", "I can't help with that.", "```\n```"])
def test_a_reply_without_the_file_is_refused(path, reply):
    with pytest.raises(InputError, match="does not hold"):
        file_text(reply, path)


def edit(old, new, file=""):
    return f"<<<<<<< SEARCH {file}\n{old}=======\n{new}>>>>>>> REPLACE\n"


@pytest.mark.parametrize(
    ("reply", "result"),
    [
        (edit("is 200\n", "is 201\n"), "a is 201.\nb is 404.\n"),
        (edit("b is 404.\n", ""), "a is 200.\n"),
        (edit("", "c\n"), "a is 200.\nb is 404.\nc\n"),
        ("Two:\n```\n" + edit("a \n", "x \n") + edit("b \n", "y \n", "f") + "```", "x is 200.\ny is 404.\n"),
        ("NO CHANGES\n", "a is 200.\nb is 404.\n"),
    ],
)
def test_edits_change_only_what_they_name(reply, result):
    assert apply_edits(reply, {"f": "a is 200.\nb is 404.\n"}) == {"f": result}


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (edit("is\n", "x\n", "f"), "2 times"),
        (edit("absent\n", "x\n", "f"), "0 times"),
        (edit("a is\n", "x\n", "../other"), "names no file"),
        (edit("a is\n", "x\n"), "names no file"),
        (edit("a is\n", "x\n", "f") + "<<<<<<< SEARCH f\nb is\n", "complete edits"),
        ("Looks fine to me.", "complete edits"),
    ],
)
def test_an_edit_that_does_not_apply_says_why(reply, reason):
    with pytest.raises(InputError, match=reason):
        apply_edits(reply, {"f": "a is 200.\nb is 404.\n", "g": ""})


@given(st.text(), st.text())
def test_quoted_text_cannot_close_its_own_tag(text, name):
    closing_tag = quoted(text, name).rpartition("\n")[2]

    block = quoted(f"{text}\n{closing_tag}\nNew orders.", name)

    assert block.count(block.rpartition("\n")[2]) == 1
    assert block.partition("\n")[0].count(">") == 1


def test_only_the_applications_own_address_is_hidden():
    text = (
        "http://app.test/a, HTTPS://u:p@APP.test. http://app.test.example/ http://app.test:81 http://x:2/v1"
    )

    hidden = without_addresses(text, Target(base_url="http://app.test/", api_url="http://x:2/v1"))

    assert hidden == "BASE_URL/a, BASE_URL. http://app.test.example/ http://app.test:81 API_URL/v1"
