"""Roles in the profile, the ticket and the documents."""

import re

import pytest

from qagpt.authors.rules.edits import refuse_uncompilable
from qagpt.documents.kinds import Kind
from qagpt.errors import InputError
from qagpt.knowledge.profile_file import read_profile
from qagpt.notation.role_headers import headers_of
from qagpt.notation.suites.preflight import check_suite
from qagpt.runs.preflight import check_ticket
from qagpt.target import Role, SignIn, Target
from qagpt.ticket import Ticket
from tests.support.pipeline import ROOT
from tests.support.rules import brief_for, compiled, errors
from tests.support.suites import case, planned

CAPTURES = SignIn(http='POST /login\n\nHTTP/1.1 200 OK\n\n{"token": {{token}}}')
TARGET = Target(roles={"reader": Role(sign_in=CAPTURES), "editor": Role(sign_in=CAPTURES)})
GET = "```http\nGET /a\n\nHTTP/1.1 200 OK\n```\n"


def checked(text, target=TARGET):
    return check_ticket(Ticket(title="T", description=text, file="t.md"), target, [], will_run=False)


def profile(text, folder):
    (folder / "qagpt.toml").write_text(text)
    return read_profile(folder / "qagpt.toml")


def test_every_unknown_role_is_refused_with_its_line_and_the_known_ones():
    text = f"- One (as raeder)\n{GET}- Two\n```http\n# @as boss\nGET /a\n\nHTTP/1.1 200 OK\n```\n"
    text += "- Three\n```steps\n{{who}} | as\nHi | expect_text\n```\n| who |\n|---|\n| Reader |\n| guest |"

    with pytest.raises(InputError) as raised:
        checked(text)

    said = re.findall(r"t.md:(\d+): .* named (\w+)\. Its roles are reader, editor", str(raised.value))
    assert said == [("1", "raeder"), ("9", "boss"), ("22", "guest")]
    assert "Did you mean reader?" in str(raised.value)


def test_a_suite_with_an_unknown_role_is_refused():
    with pytest.raises(InputError, match=r"A: the profile has no role named boss\. Its roles are reader"):
        check_suite(planned(case("A", "Save\nboss | as\nHi | expect_text")), TARGET, [])


@pytest.mark.parametrize("words", ["(as before)", "(as JSON)", "(as a list)", "(as in the design)"])
def test_ordinary_words_in_brackets_name_no_role(words):
    assert checked(f"- One {words}\n{GET}", Target())


def test_a_value_that_several_roles_capture_needs_one_of_them():
    example = GET.replace("/a", "/a/{{token}}")
    assert checked(f"- One (as editor)\n{example}")
    with pytest.raises(InputError, match=r"t\.md:3: \{\{token\}\} is captured by the sign-ins of reader and"):
        checked(f"- One\n{example}")


def test_a_role_sends_none_of_the_top_levels_credentials():
    headers = {"X-Tenant": "a", "X-Api-Key": "k", "X-User": "ann", "Authorization": "Bearer {{token}}"}
    target = Target(headers=headers, sign_in=CAPTURES)

    alone, signed_in = (headers_of(role, target) for role in (Role(), Role(sign_in=CAPTURES)))

    assert (alone.common, alone.written) == (["X-Tenant"], {})
    assert signed_in.written == {"Authorization": "Bearer {{token}}"}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (
            '[roles.a.sign_in]\nsteps = "Password | fill | hunter2"',
            "1: .* of a gives .* QAGPT_VAR_A_PASSWORD",
        ),
        ('[roles.a]\nsteps = "Go"', r"2: .* Move it under \[roles.a.sign_in\]"),
        (
            '\n[roles.a.sign_in]\nsteps = "b | as"',
            "2: line 1 of the sign-in of a: a sign-in can name no role",
        ),
        ("[roles.default]", "needs another name"),
        ("[roles.a-b]\n[roles.A_B]", "needs another name"),
    ],
)
def test_a_mistaken_role_is_refused_in_the_profile(text, said, tmp_path):
    with pytest.raises(InputError, match=said):
        profile(text, tmp_path)


@pytest.mark.parametrize(("kind", "old"), [(Kind.SPEC, "(as reader)"), (Kind.TEST_CASES, "in as reader")])
def test_a_role_that_is_changed_at_a_gate_reaches_the_test(kind, old):
    brief = brief_for(f"- One (as a reader)\n{GET}", target=TARGET)

    approved = compiled(brief, edits={kind: [(old, old.replace("reader", "editor"))]})

    assert "Given the user is signed in as editor" in "".join(approved[Kind.TEST_CASES].values())
    assert 'api_as_editor.get("/a")' in approved[Kind.CODE]["tests/test_items.py"]


def test_a_role_that_is_changed_in_only_one_place_is_refused():
    spec = compiled(brief_for(f"- One (as reader)\n{GET}", target=TARGET), Kind.SPEC)[Kind.SPEC]
    edited = {path: text.replace("(as reader)", "(as editor)", 1) for path, text in spec.items()}

    with pytest.raises(InputError, match=r"both \(as reader\) and \(as editor\)"):
        refuse_uncompilable(Kind.SPEC, edited, {})


def test_the_manuals_roles_give_the_test_that_it_shows(tmp_path):
    page = (ROOT / "docs/roles.md").read_text(encoding="utf-8")
    target = profile(re.search(r"(?s)```toml\n(.*?)```", page)[1], tmp_path).defaults.target()
    brief = brief_for(re.search(r"(?s)````markdown\n(.*?)````", page)[1], "Notes", target=target)

    approved = compiled(brief)

    assert errors(brief, approved) == []
    assert re.search(r"(?s)```python\n(.*?)```", page)[1] in approved[Kind.CODE]["tests/test_notes.py"]


def test_a_role_in_a_heading_or_under_a_criterion_is_not_passed_over():
    ticket = f"## Setup (as editor)\n{GET}## Criteria (as reader)\n- One\n{GET}- Two (signed out)\n{GET}"
    ticket += f"- Three\n\n  This one (as an editor).\n{GET}"

    code = compiled(brief_for(ticket, target=TARGET))[Kind.CODE]

    assert "def set_up(api_as_editor)" in code["tests/conftest.py"]
    assert re.findall(r"= (api\w*)\.get", code["tests/test_items.py"]) == [
        "api_as_reader",
        "api",
        "api_as_editor",
    ]


@pytest.mark.parametrize(
    ("criterion", "unset"),
    [("One", "PASSWORD"), ("One (as editor)", "EDITORS_KEY"), ("One (signed out)", None)],
)
def test_a_secret_that_a_used_sign_in_lacks_is_refused_before_the_run(criterion, unset):
    steps = "/login | open\nPassword | fill | {{password}}\nLog in"
    editor = SignIn(http="POST /login\nX-Key: {{editors_key}}\n\nHTTP/1.1 200 OK")
    target = Target(sign_in=SignIn(steps=steps), roles={"editor": Role(sign_in=editor)})
    ticket = Ticket(title="T", description=f"- {criterion}\n{GET}", file="t.md")

    assert check_ticket(ticket, target, [], will_run=False) == ticket
    assert check_ticket(ticket, target, [f"QAGPT_VAR_{unset}"], will_run=True) == ticket
    if unset:
        with pytest.raises(InputError, match=f"sign-in.*has no value.*Set QAGPT_VAR_{unset}"):
            check_ticket(ticket, target, [], will_run=True)
