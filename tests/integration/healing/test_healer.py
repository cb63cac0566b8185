import json
import re
from dataclasses import asdict
from pathlib import Path

import pytest

from qagpt.runtime.healing.fingerprint import Fingerprint, take_fingerprint
from qagpt.runtime.healing.healer import Healed, Healer, heal
from qagpt.runtime.healing.matching import Refusal, difference

TARGET = "[data-target]"


def field(label, marked=False, **attributes):
    extra = " ".join(f'{name}="{value}"' for name, value in attributes.items())
    return f"<p><label>{label} <input {extra} {'data-target' * marked}></label></p>"


def button(words, marked=False, extra=""):
    return f"<button {extra} {'data-target' * marked}>{words}</button>"


def table(*names, marked=""):
    rows = "".join(f"<tr><td>{name}<td>Active<td>{button('Delete', name == marked)}" for name in names)
    return f"<table>{rows}</table>"


def cards(*names, marked=""):
    return "".join(f"<div class=card><b>{name}</b> {button('Buy', name == marked)}</div>" for name in names)


def address(legend, marked=False):
    return f"<fieldset><legend>{legend}</legend>{field('Street', marked)}{field('City')}</fieldset>"


def moment(label, marked=False):
    return f"<div><label>{label}</label> Day <input> Hour <input {'data-target' * marked}></div>"


def form(*buttons):
    return f"<h1>Profile</h1><form>{field('City')}{''.join(buttons)}</form>"


@pytest.fixture(scope="module")
def page(browser):
    with browser.new_context() as context:
        yield context.new_page()


def remember(page, html, variables=None):
    page.set_content(html)
    return Fingerprint.from_json(asdict(take_fingerprint(page.locator(TARGET), variables or {})))


DRIFTS = {
    "restyled": (
        button("Save", True, "id=a") + button("Cancel"),
        "<nav><a href=/x data-target>SAVE</a></nav>",
    ),
    "synonym": (button("Log in", True), button("Help") + button("Sign in", True)),
    "reworded field": (
        field("Handle", True, name="user"),
        field("Bio") + field("Nickname", True, name="user"),
    ),
    "reworded from a neutral word": (button("Submit", True, "id=go"), button("Place order", True, "id=go")),
    "relabelled field": (
        field("Customer name", True, name="customer") + field("Name of pet", name="pet"),
        field("Client name", True, name="customer") + field("Name of pet", name="pet"),
    ),
    "only submit": (form(button("Save", True)), form(button("Submit", True))),
    "only submit with its subject": (
        form(button("Save changes", True)),
        form(button("Update profile", True)),
    ),
    "only submit moved to a bar": (
        f"<h1>Profile</h1><main><a href=/>Help</a><form>{field('City', name='city')}"
        f"{button('Save profile', True)}</form></main>",
        f"<h1>Me</h1><main><a href=/>Help</a></main><form><h2>Address</h2>{field('Town', name='city')}"
        f"<p>Not saved</p><nav style='margin:400px'>"
        f"<div>{button('Update', True, 'class=big')}</div></nav></form>",
    ),
    "only submit made neutral": (form(button("Sign in", True)), form(button("Continue", True))),
    "reworded link": ("<a href=#faq data-target>Help</a>", "<a href=#faq data-target>Support</a>"),
    "tooltip in a heading": (
        "<h2>Rights <i title='Click to remove'></i></h2>" + button("Save", True),
        "<h2>Add group</h2>" + button("Save", True),
    ),
    "fields swapped": (
        field("First name", True) + field("Last name"),
        field("Last name") + field("Given name *", True),
    ),
    "rows reordered": (table("ann", "bob", "cy", marked="bob"), table("bob", "cy", "ann", marked="bob")),
    "cards reordered": (cards("Tea", "Rice", marked="Rice"), cards("Rice", "Oats", "Tea", marked="Rice")),
    "sections swapped": (address("Home") + address("Work", True), address("Work", True) + address("Home")),
    "named for screen readers": (button("Edit", True), button("Edit", True, "aria-label='Edit the menu'")),
    "into a shadow root": (
        button("Pay", True),
        f"<div><template shadowrootmode=open>{button('Pay', True)}</template></div>",
    ),
    "folded away": (
        field("Notes", True),
        f"<details><summary>More</summary>{field('Notes', True)}</details>",
    ),
}


@pytest.mark.parametrize(("before", "after"), DRIFTS.values(), ids=DRIFTS)
def test_an_element_that_drifted_is_found_by_a_locator_that_works_as_source(page, before, after):
    remembered = remember(page, before)
    page.set_content(after)
    healed = heal(page, remembered, {})
    assert isinstance(healed, Healed), healed
    assert "get_by_" in healed.code
    assert eval(f"page.{healed.code}").get_attribute("data-target") == ""
    assert healed.locator.is_visible()


def test_a_fieldset_is_named_by_its_role(page):
    group = "<fieldset><legend>{}</legend><label>Street <input {}></label></fieldset>"
    html = group.format("Billing", "") + group.format("Shipping", "data-target")
    healed = heal(page, remember(page, html), {})
    assert healed.code.startswith('get_by_role("group", name="Shipping"')


LOOKALIKES = {
    "longer name": (button("Save", True) + button("Save draft"), button("Save draft")),
    "synonym that was there": (button("Remove", True) + button("Delete"), button("Delete")),
    "other meaning, same id": (button("Save", True, "id=go"), button("Delete", extra="id=go")),
    "further meaning": (button("Save", True, "id=go"), button("Save and delete", extra="id=go")),
    "other object": (button("Add to cart", True, "id=add"), button("Add to wishlist", extra="id=add")),
    "negated": (button("Subscribe", True, "id=mail"), button("Unsubscribe", extra="id=mail")),
    "toggled": (button("Grant", True, "id=access"), button("Revoke", extra="id=access")),
    "further words": (
        button("Send invoice", True, "id=go"),
        button("Send invoice for approval", extra="id=go"),
    ),
    "only submit, opposite": (form(button("Save", True)), form(button("Delete"))),
    "only submit, from a retreat": (form(button("Delete", True)), form(button("Save"))),
    "only submit, qualified": (form(button("Save", True)), form(button("Save draft"))),
    "only submit, another deed": (form(button("Save", True)), form(button("Publish"))),
    "only submit, further words": (form(button("Save", True)), form(button("Submit for review"))),
    "only submit of a form alike": (
        "".join(
            f"<form><h2>{who}</h2>{field('City', name='city')}{button('Save', who == 'Ann')}</form>"
            for who in ("Ann", "Bob")
        ),
        f"<div><form><h2>Bob</h2>{field('City', name='city')}<nav>{button('Submit')}</nav></form></div>",
    ),
    "one of two submits": (form(button("Save", True), button("Preview")), form(button("Continue"))),
    "opposite label, same name": (field("Start date", True, name="day"), field("End date", name="day")),
    "qualified label, same name": (field("Email", True, name="mail"), field("Backup email", name="mail")),
    "other words": (button("Ship", True), button("Escalate")),
    "neighbouring field": (field("Email", True) + field("Backup email"), field("Backup email")),
    "renamed neighbour": (
        field("Phone", True, name="phone") + field("Mobile", name="mobile"),
        field("Mobile phone", name="mobile"),
    ),
    "confirmation": (field("Password", True, type="password"), field("Password again", type="password")),
    "password shown": (field("Key", True, type="password"), field("Key")),
    "unlabelled neighbour": ("<input data-target><br><input>", "<input>"),
    "next row": (table("ann", "bob", marked="ann"), table("bob")),
    "new row": (table("ann", marked="ann"), table("ann smith")),
    "next card": (cards("Tea", "Rice", marked="Tea"), cards("Rice")),
    "twin in another section": (address("Home", True) + address("Work"), address("Work")),
    "part of another field": (moment("Opens", True) + moment("Shuts"), moment("Shuts")),
    "section replaced": (address("Billing", True), address("Shipping")),
}


@pytest.mark.parametrize(("before", "after"), LOOKALIKES.values(), ids=LOOKALIKES)
def test_an_element_that_is_gone_is_not_replaced_by_its_lookalike(page, before, after):
    remembered = remember(page, before)
    page.set_content(after)
    assert Healer(page, remembered, {}).next_round().kind == "gone"
    first_match = take_fingerprint(page.locator(remembered.element.tag).first, {})
    assert difference(remembered, first_match)


def test_a_row_that_a_new_one_pushed_down_is_followed(page):
    remembered = remember(page, table("Item 1", "Item 2", marked="Item 1"))
    page.set_content(table("Item 0", "Item 1", "Item 2", marked="Item 1"))
    assert difference(remembered, take_fingerprint(page.locator("button").first, {}))
    assert heal(page, remembered, {}).locator.get_attribute("data-target") == ""


def test_two_equally_good_candidates_are_refused_after_three_rounds(page):
    remembered = remember(page, f"<main>{button('Save', True)}</main>")
    page.set_content(f"<p>{button('Save')}{button('Save')}</p>")
    refusal = heal(page, remembered, {})
    assert isinstance(refusal, Refusal)
    assert (refusal.kind, refusal.rounds) == ("ambiguous", 3)


def test_a_button_that_has_become_two_is_refused_though_one_has_kept_its_place(page):
    remembered = remember(page, form(button("Save", True)))
    page.set_content(form(button("Save"), "<p style=height:900px>Read the terms</p>", button("Save")))
    refusal = heal(page, remembered, {})
    assert isinstance(refusal, Refusal)
    assert refusal.kind == "ambiguous"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (table("ann", "bob", marked="bob"), table("ann", "bob", "cy", marked="bob")),
        (table("Order 41", "Order 40", marked="Order 41"), table("Order 57", "Order 56", marked="Order 57")),
        (button("Save", True), button("<span data-target>Save</span>")),
        ("<input><input data-target><input>", "<input><input data-target><input>"),
        (button("Inbox (3)", True), button("Inbox (12)", True)),
        (button("Submit", True, "id=order"), button("Submit order", True, "id=order")),
    ],
)
def test_other_data_does_not_make_it_another_element(page, before, after):
    remembered = remember(page, before)
    assert difference(remembered, remember(page, after)) == ""


def test_the_row_of_a_value_that_is_fresh_on_each_run_is_the_same_row(page):
    remembered = remember(page, table("ann", "uqwerty", marked="uqwerty"), {"unique": "qwerty"})
    page.set_content(table("uzxcvbn", "ann", "uqwerty", marked="uzxcvbn"))
    assert heal(page, remembered, {"unique": "zxcvbn"}).locator.get_attribute("data-target") == ""


def test_a_fingerprint_holds_no_value_of_a_field_and_no_secret(page):
    html = """<table><tr><td>Token hunter-two <td>
        <label>Key <input type=password value=held-1 data-target></label>
        <textarea>held-2</textarea><div contenteditable><p>held-3</p></div>
        <input type=password value=held-4>"""
    stored = json.dumps(asdict(remember(page, html, {"TOKEN": "hunter-two"})))
    assert "Token {{TOKEN}}" in stored
    assert "held" not in stored
    assert "hunter" not in stored


RELEASED = json.loads(Path(__file__).with_name("released_fingerprints.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("element_id", RELEASED["fingerprints"])
def test_a_fingerprint_that_the_first_release_stored_still_heals(page, element_id):
    remembered = Fingerprint.from_json(RELEASED["fingerprints"][element_id])
    page.set_content(RELEASED["page"])
    assert difference(remembered, take_fingerprint(page.locator(f"#{element_id}"), {})) == ""
    page.set_content("<main>" + re.sub(r"\b(id|for|labelledby)=", r"\1=new-", RELEASED["page"]))
    assert heal(page, remembered, {}).locator.get_attribute("id") == f"new-{element_id}"
