"""Builds each stage's prompt from the templates. The same brief always gives the same prompt."""

import re
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlsplit

from jinja2 import Environment, PackageLoader, StrictUndefined

from qagpt.authors.base import Brief
from qagpt.authors.model.quoting import quoted, without_addresses
from qagpt.authors.model.revision import all_answers, answers_text, ticket_text
from qagpt.documents.kinds import Kind
from qagpt.knowledge.matching import related

LIBRARY_ENTRIES = 12
TEST_PATHS = 200
MATCHERS = re.compile(r"\{\{ *\$|@within|\.\.\.\s*\]|\d{16}")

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

    def again(self, reply: str, problem: str) -> "Prompt":
        retry = TEMPLATES.get_template("tasks/retry.md.j2").render(reply=reply, problem=problem, data=quoted)
        return replace(self, task=self.task + retry)


def build_prompt(task: str, kind: Kind | None, brief: Brief, **details: Any) -> Prompt:
    """`kind` is the document that the task is about, or None for the ticket itself."""
    values = _values(kind, brief) | details
    names = ("system.md.j2", "context.md.j2", f"tasks/{task}.md.j2")
    return Prompt(*(TEMPLATES.get_template(name).render(values) for name in names))


def _values(kind: Kind | None, brief: Brief) -> dict[str, Any]:
    ticket, target = ticket_text(brief.ticket), brief.target
    earlier = [brief.approved.get(each, {}) for each in kind.earlier] if kind else []
    reads_library = kind in (None, Kind.SPEC)
    standards = related(ticket, brief.knowledge.library, LIBRARY_ENTRIES) if reads_library else []
    return {
        "data": lambda text, name: quoted(without_addresses(text, target), name),
        "kind": kind,
        "ticket": ticket,
        "answers": answers_text(all_answers(brief)),
        "test_kind": brief.analysis.test_kind if brief.analysis else "unknown",
        "knowledge": brief.knowledge,
        "library": "".join(f"- {standard.id}: {standard.text}\n" for standard in standards),
        "approved": {path: files[path] for files in earlier for path in sorted(files)},
        "has_repository": bool(brief.knowledge.codebase or brief.knowledge.codebase_map),
        "taken_paths": _test_paths(brief),
        "api_path": urlsplit(target.api_url or target.base_url).path.rstrip("/"),
        "sign_in": target.sign_in,
        "has_matchers": bool(brief.ticket.files or MATCHERS.search(ticket + str(earlier))),
        "has_headers": bool(target.headers),
        "feedback": brief.feedback,
        "walks": brief.walks,
    }


def _test_paths(brief: Brief) -> str:
    """The top of the repository's tests folder, which a plan must not overwrite."""
    paths = brief.knowledge.codebase.paths if brief.knowledge.codebase else ()
    entries = {"/".join(path.split("/")[:2]) for path in paths if path.startswith("tests/")}
    return "\n".join(sorted(entries)[:TEST_PATHS])
