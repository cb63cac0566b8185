"""summary.md, for a CI job's page. Whatever a user or an application wrote stands in a code span."""

from collections import Counter
from collections.abc import Iterator, Sequence

from qagpt import coverage
from qagpt.markdown.writing import code_span, table
from qagpt.results import CaseResult, Report, TicketOutcome
from qagpt.trackers.summary import one_line
from qagpt_cli.baseline import Baseline, Comparison
from qagpt_cli.terminal import plain

SUMMARY_FILE = "summary.md"
# GitHub shows no summary of over 1 MiB.
MAX_ROWS = 100
NAME_CHARS = 200
WHY_CHARS = 300


def render_summary(report: Report, comparison: Comparison) -> str:
    healed = [test for test in report.tests if test.verdict == "healed" and test.is_green]
    unsettled = sorted([*comparison.new, *healed], key=lambda test: test.verdict not in ("fail", "error"))
    partial = [each for each in report.requirements if each.coverage == "partial"]
    facts = [f"Tests: {tally(report.tests)}.", f"Proof: {proof_tally(report.tests)}.", coverage.tally(report)]
    parts = [
        _heading(report.verdict, report.title or report.req_id),
        "\n".join(f"- {fact}" for fact in [*facts, *comparison.notes] if fact),
        *_section("Needs attention", ["Result", "Test", "Why"], list(map(_test_row, unsettled))),
        *_section(
            "Partly checked",
            ["Requirement", "Gap"],
            [[_text(each.id), _text(" ".join(each.gaps), WHY_CHARS)] for each in partial],
        ),
        *_section("Tickets", ["Ticket", "Result", "Folder"], list(map(_ticket_row, report.tickets))),
        *_section("In the baseline", ["Result", "Test", "Why"], list(map(_test_row, comparison.known))),
    ]
    return "\n\n".join(parts) + "\n"


def summary_of_stored(report_json: bytes) -> str:
    report = Report.model_validate_json(report_json)
    return render_summary(report, Baseline().compare(report.tests))


def summary_without_verdict(title: str, status: str, why: str) -> str:
    return f"{_heading(status, title)}\n\nThere is no verdict. {_text(why, 10 * WHY_CHARS)}\n"


def tally(tests: Sequence[CaseResult]) -> str:
    counts = Counter(test.verdict for test in tests).most_common()
    return ", ".join(f"{count} {_words(verdict)}" for verdict, count in counts) or "no tests"


def proof_tally(tests: Sequence[CaseResult]) -> str:
    counts = Counter(test.proof for test in tests)
    return f"{counts['proven']} proven, {counts['unproven']} unproven, {counts['not_run']} not run"


def _heading(state: str, title: str) -> str:
    return f"# QA-GPT: {_words(state)}, {_text(title)}".removesuffix(", ")


def _section(heading: str, columns: list[str], rows: list[list[str]]) -> Iterator[str]:
    if rows:
        yield f"## {heading}"
        yield table([columns, *rows[:MAX_ROWS]])
    if len(rows) > MAX_ROWS:
        yield f"The report has {len(rows) - MAX_ROWS} more."


def _test_row(test: CaseResult) -> list[str]:
    if test.rca:
        why = f"{test.rca.cause}: {test.rca.notes}"
    elif test.lacks_proof:
        why = test.proof_note
    else:
        why = test.reason or "; ".join(f"{heal.old_locator} -> {heal.new_locator}" for heal in test.heals)
    name = f"{test.ticket} {test.name} {test.title}"
    return ["unproven" if test.lacks_proof else _words(test.verdict), _text(name), _text(why, WHY_CHARS)]


def _ticket_row(ticket: TicketOutcome) -> list[str]:
    name = _text(f"{ticket.key} {ticket.title.removeprefix(ticket.key).lstrip(': ')}")
    return [name, _words(ticket.verdict or ticket.status), _text(ticket.folder)]


def _words(state: str) -> str:
    return state.lower().replace("_", " ")


def _text(text: str, length: int = NAME_CHARS) -> str:
    return code_span(one_line(plain(text), length))
