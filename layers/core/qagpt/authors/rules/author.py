"""The author that compiles a ticket's examples, and never guesses at prose.

Each document is compiled from those before it. In a revision the old inputs are compiled too. Whatever the
approved document has beyond that result is a person's edit, and is carried over.
"""

import re
from dataclasses import replace

from qagpt.acceptance.memory import Home
from qagpt.acceptance.places import FIXTURES, PAGES, is_shared
from qagpt.authors.base import Analysis, Assessment, Baseline, Brief
from qagpt.authors.revision import Wording, carried_ids, carry_edits, undone
from qagpt.authors.rules.answers import answered_ticket
from qagpt.authors.rules.approved_spec import read_spec
from qagpt.authors.rules.clarify import analyse, propose
from qagpt.authors.rules.code import draft_file
from qagpt.authors.rules.features import write_features
from qagpt.authors.rules.joining import as_shared
from qagpt.authors.rules.plan import write_plan
from qagpt.authors.rules.spec import title_of, write_spec
from qagpt.authors.rules.strategy import write_strategy
from qagpt.codegen.tidy import sort_imports, tidy
from qagpt.documents.code import is_copied
from qagpt.documents.findings import Finding
from qagpt.documents.ids import case_ids
from qagpt.documents.kinds import PLAN_FILE, SPEC_FILE, STRATEGY_FILE, Files, Kind
from qagpt.documents.strategy import parse_strategy
from qagpt.errors import ConflictError
from qagpt.notation.parsed_ticket import ParsedTicket


class RulesAuthor:
    examples_only = True

    def clarify(self, brief: Brief) -> Analysis:
        return analyse(*answered_ticket(brief), brief.knowledge.tech_context)

    def write(self, kind: Kind, brief: Brief) -> Files:
        earlier = brief.approved_before(kind)
        if not (brief.baseline and earlier):
            return dict([_compile(kind, brief, {})])
        before = _as_it_was(brief, brief.baseline)
        if kind is Kind.SPEC:
            return {SPEC_FILE: _revised_spec(before, brief, earlier)}
        base, (path, new) = _compile(kind, before, earlier)[1], _compile(kind, brief, earlier)
        path = _counterpart(path, base, earlier) or next(iter(earlier))
        edited = earlier[path]
        if kind is Kind.CODE_PLAN and (home := brief.knowledge.home):
            # What a plan says of a shared file follows from the repository as it is today.
            entry = re.compile(rf"^- `{re.escape(home.root)}/({PAGES}|{FIXTURES})/.*\n", re.MULTILINE)
            base, edited = entry.sub("", base), entry.sub("", edited)
        return earlier | {path: carry_edits(kind, path, base, edited, new)}

    def write_code_file(self, path: str, written: Files, brief: Brief) -> str:
        home = brief.knowledge.home
        if home and is_shared(path, home.root):
            return _shared_file(path, brief, home)
        new = _draft(path, brief)
        earlier = brief.approved_before(Kind.CODE)
        if is_copied(path) or not (brief.baseline and (old_path := _counterpart(path, new, earlier))):
            return tidy({path: new})[path]
        base = _draft(old_path, _as_it_was(brief, brief.baseline))
        base, new = tidy({f"old/{path}": base, path: new}).values()
        merged = carry_edits(Kind.CODE, path, base, earlier[old_path], new)
        if home and old_path in home.edited and (lost := undone(path, base, earlier[old_path], new, merged)):
            raise ConflictError(
                f"{old_path} was edited by hand in {', '.join(lost)}, which the ticket now changes too. "
                "Undo that edit or delete the file, run the ticket again, and make the edit anew."
            )
        return merged if merged in (new, earlier[old_path]) else sort_imports({path: merged})[path]

    def assess(self, kind: Kind, files: Files, findings: list[Finding], brief: Brief) -> Assessment:
        return Assessment(proposal=propose(answered_ticket(brief)[0]) if kind is Kind.SPEC else None)


def _shared_file(path: str, brief: Brief, home: Home) -> str:
    """The repository holds people's edits to it. Until it has the file, the last revision does."""
    new = tidy({path: _draft(path, brief)})[path]
    earlier = brief.approved_before(Kind.CODE)
    if path in earlier and path not in home.shared:
        home = home.model_copy(update={"shared": {path: earlier[path]}})
    return as_shared(path, new, home)


def _compile(kind: Kind, brief: Brief, earlier: Files) -> tuple[str, str]:
    """The document's one file. It keeps the ids and the names of its earlier version."""
    approved = brief.approved
    if kind is Kind.SPEC:
        ticket = answered_ticket(brief)[0]
        ids = [f"FR-{number:03}" for number in range(1, len(ticket.criteria) + 1)]
        return SPEC_FILE, write_spec(ticket, ids, brief.target)
    if kind is Kind.CODE_PLAN:
        return PLAN_FILE, write_plan(brief, earlier.get(PLAN_FILE, ""))
    spec = read_spec(approved[Kind.SPEC])
    if kind is Kind.STRATEGY:
        cases = parse_strategy(earlier[STRATEGY_FILE]).cases if earlier else []
        return STRATEGY_FILE, write_strategy(spec, cases)
    return write_features(spec, parse_strategy(approved[Kind.STRATEGY][STRATEGY_FILE]))


def _draft(path: str, brief: Brief) -> str:
    plan = brief.approved[Kind.CODE_PLAN][PLAN_FILE]
    return draft_file(path, brief.approved[Kind.TEST_CASES], plan, brief.target, brief.knowledge, brief.plain)


def _as_it_was(brief: Brief, baseline: Baseline) -> Brief:
    return replace(
        brief,
        ticket=baseline.ticket,
        target=baseline.sign_ins.in_place_of_those_in(brief.target) if baseline.sign_ins else brief.target,
        answers=baseline.answers,
        approved=baseline.approved,
        plain=baseline.plain,
        baseline=None,
    )


def _counterpart(path: str, text: str, earlier: Files) -> str | None:
    """The earlier file of this path, or else the one with this file's cases, which was since renamed."""
    if path in earlier:
        return path
    cases = set(case_ids(text))
    shared = {other: len(cases.intersection(case_ids(earlier[other]))) for other in earlier}
    return max(shared, key=shared.__getitem__) if any(shared.values()) else None


def _revised_spec(before: Brief, brief: Brief, earlier: Files) -> str:
    old, new = answered_ticket(before)[0], answered_ticket(brief)[0]
    approved = read_spec(earlier)
    in_spec = [(title, approved.examples[name].source) for name, title in approved.titles.items()]
    old_ids = carried_ids(list(approved.titles), in_spec, _wordings(old), _first_free(list(approved.titles)))
    new_ids = carried_ids(old_ids, _wordings(old), _wordings(new), _first_free([*approved.titles, *old_ids]))
    base, revised = write_spec(old, old_ids, brief.target), write_spec(new, new_ids, brief.target)
    return carry_edits(Kind.SPEC, SPEC_FILE, base, earlier[SPEC_FILE], revised)


def _wordings(ticket: ParsedTicket) -> list[Wording]:
    return [(title_of(criterion), criterion.example.source) for criterion in ticket.criteria]


def _first_free(ids: list[str]) -> int:
    return max((int(name.rpartition("-")[2]) for name in ids), default=0) + 1
