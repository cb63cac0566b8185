"""Each verb in a suite: compiled to pytest, run, and then run against faults."""
# ruff: noqa: E501

import json

import pytest

from qagpt.notation.steps import ACTIONS
from qagpt.notation.suites.load import load_suite
from qagpt.target import AllowList, Target
from tests.support.site import serve_site
from tests.support.suites import case, run_suite, suite

PAGE = """<!doctype html><title>Desk</title><p id=log>Ready</p><p>Order number: <b>A-17</b></p>
<label>Name <input oninput="pay.disabled = !value"></label><button id=pay disabled onclick="this.disabled = true">Pay</button>
<label>Due <input type=date></label><label><input type=checkbox> News</label><label><input type=checkbox checked> Offers</label>
<label>Size <select onchange="say(value)"><option>Small<option>Large</select></label>
<button onmouseover="say('hovered')">Tip</button><button onfocus="say('focused')">Aim</button>
<span ondblclick="say('doubled')" oncontextmenu="say('menu'); return false">Row</span>
<ul aria-label=Cart id=cart><li>Milk <button onclick=parentNode.remove()>Drop</button><li>Eggs</ul>
<button onclick="cart.insertAdjacentHTML('beforeend', '<li>Rice <button>Weigh</button>')">Add</button>
<button onclick="say(prompt('New title') ?? 'kept')">Rename</button>
<button onclick="Object.assign(document.createElement('input'), {type: 'file', onchange() { say(this.files[0].name) }}).click()">Attach</button>
<a download=list.csv href="data:text/csv,milk">Export</a> <a href=/report target=_blank>Report</a> <a href=/report>Leave</a>
<div draggable=true id=card>Card</div><div><h2>Done</h2><div style=height:99px ondragover="return false" ondrop=this.append(card)></div></div>
<script>const say = text => log.textContent = text; if (performance.getEntriesByType('navigation')[0].type == 'reload') say('again')</script>"""
SOUND = {
    "ENABLED": "Name | fill | Ann\nPay | expect_enabled",
    "DISABLED": "Name | type | Ann\nName | press | End\nPay\nPay | expect_disabled",
    "DATE": "Due | fill | 25 Dec 2026\nDue | expect_value | 2026-12-25",
    "TICKS": "Offers | uncheck\nOffers | expect_unchecked\nNews | check\nNews | expect_checked",
    "POINTER": "Tip | hover\nAim | focus\nRow | double_click\nRow | right_click\nmenu | expect_exact_text",
    "SELECT": "Size | select | Large\nReady | expect_no_text",
    "VISIBLE": "Add\nWeigh@Rice | expect_visible",
    "HIDDEN": "Drop@Milk\nDrop | expect_hidden",
    "COUNT": "Add\nitem@Cart | expect_count | 3",
    "PROMPT": "Rename\nNew title | fill | Autumn\nOK\nAutumn | expect_text",
    "CANCEL": "Rename\nCancel\nkept | expect_text",
    "UPLOAD": "Attach | upload | note.txt\nnote.txt | expect_text",
    "DOWNLOAD": "Export\nlist.csv | expect_download | milk",
    "TAB": "Report\nSales | expect_text\nDesk | switch_tab\nReady | expect_text",
    "BACK": "/ | open\nLeave\n/report | expect_url\n| back\nReady | expect_text",
    "RELOAD": "| reload\nagain | expect_text",
    "DRAG": "Card | drag | Done\nCard | expect_text | Done",
    "WITHIN": "Add\nRice | expect_text_within | 5s",
    "REMEMBER": "Order number | remember | order\nName | fill | {{order}}\nName | expect_value | A-17",
}
# The read-back of a `fill` is no check of what the test is about.
HOLLOW = {"HOLLOW": "Name | fill | Ann\nReady | expect_text"}
# The verbs that have no failing case among the scraps of test_steps.py, with what the failure has to say.
NEAREST = ('is called "Renam"', 'There is: button "Rename"')
FAILING = {
    **{action: (f"Renam | {action}", NEAREST) for action in ("click", "double_click", "right_click", "hover", "focus")},
    "press": ("Renam | press | Enter", NEAREST),
    "drag": ("Renam | drag | Done", NEAREST),
    "check": ("Newsletter | check", ('"Newsletter"', 'There is: checkbox "News"')),
    "uncheck": ("Offer | uncheck", ('"Offer"', 'There is: checkbox "Offers"')),
    "expect_checked": ("News | expect_checked", ("checked", "unchecked")),
    "expect_unchecked": ("Offers | expect_unchecked", ("not to be checked", 'it is "checked"')),
}  # fmt: skip


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("suite")
    (folder / "note.txt").write_text("A note")
    cases = SOUND | HOLLOW | {f"no_{name}": lines for name, (lines, _) in FAILING.items()}
    (folder / "suite.json").write_text(json.dumps(suite(*(case(*each) for each in cases.items()))))
    with serve_site() as site:
        site.pages = {"/": PAGE, "/report": "<title>Report</title><h1>Sales</h1>"}
        target = Target(base_url=site.url, allowed=AllowList(urls=[site.url]))
        outcome = run_suite(load_suite(folder / "suite.json"), target, prove=True, step_timeout_ms=2000)
    return {test.tc_id: test for test in outcome.tests}


def test_the_cases_use_every_verb():
    lines = "\n".join(SOUND.values()).splitlines()
    # Roles have tests of their own.
    assert {[*line.split("|"), "click"][1].strip() for line in lines} == set(ACTIONS) - {"as"}


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_case_passes_and_is_proven(results, name):
    test = results[name]
    assert (test.verdict, test.proof) == ("pass", "proven"), (
        test.rca.notes if test.rca else (test.proof_note, test.faults)
    )


@pytest.mark.parametrize("name", FAILING)
def test_a_failure_says_what_was_expected_and_what_was_there(results, name):
    test = results[f"no_{name}"]
    assert test.verdict == "fail"
    assert all(words in test.rca.notes for words in FAILING[name][1]), test.rca.notes


def test_a_field_that_took_its_text_proves_nothing_else(results):
    assert (results["HOLLOW"].verdict, results["HOLLOW"].proof) == ("pass", "unproven")
