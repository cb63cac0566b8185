"""Whole suites against small sites. A run starts a browser, so each run carries several cases."""

import base64
import json
from itertools import count

import pytest

from examples.applications import free_port
from qagpt.execution.patches import heal_patch
from qagpt.execution.progress import Progress
from qagpt.notation.suites.load import load_suite
from qagpt.target import AllowList, SignIn, Target
from tests.support.site import serve_site
from tests.support.suites import case, planned, run_suite, suite

FORM = """<h1>Profile</h1><form action=/saved><label>{name} <input name=name></label>
<label>City <input name=city></label>{save}<button name=action value=erase>Save and delete</button></form>"""
SAVE = "<button name=action value=save>{}</button>"


def run(site, *cases, **fields):
    target = Target(base_url=site.url, allowed=AllowList(urls=[site.url]))
    return run_suite(planned(*cases), target, **{"step_timeout_ms": 2000} | fields)


def by_id(outcome):
    return {test.tc_id: test for test in outcome.tests}


def fingerprints(memory, name):
    uses = (uses for text in memory.values() for uses in json.loads(text)["selectors"].values())
    return [one for each in uses for one in each if one["element"]["name"] == name]


def test_every_action_and_assertion(tmp_path):
    page = """<form onsubmit="say('sent'); return false"><label>Name <input></label></form><p id=log></p>
    <label>Phone <input oninput="value = value.replace(/^(\\d{3})(\\d)/, '($1) $2')"></label>
    <label>Size <select><option>Small<option value=l>Large</select></label>
    <label><input type=checkbox checked> News</label><label><input type=radio> Card</label>
    <label>Photo <input type=file onchange="files[0].text().then(say)"></label>
    <button onmouseover="say('hovered')">Tip</button><button onfocus="say('focused')">Aim</button>
    <span ondblclick="say('doubled')">Row</span>
    <button onclick="confirm('Sure?') && say('erased')">Erase</button>
    <script>const say = text => log.textContent = text</script>"""
    steps = """Name | fill | Ann
    Name | press | End
    Name | type | e
    Name | expect_value | Anne
    Name | press | Enter
    sent | expect_text
    Size | select | Large
    Size | expect_value | l
    News | uncheck
    News | expect_unchecked
    Card | check
    Card | expect_checked
    Photo | upload | note.txt
    from the file | expect_text
    Tip | hover
    hovered | expect_text
    Aim | focus
    focused | expect_text
    Row | double_click
    doubled | expect_text
    Erase
    erased | expect_text
    doubled | expect_no_text
    /?q=a b | open
    q=a b | expect_url"""
    written = case("ALL", steps)
    written["steps"].append(
        {"action": "type", "target": "Phone", "value": "5551234", "outcome": "field_populated"}
    )
    (tmp_path / "note.txt").write_text("from the file")
    (tmp_path / "suite.json").write_text(json.dumps(suite(written)))
    with serve_site() as site:
        site.pages["/"] = page
        target = Target(base_url=site.url, allowed=AllowList(loopback=True))
        [test] = run_suite(load_suite(tmp_path / "suite.json"), target).tests
    assert (test.verdict, test.rca, test.steps_passed, test.steps_failed) == ("pass", None, 27, 0)


@pytest.fixture(scope="module")
def failures():
    visits = count()
    with serve_site() as site, serve_site() as other:
        other.pages["/"] = "<label>Password <input type=password></label>"
        site.pages |= {
            "/": f"""<p>Hello</p><button>Go</button><button>Go</button><a href={other.url}>Away</a>
                <label>Code <input maxlength=2></label><input aria-label=Off disabled>""",
            "/down": lambda: (503, "Down"),
            "/cut": f"<script>console.error('Oh'); fetch('//127.0.0.1:{free_port()}'); boom()</script>",
            "/moody": lambda: (200, "Ready" if next(visits) else "Not yet"),
            "/slow": "<p>Wait</p><script>fetch('/').then(() => document.body.append('Refused'))</script>",
        }
        cut_off = {"action": "fill", "target": "Code", "value": "1234", "outcome": "field_populated"}
        cases = [
            case("TEXT", "Hello | expect_text\nGoodbye | expect_text\nGo"),
            case("TIE", "Go"),
            case("DOWN", "Hello | expect_text", url="/down"),
            case("NO_API", "Hello | expect_text", url="/cut"),
            case("FLAKY", "Ready | expect_text", url="/moody"),
            case("LATE", "Refused | expect_no_text", url="/slow"),
            case("NO_REGION", "Anything | expect_no_text | Basket"),
            case("AWAY", "Away\nPassword | fill | x"),
            case("DISABLED", "Off | press | Enter"),
            case("VALUE", "Code | expect_value | 12"),
            case("ELSEWHERE", "Hello | expect_text | Basket"),
            {"tc_id": "CUT", "steps": [cut_off]},
        ]
        return by_id(run(site, *cases, workers=2, step_timeout_ms=1500))


@pytest.mark.parametrize(
    ("tc_id", "verdict", "cause", "notes"),
    [
        ("TEXT", "fail", "assertion_mismatch", "`Goodbye | expect_text` did not hold"),
        ("TIE", "fail", "selector_drift", "fits 2 elements equally"),
        ("DOWN", "error", "env_fault", "503"),
        ("FLAKY", "flaky", "timing_instability", "passed when it was run again"),
        ("LATE", "fail", "assertion_mismatch", "Refused"),
        ("NO_REGION", "fail", "assertion_mismatch", "Basket"),
        ("AWAY", "error", "env_fault", "is not on the allow-list"),
        ("DISABLED", "fail", "assertion_mismatch", "Off | press"),
        ("VALUE", "fail", "assertion_mismatch", 'Expected the field to hold "12"'),
        ("ELSEWHERE", "fail", "assertion_mismatch", 'Expected the text "Hello" in "Basket"'),
        ("CUT", "fail", "assertion_mismatch", 'It holds "12"'),
    ],
)
def test_a_case_that_does_not_pass_says_why(failures, tc_id, verdict, cause, notes):
    test = failures[tc_id]
    assert (test.verdict, test.rca.cause) == (verdict, cause)
    assert notes in test.rca.notes


def test_a_failure_stops_its_case_and_brings_evidence(failures):
    test = failures["TEXT"]
    assert (test.steps_passed, test.steps_failed) == (1, 1)
    assert test.rca.evidence.step == "Goodbye | expect_text"
    assert base64.b64decode(test.rca.evidence.screenshot_jpeg_base64).startswith(b"\xff\xd8")
    evidence = failures["NO_API"].rca.evidence
    assert evidence.console_errors[:2] == ["Oh", "Uncaught boom is not defined"]
    assert "ERR_CONNECTION_REFUSED" in evidence.network_errors[0]


def test_memory_heals_a_renamed_element_but_no_lookalike_and_no_assertion():
    original = FORM.format(name="Name", save=SAVE.format("Save"))
    drifted = {
        "renamed": FORM.format(name="Name", save=SAVE.format("Submit")),
        "gone": FORM.format(name="Name", save=""),
        "asserted": FORM.format(name="Called", save=SAVE.format("Save")),
    }
    saves = "Name | fill | Ann\nSave\nname=Ann&city=&action=save | expect_url"
    cases = [case(path, saves, url=f"/{path}") for path in ("renamed", "gone")]
    cases.append(case("asserted", 'Name | expect_value | ""', url="/asserted"))
    with serve_site() as site:
        site.pages |= {f"/{path}": original for path in drifted} | {"/saved": "Saved"}
        green = run(site, *cases)
        site.pages |= {f"/{path}": html for path, html in drifted.items()}
        later = run(site, *cases, memory=green.memory, workers=2)
        again = run(site, cases[0], memory=green.memory | later.memory)
    assert [test.verdict for test in green.tests] == ["pass", "pass", "pass"]
    assert [test.verdict for test in later.tests] == ["healed", "fail", "fail"]
    assert by_id(later)["gone"].steps[-1].description == "Save | click"
    patch = heal_patch(later.generated, later.healed_files)
    assert '-        return self.page.get_by_role("button", name="Save", exact=True)' in patch
    assert '+        return self.page.get_by_role("button", name="Submit", exact=True)' in patch
    assert later.generated["tests/pages/renamed_page.py"] == green.generated["tests/pages/renamed_page.py"]
    # The last good locator serves at once, and the case stays `healed` until its step is reworded.
    assert (again.tests[0].verdict, again.heal_rounds) == ("healed", 0)
    assert fingerprints(green.memory | later.memory, "Save") == fingerprints(green.memory, "Save") != []


def test_a_name_that_has_come_to_mean_another_row_is_caught():
    row = "<tr><td>{}</td><td>{}</td></tr>".format
    delete = "<button onclick=\"fetch('/deleted')\">Delete</button>"
    deleted = []
    with serve_site() as site:
        site.pages["/"] = f"<table>{row('draft', delete)}{row('ledger', 'Locked')}</table>"
        green = run(site, case("TC", "Delete"))
        site.pages["/"] = f"<table>{row('draft', 'Locked')}{row('ledger', delete)}</table>"
        site.pages["/deleted"] = lambda: (200, deleted.append(1) or "")
        [test] = run(site, case("TC", "Delete"), memory=green.memory).tests
    assert (green.tests[0].verdict, test.verdict, deleted) == ("pass", "fail", [])
    assert "another element" in test.rca.notes


def test_each_of_many_rows_types_its_own_password_and_names_no_other(monkeypatch):
    monkeypatch.setattr("qagpt.codegen.scope.MOST_NAMES_IN_EVERY_CELL", 5)
    rows = [{"password": f"Row-{'s' * length}ecret", "length": length + 9} for length in range(1, 7)]
    steps = "Password | fill | {{password}}\n{{length}} typed | expect_text"
    with serve_site() as site:
        site.pages["/"] = """<label>Password <input type=password
            oninput="out.textContent = value.length + ' typed'"></label><p id=out></p>"""
        outcome = run(site, case("ROWS", steps, data=rows))

    assert [test.verdict for test in outcome.tests] == ["pass"] * 6
    assert "lambda password_6, **_: password_6" in "".join(outcome.generated.values())


def test_no_password_is_kept_however_it_was_given():
    typed, unnamed, in_row, secret = 'Tr0ub "4dor&3', "Hunter-2222", "Row-s3cret", "Env-s3cret"
    page = """<form action=/echo><label>Password <input type=password name=a></label>
        <label>Key phrase <input type=password name=b></label><button>Go</button></form>"""
    echo = """<p role=alert></p><button>Back</button>
        <script>const sent = [...new URLSearchParams(location.search)];
        document.querySelector("p").append("Invalid: " + sent); console.error("" + sent)</script>"""
    cases = [
        case("LITERAL", f"Password | fill | {typed}\nGo\nBack\n/home | expect_url", title=f"With {typed}"),
        case("UNNAMED", f"Key phrase | fill | {unnamed}\nGo\nBack"),
        case(
            "ROW",
            "Key phrase | fill | {{key}}\nKey phrase | expect_value | {{other}}",
            data=[{"key": in_row}],
        ),
        case("UNREACHED", "Password | fill | Never-typed-1", url="/missing"),
    ]
    with serve_site() as site:
        site.pages |= {"/": page, "/echo": echo}
        outcome = run(site, *cases, variables={"OTHER": secret}, workers=2, step_timeout_ms=1500)
    everything = outcome.model_dump_json()
    assert [test.verdict for test in outcome.tests] == ["fail", "pass", "fail", "fail"]
    assert outcome.memory
    assert [part for part in ("Tr0ub", unnamed, in_row, secret, "Never-typed") if part in everything] == []
    assert 'password = os.environ["QAGPT_VAR_PASSWORD"]' in outcome.generated["tests/test_req_1.py"]


def test_a_password_that_is_also_the_user_name_is_replaced_only_as_a_password():
    page = """<h1>Welcome, admin</h1><label>Username <input></label>
        <label>Password <input type=password></label><a href=/admin/>About admin</a>"""
    steps = "Username | fill | admin\nPassword | fill | admin\nAbout admin\nWelcome, admin | expect_text"
    with serve_site() as site:
        site.pages["/admin/"] = page
        outcome = run(site, case("TC", steps, url="/admin/"), variables={"OTHER": "Welcome"})
    assert (outcome.tests[0].verdict, outcome.variables) == ("pass", ["PASSWORD"])
    assert outcome.generated["tests/test_req_1.py"].count("password)") == 1
    assert 'name="About admin"' in outcome.generated["tests/pages/admin_page.py"]
    assert "{{password" not in "".join(outcome.memory.values()).lower()


def test_a_browser_that_cannot_start_is_an_error_of_the_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("QAGPT_CHROMIUM", str(tmp_path / "absent"))
    with serve_site() as site:
        [test] = run(site, case("TC", "Go")).tests
    assert (test.verdict, test.rca.cause) == ("error", "env_fault")
    assert "QAGPT_CHROMIUM" in test.rca.notes


def test_a_suite_signs_in_once_tells_of_each_case_and_is_proven_when_asked():
    sign_ins, told = [], []
    with serve_site() as site:
        site.pages["/in"] = lambda: (
            200,
            sign_ins.append(1) or "<script>sessionStorage.who = 'Ann'</script>In",
        )
        site.pages["/"] = """<p>Shop</p>
            <button onclick="document.body.append(`Thanks, ${sessionStorage.who}`)">Buy</button>"""
        sign_in = SignIn(steps="/in | open\nIn | expect_text")
        target = Target(base_url=site.url, allowed=AllowList(loopback=True), sign_in=sign_in)
        plan = planned(
            case("SOUND", "Buy\nThanks, Ann | expect_text", data=[{"row_id": "één"}]),
            case("HOLLOW", "Buy\nShop | expect_text"),
        )
        tests = run_suite(plan, target, Progress(lambda *said: told.append(said)), prove=True).tests
    assert [(test.verdict, test.proof) for test in tests] == [("pass", "proven"), ("pass", "unproven")]
    assert [step.description for step in tests[0].steps] == ["Buy | click", "Thanks, Ann | expect_text"]
    assert tests[0].steps[0].locator == 'get_by_role("button", name="Buy", exact=True)'
    assert (told, sign_ins) == ([("SOUND[één]", "pass"), ("HOLLOW", "pass")], [1])
