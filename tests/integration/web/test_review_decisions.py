"""Answers and edits are checked when they are sent, and doing something twice shows its result."""

from datetime import timedelta

import pytest

from qagpt.authors.rules.author import RulesAuthor
from qagpt.documents.kinds import Kind
from qagpt.knowledge.profile import Project
from qagpt.store.objects import RunRequest
from qagpt.store.records import Outcome, Status, now
from qagpt.ticket import Ticket
from tests.support.gates import at_gate, documents
from tests.support.pages import ANALYSIS, read, typed
from tests.support.pipeline import REVIEWER, SMALL_TICKET
from tests.support.rules import brief_for

TICKET = Ticket(title="Heartbeat", description=f"{SMALL_TICKET}\n- A stranger is turned away.\n")
ANSWER = "```http\nGET /v1/buckets\n\nHTTP/1.1 401 Unauthorized\n```"
BROWSER = {"Accept": "text/html"}
BAD_ANSWERS = {
    "They get an error.": "never guesses at prose",
    "```http\nGET /v1/buckets\n```": "no status line",
    ANSWER.replace("http\n", "htp\n"): "line 1: ",
    ANSWER.replace("buckets", "buckets\n\n< ./absent.txt").replace("GET", "PUT"): "absent.txt",
    ANSWER.replace("buckets", "{{nowhere}}"): "{{nowhere}} has no value",
    ANSWER.replace("/v1/", "https://elsewhere.test/"): "not on the allow-list",
}


def that_will_run(staged, ticket=TICKET):
    request = RunRequest(ticket=ticket, project=Project(base_url="http://127.0.0.1:9"))
    staged.services.objects(staged.run_id).request.put(request)
    return staged


@pytest.fixture
def asked(pipeline):
    """The rules author's question, and the name of its box."""
    analysis = RulesAuthor().clarify(brief_for(TICKET.description))
    staged = that_will_run(at_gate(pipeline.services, "questions", analysis=analysis))
    return staged, f"answer:{analysis.questions[0].id}"


def test_an_answer_that_could_not_become_a_test_is_asked_for_again(pipeline, asked):
    staged, box = asked
    for answer, why in BAD_ANSWERS.items():
        refused = pipeline.http.post(staged.link, data={"decision": "answer", box: answer})
        assert (refused.status_code, typed(refused, box), staged.gate.outcome) == (400, answer, None)
        assert why in read(refused).partition("as not automated.")[2].partition(answer[:3])[0]
        assert "QAGPT_VAR" not in read(refused)

    with_secret = ANSWER.replace("buckets", "{{password}}")
    assert pipeline.http.post(staged.link, data={"decision": "answer", box: with_secret}).status_code == 303


def test_a_model_takes_prose_but_no_example_with_an_unset_variable(pipeline):
    pipeline.configure(llm_provider="openai")
    staged = that_will_run(at_gate(pipeline.services, "questions", analysis=ANALYSIS))
    form = {"decision": "answer", "answer:Q1": "Ten minutes."}

    refused = pipeline.http.post(staged.link, data=form | {"answer:Q2": ANSWER.replace("buckets", "{{x}}")})

    assert "{{x}} has no value" in read(refused)
    assert pipeline.http.post(staged.link, data=form).status_code == 303


def test_going_on_without_answers_uses_none(pipeline, asked):
    staged, box = asked
    pipeline.http.post(staged.link, data={"decision": "approve", box: ANSWER})
    assert (staged.gate.outcome.decision, staged.gate.outcome.answers) == ("approve", {})


def test_an_answer_that_came_too_late_is_given_back_under_its_questions_number(pipeline, asked):
    staged, box = asked
    pipeline.http.post(staged.link_for("first@example.test"), data={"decision": "approve"})
    late = read(pipeline.http.post(staged.link, data={"decision": "answer", box: ANSWER}))
    assert "Your answer to question 1 ```http GET /v1/buckets" in late
    assert "example-" not in late


@pytest.mark.parametrize(
    ("provider", "kind", "old", "new", "quoted"),
    [
        ("rules", Kind.SPEC, "```http", "```htp", "```htp"),
        ("openai", Kind.SPEC, "```http", "```htp", "```htp"),
        ("rules", Kind.SPEC, '{"project_name"', '"project_name"', "project_name"),
        ("openai", Kind.SPEC, '{"project_name"', '"project_name"', "project_name"),
        ("rules", Kind.SPEC, "HTTP/1.1 200 OK", "HTTP/1.1 2000 OK", "HTTP/1.1 2000 OK"),
        ("rules", Kind.SPEC, "GET /v1/", "GET /v1/{{nowhere}}", "GET /v1/{{nowhere}}"),
        ("rules", Kind.TEST_CASES, '{"project_name"', '"project_name"', "project_name"),
        ("rules", Kind.TEST_CASES, "GET /v1/", "GET https://elsewhere.test/", "elsewhere.test"),
    ],
)
def test_an_edit_that_a_ticket_would_be_refused_for_is_refused_with_its_line(
    pipeline, provider, kind, old, new, quoted
):
    pipeline.configure(llm_provider=provider)
    staged = that_will_run(at_gate(pipeline.services, kind))
    [(path, text)] = documents()[kind].items()
    form = {"decision": "edit", f"file:{path}": text.replace(old, new), "override": "on"}

    refused = pipeline.http.post(staged.link, data=form)

    assert (refused.status_code, staged.gate.outcome) == (422, None)
    assert quoted in refused.text.partition('class="quoted">')[2].partition("</code>")[0]


def test_a_string_that_never_ends_gets_a_whole_sentence(pipeline):
    staged = at_gate(pipeline.services, Kind.SPEC)
    spec = documents()[Kind.SPEC]["spec.md"].replace('"kinto"}', '"kinto}')
    refused = pipeline.http.post(staged.link, data={"decision": "edit", "file:spec.md": spec})
    assert refused.status_code == 422
    assert "starting at)" not in read(refused)


def test_an_unchanged_save_is_an_approval_and_an_edit_names_its_new_version(pipeline):
    spec = documents()[Kind.SPEC]["spec.md"]
    unchanged, changed = (at_gate(pipeline.services, Kind.SPEC) for _ in range(2))
    for staged, text in ((unchanged, spec.rstrip().replace("\n", "\r\n")), (changed, f"{spec}\nMine.\n")):
        pipeline.http.post(staged.link, data={"decision": "edit", "file:spec.md": text})

    assert len(pipeline.driven(unchanged.run_id).versions) == 1
    assert "You approved version 1 of the spec" in read(pipeline.http.get(unchanged.link))
    assert "You edited the spec, and approved it as version 2" in read(pipeline.http.get(changed.link))


def test_the_same_decision_twice_shows_its_result_and_another_one_is_given_back(pipeline):
    staged = at_gate(pipeline.services, Kind.SPEC)
    form = {"decision": "edit", "file:spec.md": documents()[Kind.SPEC]["spec.md"] + "\nMine.\n"}
    way_on = pipeline.http.post(staged.link, data=form).headers["location"]

    again = pipeline.http.post(staged.link, data=form, headers=BROWSER, follow_redirects=True)
    by_script = pipeline.http.post(staged.link, data=form)
    other = pipeline.http.post(staged.link, data=form | {"file:spec.md": "Second thoughts"}, headers=BROWSER)

    assert [each.status_code for each in (again, by_script, other)] == [200, 409, 409]
    assert [f'href="{way_on}"' in each.text for each in (again, by_script, other)] == [True] * 3
    assert ["not recorded" in read(each) for each in (again, by_script, other)] == [False, False, True]
    assert "Your edit of spec.md Second thoughts" in read(other)


@pytest.mark.parametrize(
    ("status", "said"),
    [(Status.CANCELLED, "has been cancelled"), (Status.WAITING_APPROVAL, "Mail me a link to it")],
)
def test_an_expired_link_advises_no_resuming_of_a_run_that_was_cancelled_or_resumed(pipeline, status, said):
    staged = at_gate(pipeline.services, Kind.SPEC)
    run = pipeline.driven(staged.run_id).run
    pipeline.services.gates.change_if_open(staged.gate, outcome=Outcome(decision="expire", by="qagpt"))
    pipeline.services.runs.change(
        run, (run.status,), status=status, checkpoint=run.checkpoint.but(gates_closed=1)
    )

    text = read(pipeline.http.get(staged.link))

    assert said in text
    assert "resume" not in text


def test_a_spent_link_can_have_a_new_one_mailed_to_its_own_reviewer_alone(pipeline):
    staged = at_gate(pipeline.services, Kind.SPEC)
    spent, strangers = (
        staged.link_for(who, expires_at=now() - timedelta(1)) for who in (REVIEWER, "x@y.test")
    )

    assert pipeline.http.post(f"{strangers}/mail").status_code == 409
    asked = pipeline.http.post(f"{spent}/mail")

    [letter] = pipeline.runtime.mailbox.letters(staged.run_id)
    assert (letter.mail.to, "/review/" in asked.text) == (REVIEWER, False)
    assert "Approve spec" in read(pipeline.http.get(letter.link_path))
