"""Each state of each dashboard page, under axe on a phone and a desktop, with hostile text in it."""

from qagpt.documents.kinds import Kind
from qagpt.knowledge.context import TeamContext
from qagpt.knowledge.profile import Profile, Project
from qagpt.providers.call import Usage
from qagpt.results import RootCause
from qagpt.store.records import Status
from qagpt.ticket import Ticket
from tests.e2e.web.test_every_page import faults_of
from tests.support.gates import at_gate, stored_run
from tests.support.nights import KEY, Shop, result, stand_in_reruns
from tests.support.pages import HOSTILE
from tests.support.pipeline import REVIEWER
from tests.support.reports import mixed_report
from tests.support.using import log_in, press, use_key


def states(pipeline, provider, team, tab, text=HOSTILE):
    """Yields a name for each state that it has brought the tab to."""
    services = pipeline.services

    def run(**fields):
        ticket = Ticket(title=text, description=text)
        return at_gate(services, Kind.SPEC, ticket=ticket, run={"team": team.name} | fields)

    team.profile.put(Profile(defaults=Project(signed_in_reviewers=True), projects={text: Project()}))
    team.contexts.upload("", "tech_context", TeamContext(tech_context=text), text)
    services.variables(team.name).set("PASSWORD", text)
    for number, verdict in enumerate(["pass", "pass", "healed", "fail", "pass", "incomplete"]):
        figures = {
            "first_pass_approvals": 5 - number % 3,
            "usage": Usage(calls=12, cost_usd=0.2 + number / 20),
        }
        stored_run(services, text, team=team.name, verdict=verdict, revisions=number % 3, **figures)
    runs = {
        "waiting": run(),
        "broke": run(status=Status.FAILED, waiting_for=[], error=text),
        "retrying": run(status=Status.RUNNING, waiting_for=[], retrying=text),
        "failed": run(status=Status.COMPLETED, waiting_for=[], verdict="fail", delivery_error=text),
    }
    services.objects(runs["failed"].run_id).report.put(mixed_report(""))

    for name, path in [("sign-in", "/dashboard"), ("gate-sign-in", runs["waiting"].link)]:
        tab.goto(pipeline.url + path)
        yield name
    log_in(tab, provider.account("ada", team.name, "zeta", email=REVIEWER))
    pages = {"overview": "", "no-such-run": "/runs/unknown", "settings": "/settings?saved=yes"}
    for name, path in (pages | {name: f"/runs/{each.run_id}" for name, each in runs.items()}).items():
        tab.goto(f"{pipeline.url}/dashboard{path}")
        yield name
    tab.goto(f"{pipeline.url}/dashboard/new")
    tab.get_by_label("Description").fill(text)
    press(tab, "Start the run")
    tab.get_by_role("alert").wait_for()
    yield "refused-form"
    tab.context.clear_cookies()
    press(tab, "Start the run")
    tab.get_by_label("What you typed").wait_for()
    yield "session-ended"


def test_every_state_is_accessible_fits_its_screen_and_keeps_text_as_text(pipeline, sign_on, team, new_tab):
    tab = new_tab(java_script_enabled=True)
    faults = {name: faults_of(tab) for name in states(pipeline, sign_on, team, tab)}
    assert len(faults) == 11
    assert {name: found for name, found in faults.items() if found} == {}


def test_so_are_a_projects_pages(pipeline, monkeypatch, new_tab):
    shop, tab = Shop.new(pipeline), new_tab(java_script_enabled=True)
    tests = [result(number, title=f"A total is right {HOSTILE * (number == 1)}") for number in (1, 2, 3)]
    cause = RootCause(cause="assertion_mismatch", confidence=1, notes=HOSTILE)
    stand_in_reruns(monkeypatch, lambda _run: [tests[0], result(2, "flaky"), result(3, "fail", rca=cause)])
    shop.approve_stand_in("SHOP-1", tests, title="Totals")
    shop.play()
    tab.goto(f"{pipeline.url}/dashboard")
    use_key(tab, shop.key)
    ticket = shop.project.ticket("SHOP-1").ticket_id

    for path in ("projects", f"project?key={KEY}", f"project/history?key={KEY}&ticket={ticket}"):
        assert tab.goto(f"{pipeline.url}/dashboard/{path}").ok
        assert (path, faults_of(tab)) == (path, [])
