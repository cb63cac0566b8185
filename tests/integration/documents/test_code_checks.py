from dataclasses import replace
from textwrap import indent

import pytest

from benchmarks.seeded_defects import context_of
from qagpt.documents.checks.run import check
from qagpt.documents.context import CheckContext
from qagpt.documents.kinds import Kind

PREAMBLE = "import pytest\n\n\ndef is_even(n):\n    assert n % 2 == 0\n\n\ndef test_it(app, client):\n"


def errors_in(body):
    findings = check(Kind.CODE, {"test_it.py": PREAMBLE + indent(body, "    ")}, CheckContext())
    return [finding.rule for finding in findings if finding.blocks]


@pytest.mark.parametrize(
    "body",
    [
        "is_even(app.count)",
        "app.close()",
        "assert app == app",
        "assert app.config is app.config",
        "assert app.users, 'nobody has signed up'",
        "assert app.is_open, 'closed'",
        "try:\n    app < 1\nexcept TypeError:\n    return\npytest.fail('ordered')",
        "seen = []\napp.on_start(seen.append)\nassert seen == []",
        "ran = False\ndef hook():\n    nonlocal ran\n    ran = True\napp.run(hook)\nassert not ran",
        "try:\n    app.run()\nexcept ValueError:\n    assert True\nelse:\n    assert 0 == 1",
        "try:\n    assert app.ok\nexcept AssertionError:\n    pass\nelse:\n    pytest.fail('passed')",
        "with pytest.raises(TypeError):\n    app < 1",
        "if app.is_windows:\n    pytest.skip('POSIX only')\nassert app.ok",
    ],
)
def test_another_teams_sound_test_has_no_error(body):
    assert errors_in(body) == []


@pytest.mark.parametrize(
    ("body", "rule"),
    [
        ("app.run()\nassert True", "cannot-fail"),
        ("assert len(app.users()) >= 0", "cannot-fail"),
        ("user = {'name': 'a'}\nclient.post('/users', json=user)\nassert user['name'] == 'a'", "cannot-fail"),
        ("assert app.ok\napp.name == 'shop'", "forgotten-assert"),
        ("assert app.ok\nfor user in app.users:\n    user.age > 0, 'too young'", "forgotten-assert"),
        ("assert app.ok\nclient.send.assert_called_once", "forgotten-assert"),
        ("assert app.ok\nassert app.name == app.name", "cannot-fail"),
        ("assert client.json()['id'] == client.json()['id']", "cannot-fail"),
        ("app.assertTrue(client.name, 'Ann Lee')", "cannot-fail"),
        ("assert len(app.users), 3", "cannot-fail"),
        ("client.get('/users')", "no-assertion"),
        ("try:\n    assert app.ok\nexcept Exception:\n    pass", "swallowed-failure"),
        ("assert application.ok", "ruff"),
    ],
)
def test_a_hollow_test_is_an_error_whoever_wrote_it(body, rule):
    assert errors_in(body) == [rule]


@pytest.mark.parametrize(
    ("text", "is_placeholder"),
    [("<ann@example.test>", False), ("<math.h>", False), ("<% end %>", False), ("<unit price>", True)],
)
def test_only_what_could_name_a_column_is_a_placeholder(text, is_placeholder):
    steps = f"Given a note {text}\nWhen I add <n>\nThen I see <n>\nExamples:\n| n |\n| 1 |\n"
    files = {"notes.feature": f"Feature: Notes\nScenario Outline: Adding\n{steps}"}

    rules = [finding.rule for finding in check(Kind.TEST_CASES, files, CheckContext())]

    assert ("unbound-placeholder" in rules) == is_placeholder


def test_a_finding_does_not_repeat_the_secret():
    key = "ghp_" + "a1B2c3" * 6

    [finding] = check(Kind.CODE, {"conftest.py": f"KEY = '{key}'\n"}, CheckContext())

    assert finding.rule == "hard-coded-secret"
    assert key not in str(finding)


def test_code_follows_a_value_that_was_edited_in_the_scenarios():
    context = context_of("api")
    features, code = (
        {file: text.replace("403", "429") for file, text in context.approved[kind].items()}
        for kind in (Kind.TEST_CASES, Kind.CODE)
    )

    assert (
        check(Kind.CODE, code, replace(context, approved=context.approved | {Kind.TEST_CASES: features}))
        == []
    )
