import pytest
from hypothesis import given
from hypothesis import strategies as st

from qagpt.errors import InputError
from qagpt.notation.steps import StepLine, parse_step, parse_steps


@pytest.mark.parametrize(
    ("written", "step"),
    [
        ("Log in", StepLine("click", "Log in")),
        ("  Row |Double Click|  ", StepLine("double_click", "Row")),
        ('Name | FILL | " Ann "', StepLine("fill", "Name", " Ann ")),
        ("Name | fill | “Ann”", StepLine("fill", "Name", "Ann")),
        ("Name | fill |", StepLine("fill", "Name", "")),
        (r"Name | fill | a\|b@c\d", StepLine("fill", "Name", r"a|b@c\d")),
        ("Delete @ ann@example.test", StepLine("click", "Delete", region="ann@example.test")),
        (r"ann\@example.test", StepLine("click", "ann@example.test")),
        (
            "ann@example.test | expect_text | Users",
            StepLine("expect_text", "ann@example.test", region="Users"),
        ),
        ("/@ann | open", StepLine("open", "/@ann")),
    ],
)
def test_reads_a_step(written, step):
    assert parse_step(written) == step


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("Name | fil | Ann", "Did you mean `fill`?"),
        ("Name | Ann", "Use one of: open"),
        ("Name | fill", "needs a value"),
        ("Size | select |", "needs a value"),
        ("Name | | Ann", "`click` takes no value"),
        (" | expect_text", "has no target"),
        ("Name | fill | a | b", "more than three parts"),
        ("Photo | upload | ../a.png", "outside the folder"),
        ("Photo | upload | /etc/hosts", "outside the folder"),
        (r"Photo | upload | C:\a.png", "outside the folder"),
    ],
)
def test_refuses_a_step_with_its_line(written, message):
    with pytest.raises(InputError, match=r"^t\.md:12: ") as refusal:
        parse_steps(f"Log in\r\n\r\n{written}", "t.md", 10)
    assert message in str(refusal.value)


@given(st.text("ab |@\\\"'{}\n", max_size=20) | st.text())
def test_any_text_is_read_or_refused(text):
    try:
        steps = parse_steps(text)
    except InputError as refusal:
        assert refusal.line  # noqa: PT017
    else:
        assert len(steps) == sum(bool(line.strip()) for line in text.split("\n"))


@given(st.text("ab|@", min_size=1), st.text("ab |@\"'"))
def test_a_step_reads_back_as_it_is_printed(target, value):
    step = StepLine("fill", target, value)
    assert parse_step(str(step)) == step


@pytest.mark.parametrize(
    ("written", "keys"),
    [
        ("Ctrl+S", "Control+s"),
        ("ctrl + shift + c", "Control+Shift+C"),
        ("Cmd-Enter", "ControlOrMeta+Enter"),
        ("Ctrl++", "Control++"),
        ("esc", "Escape"),
        ("Page Down", "PageDown"),
        ("down", "ArrowDown"),
        ("A", "A"),
        ("Shift", "Shift"),
        ("Control+KeyA", "Control+KeyA"),
        ("{{key}}", "{{key}}"),
    ],
)
def test_keys_are_written_as_people_write_them(written, keys):
    step = parse_step(f"page | press | {written}")
    assert step.value == keys
    assert parse_step(str(step)) == step


@pytest.mark.parametrize("written", ["60", "60s", "60 seconds", "1 min"])
def test_a_wait_takes_any_unit(written):
    step = parse_step(f"Done@Jobs | expect_text_within | {written}")
    assert str(step) == "Done@Jobs | expect_text_within | 60"


@pytest.mark.parametrize("written", ["soon", "0", "5 minutes"])
def test_a_wait_has_bounds(written):
    with pytest.raises(InputError, match="is not a time from 1 to 100 seconds"):
        parse_step(f"Done | expect_text_within | {written}")
