"""Each case is a scrap of a page, a step, and what must come of it. The right element has the id `it`."""
# ruff: noqa: E501

import pytest
from playwright.sync_api import Error, expect

from qagpt.execution.causes import NO_SUCH_OPTION
from qagpt.notation.steps import parse_step
from qagpt.runtime.discovery.plain_locators import candidates, first_that_agrees, locator_of
from qagpt.runtime.discovery.sightings import Miss, Query, discover
from qagpt.runtime.support import by_name
from qagpt.runtime.support.on_page import asking
from qagpt.runtime.support.on_page.finding import miss_of
from tests.support.site import serve_site

ROWS = """<table><tr><th></th><th>Name</th><th>Quantity</th><th></th></tr>
<tr><td><input type=checkbox></td><td>alice2</td><td><input></td><td><button>Delete</button></td></tr>
<tr><td><input type=checkbox {0}></td><td>alice</td><td><input {1}></td><td><button {2}>Delete</button></td></tr>
</table>"""
CARD = "<div class=a1><div><h3>{}</h3><p>$9</p></div><div>{}</div></div>"
NOTICE = "<div class=container><p>User <b>alice</b> was deleted</p>{}</div>"
HIDDEN = "position:absolute;width:1px;height:1px;overflow:hidden;clip:rect(0,0,0,0)"
BACKDROP = "<div style='position:fixed;inset:0'></div><div style='position:fixed;top:50%'>{}</div>"
COPIED_FOR = """<table><tr><th><label for=a>Password</label><td><input id=a>
<tr><th><label for=a>Confirm password</label><td><input id=it></table>"""
COLUMNS = """<table><thead><tr><th><input type=checkbox {}><th>Id<th>Name<th>Default</thead>
<tr><td><input type=checkbox {}><td>7<td>alice<td><input type=radio {}></table>"""
PAIRS = "<table><tr><th>Owner<td><a href=/a>list</a><th>Watchers<td><input>{}</table>"
ICON_LABEL = "<label for=it>{}<i title='{}'></i></label><input id=it placeholder={}>"
HELP = "Type here to filter down the list of groups."
SHADOW = "<x-y><template shadowrootmode=open>{}</template>{}</x-y>"

FOUND = [
    ("Save", "<button>Save and delete</button><button id=it>Save</button>"),
    ("Save", "<button id=it>Save changes</button><button>Cancel</button>"),
    ("Add", "<h1>Categories</h1><a href=/a id=it>Add category</a><a href=/b>Add user</a>"),
    ("login", "<h1>Log in</h1><input type=submit value='Log In' id=it>"),
    ("LoginButton", "<a href=/a>Login</a><button id=it>Login</button>"),
    ("Login link", "<a href=/a id=it>Login</a><button>Login</button>"),
    ("Copy link", "<a href=/a>Copy</a><button id=it>Copy link</button>"),
    ("Inbox", "<a href=/a id=it>📥 Inbox (3)</a><a href=/b>Inbox rules</a>"),
    ("Inbox", "<a href=/a id=it>Inbox <span class=badge>12</span></a>"),
    ("Add", "<button id=it><i class=material-icons>add_circle</i> Add</button>"),
    ("Add item", "<button id=it>+ Add item</button>"),
    ("Close", "<button aria-label=Close id=it>×</button>"),
    ("×", "<button id=it>×</button><button>+</button>"),
    ("+1", "<button>-1</button><button id=it>+1</button>"),
    ("C++", "<a href=/a>C</a><a href=/b id=it>C++</a><a href=/c>C#</a>"),
    ("Settings", "<button id=it title=Settings><svg width=9 height=9></svg></button>"),
    ("Archive", "<button id=it><svg width=9 height=9><title>Archive</title></svg></button>"),
    ("Cart", "<a href=/a id=it><img alt=Cart width=9 height=9></a>"),
    ("Refresh", f"<button id=it><i></i><span style='{HIDDEN}'>Refresh</span></button>"),
    ("Delete", "<button><i class='fa fa-pencil'></i></button><button id=it><i class='fa fa-trash'></i></button>"),
    ("Edit", "<button id=it><svg data-testid=EditIcon width=9 height=9></svg></button>"),
    ("Sign up", "<p>No account? <span id=it style='cursor:pointer'>Sign up</span></p>"),
    ("Reports", "<a href=/a id=it><h3>Reports</h3><p>See what was sold each week</p></a>"),
    ("Help", "<nav><a href=/help id=it>Help</a></nav><footer><a href=/help>Help</a></footer>"),
    ("Menu", "<button style='display:none'>Menu</button><button id=it>Menu</button>"),
    ("Home", "<a href=/a style='position:absolute;left:-999px'>Home</a><a href=/b id=it>Home</a>"),
    ("Delete", "<button>Delete</button>" + BACKDROP.format("<button id=it>Delete</button>")),
    ("Löschen", "<button id=it>LÖSCHEN</button><button>Speichern und löschen</button>"),
    ("保存", "<button id=it>保存</button><button>保存して削除</button>"),
    ('Say "hi" >> it\'s', "<button id=it>Say \"hi\" &gt;&gt; it's</button>"),
    ("#it", "<button id=it></button>"),
    ("Buy milk | double_click", "<ul><li><span id=it>Buy milk</span></li></ul>"),
    ("email | fill | x", "<label for=it>E-mail: *</label><input id=it><button>Email</button>"),
    ("Email | fill | x", "<label>Email address <input id=it></label><label>Email subject <input></label>"),
    ("Password | fill | x", "<label>Confirm password <input></label><label>Password <input id=it></label>"),
    ("Name | fill | x", "<label>Name <input id=it></label><input placeholder=Name>"),
    ("Filter | fill | x", ICON_LABEL.format("", HELP, "Filter")),
    ("Filter | fill | x", ICON_LABEL.format("Groups", HELP, "Filter")),
    (f"{HELP} | fill | x", ICON_LABEL.format("", HELP, "Filter")),
    ("Weight | fill | 1", "<label>Weight (kg) <input type=number id=it></label>"),
    ("Email | fill | x", "<label>Email <small>We never share it</small><input id=it></label>"),
    ("SearchInput | fill | x", "<input id=it placeholder='Search for products…'><button>Search</button>"),
    ("Search | fill | x", "<input type=search id=it placeholder='What are you after?'>"),
    ("Search | press | Enter", "<input id=it aria-label=Search><button>Search</button>"),
    ("City | fill | x", "Street <input><br>City <input id=it><br>Zip <input>"),
    ("City | fill | x", "<table><tr><td>Street</td><td><input></td></tr><tr><td>City</td><td><input id=it></table>"),
    ("City | fill | x", "<div><div><input></div><label>Street</label></div><div><div><input id=it></div><label>City</label></div>"),
    ("Price | fill | 1", "<div><label>Price</label><p>Before tax</p><div><span>$</span><input id=it></div></div><div><input></div>"),
    ("Notes | fill | x", "<p id=l>Notes</p><div id=it contenteditable aria-labelledby=l><p>Old</p></div>"),
    ("First name | fill | x", "<input name=firstName id=it><input name=lastName>"),
    ("Country | fill | x", "<label>Country <input role=combobox id=it></label>"),
    ("Size | select | L", "<label>Size <select id=it><option>L</select></label>"),
    ("Age | select | 9", "<p id=l>Age</p><div role=combobox aria-labelledby='l it' id=it>Ten</div>"),
    ("Tag | select | a", "<label for=s>Tag</label><select id=s hidden></select><span class=select2 id=it>Any</span>"),
    ("Milk | check", "<input type=checkbox> Eggs <input type=checkbox id=it> Milk"),
    ("Milk | check", "Eggs <input type=checkbox> Milk <input type=checkbox id=it>"),
    ("Dark mode | check", "<div><span>Dark mode</span><button role=switch id=it>Off</button></div>"),
    ("Remember me | check", "<input type=checkbox id=c hidden><label for=c id=it>Remember me</label>"),
    ("Remember me | check", f"<label id=it><input type=checkbox style='{HIDDEN}'>Remember me</label>"),
    ("Confirm password | fill | x", COPIED_FOR),
    ("Zip | fill | x", "<label for=a>City</label><input id=a><label for=a>Zip</label><input id=it>"),
    ("City | fill | x", "<label for=it>City</label><input id=it><label for=it>Zip</label><input id=it2>"),
    ("Milk | check", "<input type=checkbox id=a><label for=a>Eggs</label><input type=checkbox id=it><label for=a>Milk</label>"),
    ("Keep | fill | 1", "<label>Keep <input id=it> days</label><label>Warn after <input> days</label>"),
    ("Search | fill | x", "<form><input id=it name=q> <input type=submit value=Search></form>"),
    ("Select all | check", COLUMNS.format("id=it", "", "")),
    ("alice | check", COLUMNS.format("", "id=it", "")),
    ("Default@alice | check", COLUMNS.format("", "", "id=it")),
    ("list@Watchers", PAIRS.format("<a href=/b id=it>list</a>")),
    ("Photo | upload | a", "<label>Photo <input type=file id=it hidden></label>"),
    ("Attach | upload | a", "<div><input type=file id=it hidden><button>Attach</button></div>"),
    ("alice | check", ROWS.format("id=it", "", "")),
    ("Quantity@alice | fill | 1", ROWS.format("", "id=it", "")),
    ("Delete@alice", ROWS.format("", "", "id=it")),
    ("Undo@alice", NOTICE.format("<ul><li><button id=it>Undo</button><li><button>Close</button></ul>")),
    ("Accept@cookies", "<div><p>We use cookies</p><div><button id=it>Accept</button><button>Reject</button></div></div>"),
    ("Remove@Basket", "<div><h2>Basket</h2><ul><li>Lamp <button id=it>Remove</button></ul></div>"),
    ("Street@Billing | fill | x", "<div><h2>Billing address</h2><ul><li><label>Street <input id=it></label> No PO box</ul></div>"),
    ("Buy@Lamp", CARD.format("Lamp shade", "<button>Buy</button>") + CARD.format("Lamp", "<button id=it>Buy</button>")),
    ("Yes@Newsletter | check", "<fieldset><legend>Terms</legend><label><input type=radio>Yes</label></fieldset>"
     "<fieldset><legend>Newsletter</legend><label><input type=radio id=it>Yes</label></fieldset>"),
    ("Street@Billing | fill | x", "<form><h2>Shipping</h2><label>Street <input></label>"
     "<h2>Billing</h2><label>Street <input id=it></label></form>"),
    ("Save@Profile form", "<form aria-label=Profile><button id=it>Save</button></form><form><button>Save</button></form>"),
    ("About@footer", "<nav><a href=/a>About</a></nav><footer><a href=/b id=it>About</a></footer>"),
    ("OK@dialog", "<button>OK</button><div role=dialog><button id=it>OK</button></div>"),
    ("Send", SHADOW.format("<button id=it><slot></slot></button>", "Send")),
    ("Code | fill | x", SHADOW.format("<label for=it>Code</label><input id=it>", "")),
    ("Card | fill | x", "<iframe srcdoc='<label>Card <input id=it></label>'></iframe>"),
    ("Pay", "<button id=it>Pay</button><iframe srcdoc='<button>Pay now</button>'></iframe>"),
    ("Pay@Checkout", "<button>Pay</button><iframe title=Checkout sandbox srcdoc='<button id=it>Pay</button>'></iframe>"),
    ("Next", "<button>Next step</button><script>setTimeout(() => document.body.append(Object.assign(document.createElement('button'), {id: 'it', textContent: 'Next'})), 50)</script>"),
]  # fmt: skip

GONE = [
    ("Password | fill | x", ICON_LABEL.format("", "Confirm password", "Password")),
    ("Password | fill | x", ICON_LABEL.format(f"<b style='{HIDDEN}'>Confirm password</b>", HELP, "Password")),
    ("Save", "<button>Save and delete</button><button>Save as new</button><button>Save draft</button>"),
    ("Save", "<button><b>Save</b> &amp; close</button><h2>Save</h2><button>Don't save</button>"),
    ("Delete", "<button>Delete all</button><button>Undelete</button><button id=delete>Archive</button>"),
    ("Delete", "<h1>Account</h1><button hidden>Delete</button><button>Delete account</button>"),
    ("Delete", "<h1>Your post</h1><button>Delete account</button>"),
    ("Search", "<input aria-label=Search><label><input type=checkbox>Also search archives</label>"),
    ("Order", "<button>Cancel order</button><a href=/a>Order history</a>"),
    ("Log in", "<button>Log in with Google</button><button>Log out</button>"),
    ("Page 1", "<a href=/a>Page 12</a><a href=/b>Page 1 5</a>"),
    ("Search button", "<a href=/a>Search</a><input aria-label=Search>"),
    ("Password | fill | x", "<label>Password confirmation <input placeholder=Password></label><input aria-label='Old password'>"),
    ("Name | fill | x", "<label>Last name <input></label><label>Username <input></label>"),
    ("Address | fill | x", "<label>Email address <input></label>"),
    ("Email | fill | x", "<div>Email</div><div>Phone</div><input>"),
    ("Email | fill | x", "<label for=email>Email</label><input id=phone placeholder=Phone>"),
    ("Email | fill | x", "<div><label>Email</label></div><div><input placeholder=Phone></div>"),
    ("Date | fill | x", "<ul><li><b>Last login</b><p>Date: <br>Time: <input></p></li></ul>"),
    ("alice", "<table><tr><td><input type=checkbox aria-label=Select></td><td>alice</td></tr></table>"),
    ("Subscribe | check", "<label><input type=checkbox>Do not subscribe</label>"),
    ("Id | check", COLUMNS.format("", "", "")),
    ("Small checkbox | check", "<label><input type=radio>Small</label>"),
    ("list@Watchers", PAIRS.format("")),
    ("Subscribe", "<form><input name=q><button disabled hidden>Subscribe</button></form>"),
    ("Delete@bob", ROWS.format("", "", "")),
    ("Delete@alice", NOTICE.format("<table><tr><td><a href=/b>bob</a><td><button>Delete</button></table>")),
    ("Delete@alice", NOTICE.format("<div><span>bob</span><span><button>Delete</button></span></div>")),
    ("Delete@alice", "<div class=card><h4>alice was deleted</h4><ul><li>bob <button>Delete</button></ul></div>"),
    ("Quantity@alice | fill | 1", NOTICE.format("<ul><li>bob <label>Quantity <input></label></ul>")),
    ("Delete@alice", "<table><tr><td>alice</td></tr><tr><td>alice2</td><td><button>Delete</button></table>"),
    ("Buy@Lamp", CARD.format("Desk", "<button>Buy</button>") + CARD.format("Lamp", "Sold out")),
    ("Save", "<button>Save</button>" + BACKDROP.format("Please wait")),
    ("Pay", "<iframe hidden srcdoc='<button>Pay</button>'></iframe>"),
]  # fmt: skip


@pytest.fixture(scope="module")
def page(browser):
    with browser.new_context() as context:
        yield context.new_page()


def query_in(page, html, written):
    page.set_content(html)
    step = parse_step(written)
    return Query(step.target, step.verb.kind, step.region)


@pytest.mark.parametrize(("written", "html"), FOUND, ids=[f"{at}-{case[0]}" for at, case in enumerate(FOUND)])
def test_finds_the_element_that_a_person_means(page, written, html):
    query = query_in(page, html, written)
    sighting = discover(page, query, 10_000)
    assert not isinstance(sighting, Miss), sighting
    assert query.locator(page).get_attribute("id") == "it"
    if code := first_that_agrees(page, candidates(sighting, query), query):
        assert locator_of(code, page).get_attribute("id") == "it"


@pytest.mark.parametrize(("written", "html"), GONE, ids=[f"{at}-{case[0]}" for at, case in enumerate(GONE)])
def test_a_lookalike_is_no_match(page, written, html):
    query = query_in(page, html, written)
    # This report is made at once, so it also counts a loose match that has yet to settle.
    assert miss_of(page, query.name, query.kind, query.region)[0] not in ("unsettled", "ambiguous")


def test_two_equal_candidates_are_an_error_that_lists_both(page):
    miss = discover(page, query_in(page, ROWS.format("", "", ""), "Delete"), 10_000)
    assert miss.problem == "ambiguous"
    assert 'button "Delete" beside "alice2"; button "Delete" beside "alice"' in miss.message


def test_rivals_are_told_apart_by_more_than_their_own_label(page):
    group = "<fieldset><legend>{}</legend><div><label>Subject <input></label></div><div><label>To <input></label></div></fieldset>"
    miss = discover(
        page, query_in(page, group.format("Grant") + group.format("Copy"), "Subject | fill | x"), 10_000
    )
    assert 'in fieldset Grant; textbox "Subject" in fieldset Copy' in miss.message


def test_a_missing_element_is_reported_with_those_that_are_there(page):
    miss = discover(page, query_in(page, "<button>Save and close</button>", "Save"), 100)
    assert miss.message.endswith('is called "Save". There is: button "Save and close".')


@pytest.mark.parametrize(
    ("html", "text", "is_shown"),
    [
        ("<p>Saved\n  <b>OK</b></p>", "saved ok", True),
        ("<p>Un<b>saved</b></p>", "unsaved", True),
        ("<table><tr><td>Total:</td><td>$</td><td>5</td></table>", "Total: $5", True),
        ("<p>It’s 1+1 (two)</p>", "it's 1+1 (two)", True),
        ("<input type=submit value=Send>", "Send", True),
        (SHADOW.format("<p>Deep</p>", ""), "Deep", True),
        ("<iframe srcdoc=Framed></iframe>", "Framed", True),
        ("<iframe sandbox srcdoc=Framed></iframe>", "Framed", True),
        ("<p>Twice</p><iframe sandbox srcdoc=Twice></iframe>", "Twice", True),
        ("<table><tr><td>1</td><td>2</td></table>", "12", False),
        ("<p>abc</p>", "a.c", False),
        ("<p>10 results</p>", "0 results", False),
        ("<p>150, 15.5, 0.15 or 15,000</p>", "15", False),
        ("<p>Pay <b>15</b>.00 now</p>", "Pay 15", True),
        ("<p>It is 9.50.</p>", "9.5", True),
        ("<table><tr><td>1</td><td>2</td></table>", "2", True),
        ("<p hidden>Saved</p><p style='opacity:0'>Saved</p><p style='visibility:hidden'>Saved</p>", "Saved", False),
        ("<details><summary>More</summary>Saved</details><script>'Saved'</script>", "Saved", False),
        ("<input value=Saved><textarea>Saved</textarea><select><option>A<option>Saved</select>", "Saved", False),
    ],
)  # fmt: skip
def test_text_is_what_a_person_can_see(page, html, text, is_shown):
    page.set_content(html)
    expect(by_name.text_on(page, text)).to_be_visible(visible=is_shown, timeout=30_000)


def test_a_label_beats_a_value_in_a_list(page):
    page.set_content("<label>Size <select><option value=Large>Small<option value=l>Large<option value=x>Huge")
    size = by_name.element(page, "Size", "list")
    by_name.choose(size, "large")
    expect(size).to_have_value("l")
    by_name.choose(size, "x")
    by_name.expect_value(size, "Huge")


def test_styled_controls_are_operated_as_a_person_would(page):
    page.set_content("""
        <label><input type=checkbox hidden><span>☐</span> I accept <a href=/x>the terms of this shop</a></label>
        <p id=l>Age</p><div role=combobox aria-labelledby=l id=c onclick="list.hidden = false">Ten</div>
        <ul role=listbox id=list hidden onclick="c.textContent = event.target.textContent; this.hidden = true">
        <li role=option>Twenty one<li role=option>Twenty</ul>""")
    by_name.element(page, "I accept the terms of this shop", "box").check()
    by_name.choose(by_name.element(page, "Age", "list"), "Twenty")
    assert page.locator("input").is_checked()
    assert page.locator("#c").text_content() == "Twenty"


def test_a_styled_list_may_stand_before_its_native_one(page):
    lists = (
        "<label for={0}>{0}</label><div id=widget_{0} class=select2>Any</div><select id={0} hidden></select>"
    )
    page.set_content(lists.format("Size") + lists.format("Colour"))
    assert by_name.element(page, "Size", "list").get_attribute("id") == "widget_Size"


def test_a_styled_list_says_that_it_lacks_the_option(page, monkeypatch):
    monkeypatch.setattr(asking, "WAIT_S", 0.3)
    page.set_content("<ul role=listbox aria-label=Team><li role=option>Family</ul>")
    with pytest.raises(Error, match=f'"Fam" {NO_SUCH_OPTION}'):
        by_name.choose(by_name.element(page, "Team", "list"), "Fam")


def test_a_crashed_page_does_not_show_that_a_text_is_gone(page):
    with serve_site() as site:
        site.pages["/crashed"] = lambda: (500, "Oops")
        page.goto(f"{site.url}/deleted")
        by_name.expect_no_text(page, "alice")
        page.goto(f"{site.url}/crashed")
        with pytest.raises(AssertionError, match=r"server error \(500\)"):
            by_name.expect_no_text(page, "alice")
