"""A gate takes a minute on a phone, and loses nothing that was typed."""

from base64 import b64encode

from benchmarks.coverage import samples
from qagpt.authors.rules.author import RulesAuthor
from qagpt.documents.kinds import Kind
from qagpt.ticket import Ticket
from tests.support.gates import at_gate, at_patch_gate, documents
from tests.support.phone import first_screen, follow, press, sees
from tests.support.pipeline import ROOT, SMALL_TICKET
from tests.support.reports import mixed_report
from tests.support.rules import brief_for, compiled

GAPS = f"{SMALL_TICKET}\n  It must not contain `secret_key`.\n\n- A stranger is turned away.\n"
PICTURE = {"x": 0, "y": 0, "width": 360, "height": 180}
TOO_SMALL = """() => [...document.querySelectorAll(
    ":is(nav, .file-actions) > *, summary, select, .button, button:not([role])")]
    .filter(each => each.checkVisibility())
    .filter(each => Math.min(each.offsetWidth, each.offsetHeight) < 44).map(each => each.outerHTML)"""


def at_gate_with_gaps(services, kind):
    ticket = Ticket(title="Heartbeat", description=GAPS)
    return at_gate(services, kind, ticket=ticket, written=compiled(brief_for(GAPS, title="Heartbeat")))


def test_the_first_screen_of_each_gate_says_what_is_not_checked_and_its_targets_fit_a_thumb(pipeline, phone):
    for kind in Kind:
        phone.goto(at_gate_with_gaps(pipeline.services, kind).link)
        seen = first_screen(phone)
        assert "Not checked FR-002 A stranger is turned away." in seen
        assert "Partly checked FR-001 The service says its name. Nothing checks “It must not contain" in seen
        assert "Code plan" in seen
        assert "Script" not in seen
        assert not phone.locator(".file").first.is_visible()
        phone.get_by_text(f"Read the full {kind.label}").click()
        assert phone.locator(".file").first.is_visible()
        assert phone.evaluate(TOO_SMALL) == []


def test_a_models_assumptions_and_additions_come_first_and_each_criterion_is_beside_its_checks(
    pipeline, phone
):
    pipeline.configure(llm_provider="openai")
    written = next(each.documents for each in samples() if each.name.endswith("login_page"))
    ticket = Ticket(
        title="Sign-in", description=(ROOT / "examples/login_page.md").read_text(encoding="utf-8")
    )
    added = "- **FR-006** The application MUST offer a fingerprint reader on tablets.\n\n## Non-Functional"
    spec = {"spec.md": written[Kind.SPEC]["spec.md"].replace("\n## Non-Functional", added)}

    phone.goto(at_gate(pipeline.services, Kind.SPEC, spec, ticket=ticket, written=written).link)
    seen = first_screen(phone)
    assert "Added beyond the ticket FR-006 The application MUST offer a fingerprint" in seen
    assert "Assumed 3 Registration accepts a random password" in seen

    for kind, assertion in ((Kind.TEST_CASES, "Then"), (Kind.CODE, "expect(")):
        phone.goto(at_gate(pipeline.services, kind, ticket=ticket, written=written).link)
        criterion = phone.locator(".criterion", has_text="FR-002").inner_text()
        scenario, _, assertions = criterion.partition("SCENARIO")[2].partition("ASSERTIONS")
        assert "When" in scenario
        assert assertion in assertions
        assert "Incorrect email or password" in assertions


def test_a_heal_is_shown_with_its_pictures_its_confidence_its_tests_and_what_rejecting_does(pipeline, phone):
    report, picture = mixed_report(), b64encode(phone.screenshot(type="jpeg", clip=PICTURE)).decode()
    report.tests[1].heals[0].before_jpeg_base64 = report.tests[1].heals[0].after_jpeg_base64 = picture
    patched = {path: text.replace("/v1/", "/v2/") for path, text in documents()[Kind.CODE].items()}

    phone.goto(at_patch_gate(pipeline.services, patched, report).link)

    seen = first_screen(phone)
    for shown in ("Is this the same element? 1 test affected Before After", "96% confident TC_CART_002"):
        assert shown in seen
    assert (
        phone.locator(".pictures img").evaluate_all("all => all.map(each => each.naturalWidth)") == [360] * 2
    )
    sees(phone, "The affected tests then fail, here and in each rerun")


def test_what_was_typed_outlives_a_deferral_another_tab_and_a_refusal(pipeline, phone):
    analysis = RulesAuthor().clarify(brief_for(GAPS))
    ticket = Ticket(title="Heartbeat", description=GAPS)
    phone.goto(at_gate(pipeline.services, "questions", analysis=analysis, ticket=ticket).link)
    assert "A stranger is turned away" in first_screen(phone)
    answer = phone.get_by_label("A stranger is turned away")
    answer.fill("```http\nGET /v1/buckets\n```")
    phone.get_by_text("Decide later").click()
    press(phone, "Defer")
    sees(phone, "Deferred by")
    press(phone, "Send answers")
    sees(phone, "no status line")
    assert answer.input_value() == "```http\nGET /v1/buckets\n```"

    staged = at_gate(pipeline.services, Kind.TEST_CASES)
    phone.goto(staged.link)
    phone.get_by_label("Feedback (needed").fill("Too thin,\nfor Zoë.")
    phone.get_by_label("Send back").select_option("spec")
    for link in ("Ticket", "Spec", "Source", "version 1 of the test cases", "Edit it yourself", "Discard"):
        follow(phone, link)
        assert phone.locator("#feedback").input_value() == "Too thin,\nfor Zoë."
    assert (phone.get_by_label("Send back").input_value(), staged.gate.outcome) == ("spec", None)
    phone.goto(staged.link_for("another@example.test"))
    assert phone.locator("#feedback").input_value() == ""


def test_approving_twice_or_going_back_shows_the_approval_and_the_way_on(pipeline, phone):
    driven = pipeline.start()
    second_tab, link = phone.context.new_page(), driven.link
    for page in (phone, second_tab):
        page.goto(link)
    press(phone, "Approve spec")
    sees(phone, "You approved")
    driven.wait()

    press(second_tab, "Approve spec")
    phone.go_back()

    for page in (phone, second_tab):
        sees(page, "You approved version 1 of the spec")
        assert "not recorded" not in page.content()
        follow(page, "Review of the strategy")
        sees(page, "Approve strategy")
