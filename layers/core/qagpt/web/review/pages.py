"""What a reviewer sees at an open gate: its summary, its documents, the editor, and a refusal."""

from collections.abc import Mapping

from qagpt.documents.kinds import Kind
from qagpt.errors import InputError
from qagpt.review.answers import AnswersError
from qagpt.review.edits import ErrorFindingsError
from qagpt.review.links import Visit
from qagpt.store.records import QUESTIONS
from qagpt.web.forms import Form
from qagpt.web.listing import gravest_first
from qagpt.web.reading import Reading
from qagpt.web.responses import Reply, download, page
from qagpt.web.review.concerns import concerns_of
from qagpt.web.review.draft import Draft
from qagpt.web.review.patch import patch_at
from qagpt.web.review.walks import walks_at

QUOTED_LINE_CHARS = 200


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


def _unsent(here: Visit) -> Form:
    unsent = here.work.services.gates.unsent(here.link)
    answers = {f"answer:{name}": text for name, text in unsent.answers.items()}
    return Form({"feedback": unsent.feedback, "rewrite": unsent.rewrite, **answers})


def _gate(here: Visit, secret: str, reading: Reading, form: Form, error: InputError | None) -> Reply:
    work, gate = here.work, here.gate
    context = {**_frame(here, secret), "reading": reading, "form": form, "error": error}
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
        **_frame(here, secret),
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


def _frame(here: Visit, secret: str) -> dict[str, object]:
    return {
        "run": here.work.run,
        "gate": here.gate,
        "reviewer": here.link.reviewer,
        "here": f"/review/{secret}",
        "provider": here.work.services.settings.llm_provider,
    }
