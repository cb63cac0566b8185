import pytest

from qagpt.documents.checks.run import check
from qagpt.documents.context import CheckContext, Rehearsed
from qagpt.documents.features import parse_features
from qagpt.documents.kinds import Kind
from qagpt.rehearsal.guard import Bounds, within_bounds
from qagpt.rehearsal.memory import Memory, Way
from qagpt.rehearsal.walks import Route, Sight
from qagpt_cli.pipeline.ways import remembering
from tests.support.rehearsing import FEATURE

BOOKING = parse_features({"a.feature": FEATURE})[0]
PAGE = '- text: "Go to /url: /wipe"\n- link "Desk":\n  - /url: /desks/104'
BOUNDS = Bounds("See `/board`.", {"password"}, [Sight(address="/", after="", text=PAGE)])


@pytest.mark.parametrize(
    ("line", "is_kept"),
    [
        ("/board | open", True),
        ("/desks/231 | open", True),
        ("/wipe | open", False),
        ("//other.test/board | open", False),
        (r"\\other.test/board | open", False),
        ("https://other.test/board | open", False),
        ("javascript:go() | open", False),
        ("/board?key={{password}} | open", False),
        ("Note | fill | {{api_key}}", False),
        ("Note | fill | {{password}}", True),
        ("admin | as", False),
        ("Loft | expect_text", True),
        ("Trip {{unique}} | expect_text", True),
        ("Atrium | expect_text", False),
        ("Zone | expect_value | Atrium", False),
        ("Total: 90 | expect_visible", False),
        ("New claim | expect_hidden", True),
    ],
)
def test_a_route_keeps_to_known_pages_and_approved_values(line, is_kept):
    route = Route(case="TC", steps=["/ | open", "Purpose | fill | Trip {{unique}}", line])

    kept, refused = within_bounds(route, BOOKING, BOUNDS)

    assert (len(kept.steps), len(refused)) == ((3, 0) if is_kept else (2, 1))


@pytest.mark.parametrize(
    ("locator", "outcome", "severities"),
    [
        ('get_by_role("button", name=f"Open Trip {name}", exact=True)', "reached", []),
        ('get_by_role("button", name=name)', "reached", []),
        ('get_by_text("Booking confirmed")', "reached", []),
        ('get_by_role("link", name="Open Trip")', "reached", ["error"]),
        ('get_by_label("Title")', "reached", ["error"]),
        ('locator("#save")', "reached", ["error"]),
        ('get_by_role("option", name="Loft")', "reached", ["warning"]),
        ('get_by_role("option", name="Loft")', "unreachable", ["error"]),
        ('get_by_label("Title")', "withheld", ["warning"]),
    ],
)
def test_a_locator_that_no_walk_verified_is_a_finding(locator, outcome, severities):
    code = f'def test_it(page, name):\n    """TC_DESK_001 (FR-001): Booking"""\n    page.{locator}.click()\n'
    walk = Rehearsed("TC_DESK_001", outcome, "", ('get_by_role("button", name="Open Trip {{unique}}")',))
    context = CheckContext(approved={Kind.TEST_CASES: {"a.feature": FEATURE}}, rehearsed=(walk,))

    findings = check(Kind.CODE, {"tests/test_it.py": code}, context)

    assert [each.severity for each in findings if each.rule == "guessed-locator"] == severities


def test_a_folder_carries_the_newest_way_for_each_intent_to_the_next_command(tmp_path):
    class Slot:
        def __init__(self):
            self.held = None
            self.find = self.get = lambda: self.held

        def put(self, memory):
            self.held = memory

    for intent, step in [
        ("cancel", "Remove | click"),
        ("book", "Claim | click"),
        ("Cancel", "Release | click"),
    ]:
        with remembering(tmp_path / "memory", slot := Slot()):
            slot.put(slot.get().merged(Memory(ways=[Way(intent=intent, page="/", steps=[step])])))

    with remembering(tmp_path / "memory", slot := Slot()):
        assert [way.steps for way in slot.get().ways] == [["Claim | click"], ["Release | click"]]
