"""Every page in a real browser, filled with hostile text wherever people or models can put any."""

from base64 import b64encode
from typing import get_args

from axe_playwright_python.sync_playwright import Axe

from qagpt import mail
from qagpt.documents.findings import Finding
from qagpt.documents.kinds import Kind
from qagpt.knowledge.approach import approach
from qagpt.knowledge.bundle import Proposal, Standard
from qagpt.state import Mending
from qagpt.store.objects import Evaluation
from qagpt.ticket import Ticket
from qagpt.web.report import render_report
from tests.support.gates import at_gate, at_patch_gate, documents, stored_run
from tests.support.pages import ANALYSIS, HOSTILE
from tests.support.pipeline import API_KEY, PATIENCE_S
from tests.support.reports import PATCH, TRACE, mixed_report

POINTS = {"completeness": 27, "testability": 28, "precision": 16, "risk_and_scope": 13}
# Contrast depends on the scheme and layout on the width, so two looks cover all four.
LOOKS = [(375, "dark"), (1280, "light")]
OPEN_EVERYTHING = "document.querySelectorAll('details').forEach(each => each.open = true)"
FOREIGN = "script, iframe, [style], img:not([src^='data:']), a[href^='javascript' i]"


def faults_of(page):
    page.evaluate(OPEN_EVERYTHING)
    faults = ["text became markup"] if page.locator(FOREIGN).count() else []
    for width, scheme in LOOKS:
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(color_scheme=scheme)
        if page.evaluate("document.documentElement.scrollWidth") > width:
            faults.append(f"scrolls sideways at {width}")
        faults += [
            f"{each['id']} at {width} in {scheme}: {each['nodes'][0]['html']}"
            for each in Axe().run(page).response["violations"]
        ]
    return faults


def hostile_gate(services, kind):
    comment = "" if kind.name in ("SPEC", "STRATEGY", "CODE_PLAN") else "# "
    files = {path: f"{text}\n{comment}Assumption: {HOSTILE}\n" for path, text in documents()[kind].items()}
    findings = [Finding(each, "r", HOSTILE, HOSTILE, next(iter(files)), 3) for each in ("error", "warning")]
    said = {"judge": HOSTILE, "question": HOSTILE, "feedback": HOSTILE, "recommendations": [HOSTILE]}
    evaluation = Evaluation(score=79, findings=findings, **said)
    if kind == Kind.SPEC:
        lists = ("data_entities", "validation_criteria")
        proposal = Proposal(
            **{name: [HOSTILE] if name in lists else HOSTILE for name in Proposal.model_fields}
        )
        library = [Standard(id=HOSTILE, text="The service says its name.", source="a.md")]
        evaluation.points, evaluation.approach = POINTS, approach(files["spec.md"], library, proposal, 79)
    ticket, state = Ticket(title=HOSTILE, description=HOSTILE), {"errors": True, "result": "NEEDS_HUMAN"}
    return at_gate(services, kind, files, evaluation, ticket=ticket, state=state)


def hostile_report():
    report = mixed_report()
    for test in report.tests:
        test.title = HOSTILE
    report.tests[1].heals[0].new_locator = report.tests[1].faults[0].description = HOSTILE
    report.tests[2].rca.cause, report.tests[2].rca.notes = "test_defect", HOSTILE
    return report


def addresses_of_every_page(pipeline):
    services = pipeline.services
    gates = {kind: hostile_gate(services, kind) for kind in Kind}
    spec, decided = gates[Kind.SPEC], hostile_gate(services, Kind.SPEC)
    pipeline.http.post(spec.link_for(HOSTILE), data={"decision": "defer", "feedback": HOSTILE})
    onward = pipeline.http.post(decided.link_for(HOSTILE), data={"decision": "reject", "feedback": HOSTILE})
    analysis = ANALYSIS.model_copy(update={"summary": HOSTILE}, deep=True)
    analysis.questions[0].text = analysis.questions[0].id = HOSTILE
    patched = {path: text.replace("/v1/", "/v2/") for path, text in documents()[Kind.CODE].items()}
    mail.send(
        services,
        mail.Mail("a@example.test", HOSTILE, f"{HOSTILE}\n{pipeline.url}{spec.link}", spec.run_id, 1),
    )
    stored_run(services, HOSTILE, verdict="fail", revisions=2)
    return [
        *(gate.link for gate in gates.values()),
        f"{spec.link}?doc=ticket",
        f"{spec.link}?view=edit",
        at_gate(services, "questions", analysis=analysis).link,
        *(at_patch_gate(services, patched, hostile_report(), each).link for each in get_args(Mending)),
        f"{gates[Kind.CODE].link}?view=document",
        decided.link,
        f"{onward.headers['location']}?paused=1",
        "/review/forged",
        "/inbox",
        "/dashboard/sign-in",
        "/dashboard",
        "/dashboard/new",
        "/dashboard/settings",
        f"/dashboard/runs/{decided.run_id}",
        f"/dashboard/runs/{decided.run_id}/documents?view=source",
    ]


def test_every_page_is_accessible_fits_its_screen_and_keeps_text_as_text(pipeline, page):
    page.set_default_timeout(PATIENCE_S * 1000)
    page.request.post(f"{pipeline.url}/dashboard/sign-in", form={"key": API_KEY}, max_redirects=0, timeout=0)
    requested, refused, faults = [], [], {}
    page.on("request", lambda request: requested.append(request.url))
    page.on("console", lambda said: "Content Security Policy" in said.text and refused.append(said.text))
    addresses = [pipeline.url + path for path in addresses_of_every_page(pipeline)]
    for address in addresses:
        response = page.goto(address)
        headers = response.headers
        assert response.status == (404 if address.endswith("forged") else 200)
        assert (headers["cache-control"], headers["referrer-policy"]) == ("no-store", "no-referrer")
        assert "default-src 'none'" in headers["content-security-policy"]
        assert "unsafe" not in headers["content-security-policy"]
        if found := faults_of(page):
            faults[address.removeprefix(pipeline.url)] = found
    assert faults == {}
    assert (requested, refused) == (addresses, [])


def test_the_report_stands_alone_and_its_matrix_leads_to_each_test(page, tmp_path):
    page.set_default_timeout(PATIENCE_S * 1000)
    report = mixed_report(b64encode(page.screenshot(type="jpeg")).decode())
    report.title = report.tests[0].title = HOSTILE
    file = tmp_path / "report.html"
    file.write_text(render_report(report, TRACE, PATCH), encoding="utf-8")
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(file.as_uri())
    proof = page.get_by_text("the total was altered", exact=True)
    assert not proof.is_visible()
    page.get_by_role("link", name="TC_CART_001").click()
    proof.wait_for()
    assert page.get_by_alt_text("The page when the test failed").evaluate("image => image.naturalWidth") > 0
    assert (faults_of(page), requested) == ([], [file.as_uri()])
