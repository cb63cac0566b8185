"""What a reviewer sees: an open gate, its editor and its refusals, and then where the run is now."""

from collections.abc import Mapping

from qagpt.documents.kinds import Kind
from qagpt.errors import InputError
from qagpt.review.answers import AnswersError, questions_at
from qagpt.review.edits import ErrorFindingsError
from qagpt.review.links import Onward, Visit, onward_from
from qagpt.services import current_services
from qagpt.store.records import ACTIVE, QUESTIONS, Link, Run, Status, now
from qagpt.web.forms import Form
from qagpt.web.listing import gravest_first
from qagpt.web.reading import Reading
from qagpt.web.responses import Reply, download, page
from qagpt.web.review.concerns import concerns_of
from qagpt.web.review.summary import Draft, patch_at, walks_at

QUOTED_LINE_CHARS = 200
REFRESH_S = 2


def gate_page(here: Visit, secret: str, query: Mapping[str, str]) -> Reply:
    reading = _reading(here, query)
    if path := query.get("download"):
        return download(path, reading.file(path))
    if query.get("view") == "edit" and here.gate.name != QUESTIONS:
        return _editor(here, secret, _unsent(here), None, query.get("file", ""))
    return _gate(here, secret, reading, _unsent(here), None)


def refusal_page(here: Visit, secret: str, form: Form, error: InputError) -> Reply:
    if form["decision"] == "edit" and here.gate.name != QUESTIONS:
        return _editor(here, secret, form, error, error.file)
    return _gate(here, secret, _reading(here, {}), form, error)


def closed_page(here: Visit, secret: str, late: Form | None = None, status: int = 200) -> Reply:
    """`late` is a form that came too late."""
    gate, run = here.gate, here.work.run
    gate_expired = gate.outcome.decision == "expire" if gate.outcome else now() >= gate.expires_at
    has_expired = gate_expired or (not gate.outcome and run.status in ACTIVE)
    return page(
        "review/closed.html",
        410 if has_expired else 409 if late else status,
        **_frame(run, here.link, secret),
        onward=onward_from(here, secret),
        gate=gate,
        has_expired=has_expired,
        gate_expired=gate_expired,
        came_too_late=late is not None and bool(late["decision"]),
        typed=_typed(here, late) if late else {},
    )


def following_page(onward: Onward, paused: bool) -> Reply:
    run = onward.run
    refreshing = onward.is_live and run.status == Status.RUNNING and not paused
    reply = page(
        "review/following.html",
        200 if onward.is_live else 410,
        **_frame(run, onward.link, onward.secret),
        onward=onward if onward.is_live else None,
        decided=current_services().gates.find(run.run_id, onward.link.gate - 1),
        refreshing=refreshing,
    )
    if refreshing:
        reply.headers["Refresh"] = str(REFRESH_S)
    return reply


def mailed_page(link: Link) -> Reply:
    run = current_services().runs.get(link.run_id)
    return page("review/mailed.html", run=run, reviewer=link.reviewer)


def _unsent(here: Visit) -> Form:
    unsent = here.work.services.gates.unsent(here.link)
    answers = {f"answer:{name}": text for name, text in unsent.answers.items()}
    return Form({"feedback": unsent.feedback, "rewrite": unsent.rewrite, **answers})


def _gate(here: Visit, secret: str, reading: Reading, form: Form, error: InputError | None) -> Reply:
    work, gate = here.work, here.gate
    context = _frame(work.run, here.link, secret)
    provider = work.services.settings.llm_provider
    context |= {"gate": gate, "provider": provider, "reading": reading, "form": form, "error": error}
    status = 400 if error else 200
    if gate.name == QUESTIONS:
        analysis = work.objects.analysis(gate.version).get()
        problems = error.problems if isinstance(error, AnswersError) else {}
        return page("review/questions.html", status, **context, analysis=analysis, problems=problems)
    is_summary = reading.is_under_review and not reading.query.get("view")
    draft = Draft(reading, gate.name) if is_summary else None
    return page(
        "review/document.html",
        status,
        **context,
        rejection=next((each for each in work.gates if each.number == gate.state.rejected_at), None),
        draft=draft,
        concerns=concerns_of(draft) if draft else [],
        patch=patch_at(work, gate.mending) if gate.mending else None,
        walks=walks_at(work) if draft and gate.name == Kind.CODE_PLAN else [],
    )


def _editor(here: Visit, secret: str, form: Form, error: InputError | None, opened: str) -> Reply:
    reading, typed = _reading(here, {}), form.prefixed("file:")
    files = {path: typed.get(path, text) for path, text in reading.written.items()}
    blocking = error.findings if isinstance(error, ErrorFindingsError) else []
    return page(
        "review/editor.html",
        422 if error else 200,
        **_frame(here.work.run, here.link, secret),
        gate=here.gate,
        files=files,
        opened={opened if opened in files else next(iter(files))}
        | {path for path, text in files.items() if text != reading.files[path]},
        form=form,
        error=error,
        findings=gravest_first(blocking) if error else reading.findings,
        can_override=bool(blocking) or here.gate.state.errors or bool(form["override"]),
        quote=lambda path, line: _line_of(files.get(path, ""), line),
    )


def _line_of(text: str, number: int) -> str:
    """A text box has no line numbers, so a message quotes the line that it means."""
    return "".join(text.split("\n", number)[number - 1 : number]).strip()[:QUOTED_LINE_CHARS]


def _reading(here: Visit, query: Mapping[str, str]) -> Reading:
    gate = here.gate
    tabs: dict[Kind, int] = {}
    if gate.name != QUESTIONS:
        earlier = (kind for kind in gate.name.earlier if kind in gate.state.approved)
        tabs = {kind: gate.state.approved[kind] for kind in earlier} | {gate.name: gate.version}
    return Reading(here.work, tabs, query, gate)


def _frame(run: Run, link: Link, secret: str) -> dict[str, object]:
    return {"run": run, "reviewer": link.reviewer, "here": f"/review/{secret}"}


def _typed(here: Visit, form: Form) -> dict[str, str]:
    """By the name that the page gave each box."""
    questions = questions_at(here) if here.gate.name == QUESTIONS else []
    answers = {
        f"Your answer to question {number}": form[f"answer:{each.id}"]
        for number, each in enumerate(questions, 1)
    }
    files = {f"Your edit of {path}": text for path, text in form.prefixed("file:").items()}
    boxes = {"Your feedback": form["feedback"], **answers, **files}
    return {name: text for name, text in boxes.items() if text.strip()}
