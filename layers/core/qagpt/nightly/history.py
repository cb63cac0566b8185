"""Adding a run to its ticket's history, and what a history comes to."""

import re
from collections import defaultdict
from collections.abc import Iterator

from qagpt.documents.trace import trace
from qagpt.nightly.drift import CAUSE_CHARS, SAYS_NOTHING, Seen, changes_of, gravest, seen_in
from qagpt.results import Report
from qagpt.stages.work import Work
from qagpt.store.history import CaseHistory, Flakiness, History, Listed, Played, Point, Requirement, Standing
from qagpt.store.records import now
from qagpt.store.watch import Watch, Watched

RESULTS_KEPT = 90
TEXT_CHARS = 300
FLAKIEST = 10

_REQUEST = re.compile(r"(GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS) (?:https?://[^/\s]+)?(/[^\s?#]*)")


def add_approved(watch: Watch, ticket: Watched, work: Work) -> History:
    """The run that approved the tests says what the ticket requires, and is what its first night meets."""
    history = watch.history(ticket.ticket_id).find() or History()
    if not _has(history, work.run.run_id):
        report = work.objects.report.get()
        _add_report(history, ticket, work.run.run_id, report)
        texts = {row.requirement: row.text for row in trace(work.approved)}
        history.requirements = _requirements(report, texts)
        history.changes = []
        watch.history(ticket.ticket_id).put(history)
    return history


def add_night(watch: Watch, ticket: Watched, run_id: str, outcome: Report | str) -> None:
    """`outcome` is the report, or the reason that there is none."""
    history = watch.history(ticket.ticket_id).find() or History()
    if _has(history, run_id):
        return
    if isinstance(outcome, str):
        _add(history, run_id, dict.fromkeys(history.tests, Seen("blocked", cause=outcome[:CAUSE_CHARS])))
    else:
        _add_report(history, ticket, run_id, outcome)
    watch.history(ticket.ticket_id).put(history)


def listed(ticket: Watched, history: History) -> Listed:
    states = {name: test.points[-1].state for name, test in history.tests.items()}
    return Listed(
        key=ticket.key,
        title=ticket.title,
        retired=ticket.retired,
        at=history.runs[-1].at if history.runs else ticket.started_at,
        requirements=[
            Standing(
                each.id,
                each.text,
                gravest(states.get(name, "not_run") for name in each.tests),
                len(each.tests),
            )
            for each in history.requirements
        ],
        flaky=sorted(_flakiness(history), key=lambda each: -each.flaky / each.runs)[:FLAKIEST],
    )


def _has(history: History, run_id: str) -> bool:
    return any(played.run_id == run_id for played in history.runs)


def _add_report(history: History, ticket: Watched, run_id: str, report: Report) -> None:
    by_name = defaultdict(list)
    for test in report.tests:
        by_name[test.name].append(seen_in(test, ticket.rejected_heals))
    # Where two tests share a case's id, the graver result is the case's.
    worst = {name: gravest(each.state for each in found) for name, found in by_name.items()}
    _add(history, run_id, {n: next(e for e in found if e.state == worst[n]) for n, found in by_name.items()})
    for test in report.tests:
        history.tests[test.name].title = test.title[:TEXT_CHARS]
    sent = (_REQUEST.match(step.description) for test in report.tests for step in test.steps)
    requests = {f"{found[1]} {found[2]}" for found in sent if found}
    # A test that stops early has not asked for all that it uses.
    history.requests = sorted(requests) if report.verdict != "fail" else history.requests or sorted(requests)


def _add(history: History, run_id: str, results: dict[str, Seen]) -> None:
    number = history.runs[-1].number + 1 if history.runs else 1
    history.runs = [*history.runs, Played(number=number, run_id=run_id, at=now())][-RESULTS_KEPT:]
    history.tests = {name: history.tests.get(name) or CaseHistory() for name in results}
    history.changes = []
    for name, seen in results.items():
        test = history.tests[name]
        history.changes += changes_of(name, test, seen)
        point = Point(number, seen.state, seen.duration_ms, len(seen.heals))
        test.points, test.cause = [*test.points, point][-RESULTS_KEPT:], seen.cause
        if seen.state not in SAYS_NOTHING:
            test.heals = seen.heals


def _requirements(report: Report, texts: dict[str, str]) -> list[Requirement]:
    found: dict[str, Requirement] = {}
    for test in report.tests:
        for name in test.requirements or [test.tc_id]:
            text = " ".join((texts.get(name) or test.title).split())[:TEXT_CHARS]
            found.setdefault(name, Requirement(id=name, text=text, tests=[])).tests.append(test.name)
    return sorted(found.values(), key=lambda each: each.id)


def _flakiness(history: History) -> Iterator[Flakiness]:
    for name, test in history.tests.items():
        states = [point.state for point in test.points if point.state not in SAYS_NOTHING]
        if flaky := states.count("flaky"):
            yield Flakiness(name, test.title, flaky, len(states))
