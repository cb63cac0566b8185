"""What differs between a run and the earlier revision of its ticket."""

import difflib

from qagpt.acceptance.sign_ins import SignIns
from qagpt.authors.base import Answer, Brief
from qagpt.documents.kinds import Files, Kind
from qagpt.ticket import Ticket


def ticket_text(ticket: Ticket) -> str:
    titled = ticket.title in ticket.description.lstrip().partition("\n")[0]
    return ticket.description if titled else f"# {ticket.title}\n\n{ticket.description}"


def all_answers(brief: Brief) -> list[Answer]:
    earlier = brief.baseline.answers if brief.baseline else []
    return earlier + [answer for answer in brief.answers if answer not in earlier]


def answers_text(answers: list[Answer]) -> str:
    return "".join(f"Q: {each.question.text}\nA: {each.text or '(left open)'}\n" for each in answers)


def upstream_changes(kind: Kind, brief: Brief) -> str:
    """A diff of what the document is written from, which is empty when none of that changed."""
    if brief.baseline is None:
        return ""
    if kind is Kind.SPEC:
        old = {"ticket": ticket_text(brief.baseline.ticket), "answers": answers_text(brief.baseline.answers)}
        return diff(old, {"ticket": ticket_text(brief.ticket), "answers": answers_text(all_answers(brief))})
    changes = [diff(brief.approved_before(each), brief.approved.get(each, {})) for each in kind.earlier]
    if kind is Kind.CODE and brief.baseline.sign_ins:
        changes.append(diff(_as_file(brief.baseline.sign_ins), _as_file(SignIns.of(brief.target))))
    return "".join(changes)


def _as_file(sign_ins: SignIns) -> Files:
    return {"sign-ins of the profile": sign_ins.model_dump_json(indent=2, exclude_defaults=True)}


def diff(old: Files, new: Files) -> str:
    return "".join(
        f"{line}\n"
        for path in sorted(old | new)
        for line in difflib.unified_diff(
            old.get(path, "").splitlines(),
            new.get(path, "").splitlines(),
            f"old {path}",
            f"new {path}",
            lineterm="",
        )
    )
