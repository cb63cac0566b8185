"""The runner's part of a rehearsal, in a real browser."""

from qagpt.rehearsal.playing import play_errands
from qagpt.rehearsal.walks import Errand, Errands, Route
from qagpt.target import AllowList, SignIn, Target
from tests.support.desk_app import PASSWORD, serve_desks
from tests.support.rehearsing import BOOK, SIGN_IN
from tests.support.site import serve_site

CARDS = """<p>Key: s3cret-value-1</p><label>Old <input type=password value="kept-by-the-page"></label>
<div class=card><h3>Plan e1234567</h3><div><span>3 seats</span>
<button aria-label="Edit plan 77">…</button></div></div>
<div class=card><h3>Plan B</h3><div><span>3 seats</span>
<button aria-label="Edit plan 78">…</button></div></div>
<label for=day>Day</label><input id=day type=date>
<div role=dialog aria-label=Tip><button onclick="this.parentNode.remove()">Got it</button></div>
<iframe title=Pay srcdoc="<button>Pay now</button>"></iframe>"""


def played(url, steps, variables, sign_in=None, may_change=True):
    target = Target(base_url=url, sign_in=sign_in, allowed=AllowList(urls=[url]))
    errand = Errand(route=Route(case="TC_1", steps=["/ | open", *steps]), unique="e1234567")
    return play_errands(target, Errands(errands=[errand], may_change=may_change), variables).plays["TC_1"]


def test_without_consent_a_walk_signs_in_and_stops_before_its_first_change():
    with serve_desks() as desks:
        steps = [*BOOK, "Booking confirmed | expect_text"]
        play = played(desks.url, steps, {"PASSWORD": PASSWORD}, SignIn(**SIGN_IN), may_change=False)

    assert (play.withheld, play.steps[-1].line) == ("POST /claim", "Lock it in | click")
    assert [each for each in desks.requests if each.startswith("POST")] == ["POST /enter"]


def test_locators_hold_the_walks_own_data_and_no_id_and_pages_hold_no_secret():
    steps = {
        "Edit plan@Plan {{unique}} | click": 'locator("div.card").filter(has_text="Plan {{unique}}")'
        '.get_by_role("button", name="Edit plan")',
        "3 seats | expect_text | Plan B": 'locator("div.card").filter(has_text="Plan B")'
        '.get_by_text("3 seats", exact=True)',
        "Day | fill | 2031-05-04": 'get_by_role("textbox", name="Day", exact=True)',
        "Got it | click": 'get_by_role("button", name="Got it", exact=True)',
        "Tip | expect_hidden": 'get_by_role("dialog", name="Tip", exact=True)',
        "Pay now | click": """frame_locator('iframe[title="Pay"]')"""
        '.get_by_role("button", name="Pay now", exact=True)',
    }
    with serve_site() as site:
        site.pages["/"] = CARDS
        play = played(site.url, steps, {"KEY": "s3cret-value-1"})

    assert {step.line: step.problem or step.locator for step in play.steps[1:]} == steps
    assert "Key: {{key}}" in play.page
    assert "kept-by-the-page" not in play.model_dump_json()
