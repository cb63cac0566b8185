import pytest

from qagpt.runtime.healing.expectations import states_in, words_in
from qagpt.runtime.healing.words import Relation, relation


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("Email:", "EMAIL *", Relation.SAME),
        ("Inbox (3)", "Inbox (12)", Relation.SAME),
        ("Log in", "Sign in", Relation.EQUIVALENT),
        ("Add a user", "New user", Relation.EQUIVALENT),
        ("Your e-mail", "Email address", Relation.EQUIVALENT),
        ("Save", "Save changes", Relation.EXTENDED),
        ("Speichern", "Löschen", Relation.UNRELATED),
        ("Submit", "Place order", Relation.UNRELATED),
        ("Submit", "Cancel order", Relation.OPPOSED),
        ("Log in", "Log out", Relation.OPPOSED),
        ("Block", "Unblock", Relation.OPPOSED),
        ("Connect", "Disconnect", Relation.OPPOSED),
        ("Select", "Deselect", Relation.OPPOSED),
        ("Apply", "Unapply", Relation.OPPOSED),
        ("Save", "Don't save", Relation.OPPOSED),
        ("Delete", "Delete all", Relation.OPPOSED),
        ("Password", "New password", Relation.OPPOSED),
        ("Date from", "Date to", Relation.OPPOSED),
        ("Address line 1", "Address line 2", Relation.OPPOSED),
        ("Delete user", "Delete group", Relation.OPPOSED),
        ("+", "-", Relation.OPPOSED),
        ("C++", "C#", Relation.UNRELATED),
        ("-1", "+1", Relation.OPPOSED),
        ("Move to", "Move from", Relation.OPPOSED),
        ("Notifications on", "Notifications off", Relation.OPPOSED),
        ("Plan A", "Plan B", Relation.OPPOSED),
        ("Zoom in", "Zoom out", Relation.OPPOSED),
    ],
)
def test_two_names_relate_the_same_way_in_either_order(old, new, expected):
    assert relation(old, new) is relation(new, old) is expected


@pytest.mark.parametrize(
    "selector",
    [
        "text=Paid",
        '"Paid"',
        "td:has-text('Paid')",
        "//td[text()='Paid']",
        "//td[contains(., 'Paid')]",
        "//td[normalize-space()='Paid']",
        "img[alt='Paid']",
        'internal:role=heading[level=1][name="Paid"i]',
        'tr >> internal:has-text="Paid"i',
        'internal:attr=[title="Paid"i]',
        'named={"name": "Paid", "kind": "text"}',
    ],
)
def test_text_in_a_selector_is_found_however_it_is_spelled(selector):
    assert words_in(selector) == {"Paid"}


@pytest.mark.parametrize("selector", ["#total", "form input[name='q']", "//table/tr[2]/td", ".text-opener"])
def test_a_selector_that_only_says_where_expects_nothing(selector):
    assert not words_in(selector) | states_in(selector)
