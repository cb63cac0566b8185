"""What a reviewer sees once a gate has closed: what was decided, and where the run is now."""

from qagpt.review.answers import questions_at
from qagpt.review.links import Onward, Visit, onward_from
from qagpt.services import current_services
from qagpt.store.records import ACTIVE, QUESTIONS, Link, Run, Status, now
from qagpt.web.forms import Form
from qagpt.web.responses import Reply, page

REFRESH_S = 2


def closed_page(here: Visit, secret: str, late: Form | None = None, status: int = 200) -> Reply:
    """`late` is a form that came too late."""
    gate, run = here.gate, here.work.run
    gate_expired = gate.outcome.decision == "expire" if gate.outcome else now() >= gate.expires_at
    has_expired = gate_expired or (not gate.outcome and run.status in ACTIVE)
    return page(
        "review/closed.html",
        410 if has_expired else 409 if late else status,
        **_whereabouts(run, here.link, secret, onward_from(here, secret)),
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
        **_whereabouts(run, onward.link, onward.secret, onward if onward.is_live else None),
        decided=current_services().gates.find(run.run_id, onward.link.gate - 1),
        refreshing=refreshing,
    )
    if refreshing:
        reply.headers["Refresh"] = str(REFRESH_S)
    return reply


def mailed_page(link: Link) -> Reply:
    run = current_services().runs.get(link.run_id)
    return page("review/mailed.html", run=run, reviewer=link.reviewer)


def _whereabouts(run: Run, link: Link, secret: str, onward: Onward | None) -> dict[str, object]:
    return {"run": run, "reviewer": link.reviewer, "here": f"/review/{secret}", "onward": onward}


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
