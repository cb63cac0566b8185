"""Builds each stage's prompt from the templates. The same brief always gives the same prompt."""

import hashlib
import json
import re
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any
from urllib.parse import urlsplit

from jinja2 import Environment, PackageLoader, StrictUndefined

from qagpt.authors.base import Brief
from qagpt.authors.model.excerpts import excerpts
from qagpt.authors.model.needs import notation_in, standard_fixtures, users_in, uses_of
from qagpt.authors.model.revision import all_answers, answers_text, ticket_text
from qagpt.documents.kinds import Files, Kind
from qagpt.knowledge.matching import related
from qagpt.target import Target

LIBRARY_ENTRIES = 12
TEST_PATHS = 200
# From what every call of a run repeats to what only one document's calls do.
MATERIAL = ("team", "application", "documents")
SPEC_WORDS_PER_TICKET_WORD = 1.5
SPEC_HEADING_WORDS = 60

TEMPLATES = Environment(
    loader=PackageLoader("qagpt.authors.model"),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)


@dataclass(frozen=True)
class Prompt:
    system: str
    # The same for a document's writer, its judge and each of its files, so that a service can cache it.
    stable: str
    task: str
    # Where the openings of `stable` end that other documents' calls repeat too.
    shared_lengths: tuple[int, ...] = ()

    def again(self, reply: str, problem: str) -> "Prompt":
        retry = render("tasks/retry", {"reply": reply, "problem": problem, "data": quoted})
        return replace(self, task=self.task + retry)


def render(name: str, values: dict[str, Any]) -> str:
    return TEMPLATES.get_template(f"{name}.md.j2").render(values)


def build_prompt(task: str, kind: Kind | None, brief: Brief, **details: Any) -> Prompt:
    """`kind` is the document that the task is about, or None for the ticket itself."""
    values = _values(kind, brief, details.get("others", {})) | details
    material = [render(f"material/{name}", values) for name in MATERIAL]
    lengths = tuple(accumulate(map(len, material[:-1])))
    return Prompt(render("system", values), "".join(material), render(f"tasks/{task}", values), lengths)


def _values(kind: Kind | None, brief: Brief, others: Files) -> dict[str, Any]:
    ticket, target, knowledge = ticket_text(brief.ticket), brief.target, brief.knowledge
    answers = answers_text(all_answers(brief))
    approved = excerpts(kind, brief.approved) if kind else {}
    # Once there is a spec, it stands for the ticket.
    reads_ticket = not approved
    text = "\n".join(approved.values()) or ticket + answers
    # The plan is left out, so that it and its code are given the same pages and operations.
    about_cases = "\n".join([ticket, *excerpts(Kind.CODE_PLAN, brief.approved).values()])
    users = users_in(about_cases, target)
    # A flow may use the API or the browser where the ticket's own examples don't.
    of_flows = "".join(f"\n{each.example.source}\n{each.cleanup.source}" for each in users.flows)
    notation = notation_in(text + of_flows * (kind in (Kind.CODE_PLAN, Kind.CODE)), brief)
    uses = uses_of(about_cases, notation, brief)
    library = knowledge.library if reads_ticket else []
    standards = related(ticket, library, LIBRARY_ENTRIES, knowledge.paraphrased)
    sources = {
        "the API's operations and fields": knowledge.api_outline,
        "the pages' controls": knowledge.pages,
        "the repository's code": knowledge.codebase_map,
    }
    return {
        "data": lambda text, name: quoted(without_addresses(text, target), name),
        "kind": kind,
        "about_code": kind in (Kind.CODE_PLAN, Kind.CODE),
        "reads_ticket": reads_ticket,
        "ticket": ticket,
        "answers": answers,
        "spec_words": _spec_words(ticket + answers),
        "test_kind": brief.analysis.test_kind if brief.analysis else "unknown",
        "knowledge": knowledge,
        "looked_up": [name for name, source in sources.items() if source],
        "library": "".join(f"- {standard.id}: {standard.text}\n" for standard in standards),
        "approved": approved,
        "notation": notation,
        "uses": uses,
        "standard_fixtures": standard_fixtures(uses, brief, others),
        "has_variables": "{{" in text,
        "has_repository": bool(knowledge.codebase or knowledge.codebase_map),
        "home": knowledge.home,
        "taken_paths": _test_paths(brief),
        "api_path": urlsplit(target.api_url or target.base_url).path.rstrip("/"),
        "sign_in": target.sign_in,
        "users": users,
        "feedback": brief.feedback,
        "walks": brief.walks,
    }


def _spec_words(ticket: str) -> int:
    return round(int(len(ticket.split()) * SPEC_WORDS_PER_TICKET_WORD) + SPEC_HEADING_WORDS, -1)


def _test_paths(brief: Brief) -> str:
    """The top of the repository's tests folder, which a plan must not overwrite."""
    paths = brief.knowledge.codebase.paths if brief.knowledge.codebase else ()
    entries = {"/".join(path.split("/")[:2]) for path in paths if path.startswith("tests/")}
    return "\n".join(sorted(entries)[:TEST_PATHS])


def quoted(text: str, name: str) -> str:
    """The tag is a hash of the text, so the text can't close it and needs no escaping."""
    label = json.dumps(name, ensure_ascii=False).replace(">", "\\u003e")
    tag = f"data-{hashlib.sha256(f'{label}{text}'.encode()).hexdigest()[:16]}"
    body = text.strip("\n")
    return f"<{tag} name={label}>\n{body}\n</{tag}>"


def without_addresses(text: str, target: Target) -> str:
    """A model that never sees the application's address can't write it into a test."""
    for url, name in ((target.base_url, "BASE_URL"), (target.api_url, "API_URL")):
        if host := urlsplit(url).netloc.rpartition("@")[2]:
            address = rf"https?://(?:[^\s/@]{{1,200}}@)?{re.escape(host)}(?![\w-]|[.:]\w)"
            text = re.sub(address, name, text, flags=re.IGNORECASE)
    return text
