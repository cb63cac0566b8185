"""How a finished run reaches its user: the result files, and the summary in the terminal."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import typer

from qagpt import coverage
from qagpt.documents.kinds import Files
from qagpt.execution.job import JobResult
from qagpt.execution.junit import render_junit
from qagpt.execution.patches import heal_patch, shown_patch
from qagpt.files import write_binary_files, write_files
from qagpt.results import CaseResult, Report
from qagpt.runtime.messages import TRACES_FOLDER
from qagpt.web.report import render_report
from qagpt_cli.baseline import Comparison
from qagpt_cli.exit_codes import ExitCode
from qagpt_cli.summary import SUMMARY_FILE, proof_tally, render_summary, tally
from qagpt_cli.terminal import plain

REPORT_FILE = "verdict.report.json"
PAGE_FILE = "report.html"
PATCH_FILE = "heal.patch"
COLOURS = {"pass": "green", "healed": "green", "fail": "red", "error": "red"}
MAX_LISTED = 30
MAX_NAMED = 3


def write_results(out: Path, report: Report, result: JobResult, before: Files) -> None:
    """In place of the last run's. `before` has the files whose locators were healed, as they were."""
    change = (before, result.healed_files, result.literal_secrets)
    files = {
        REPORT_FILE: report.model_dump_json(indent=2) + "\n",
        "junit.xml": render_junit(report),
        PAGE_FILE: render_report(report, (), shown_patch(*change)),
    }
    for earlier in [out / PATCH_FILE, *(out / TRACES_FOLDER).glob(f"*-{'[0-9a-f]' * 6}*.zip")]:
        earlier.unlink(missing_ok=True)
    write_files(out, files | ({PATCH_FILE: patch} if (patch := heal_patch(*change)) else {}))
    write_binary_files(out, result.traces)


def conclude(report: Report, comparison: Comparison, out: Path, as_json: bool) -> ExitCode:
    write_files(out, {SUMMARY_FILE: render_summary(report, comparison)})
    print_outcome(report, out, as_json, comparison)
    return exit_code(report.tests, comparison)


def exit_code(tests: list[CaseResult], comparison: Comparison) -> ExitCode:
    has_passed = not comparison.new and (tests or comparison.may_be_empty)
    return ExitCode.PASSED if has_passed else ExitCode.NOT_PASSED


def print_outcome(
    report: Report, out: Path, as_json: bool = False, comparison: Comparison | None = None
) -> None:
    """With `as_json` the report alone goes to stdout, and the summary to stderr."""
    for line in _summary(report, out, comparison or Comparison([])):
        typer.echo(line, err=as_json)
    if as_json:
        typer.echo(report.model_dump_json(indent=2, ensure_ascii=True))


def _summary(report: Report, out: Path, comparison: Comparison) -> Iterator[str]:
    yield f"{_styled(report.verdict)}  {tally(report.tests)}"
    known = set(map(id, comparison.known))
    notable = [test for test in report.tests if test.verdict != "pass" or test.lacks_proof]
    notable = [test for test in notable if id(test) not in known]
    notable.sort(key=lambda test: test.verdict not in ("fail", "error"))
    groups = _grouped(notable)
    for tests in groups[:MAX_LISTED]:
        yield ""
        yield from map(_heading, tests[:MAX_NAMED])
        if len(tests) > MAX_NAMED:
            yield f"  ... and {len(tests) - MAX_NAMED} more, for the same reason:"
        details = [_details(test, out) for test in tests]
        shared = [line for line in details[0] if line and all(line in others for others in details)]
        yield from (f"    {plain(line)}" for line in shared)
    if unlisted := sum(map(len, groups[MAX_LISTED:])):
        yield f"\n  ... and {unlisted} more in the report."
    yield ""
    yield from _requirements(report)
    yield from _proof(report)
    yield from comparison.notes
    if report.isolation:
        yield f"Isolation: {report.isolation}"
    if (out / PATCH_FILE).exists():
        yield f"Healed locators: {out / PATCH_FILE}"
    yield f"Report: {out / PAGE_FILE}"


def _grouped(tests: list[CaseResult]) -> list[list[CaseResult]]:
    """What stops a test from running usually stops many. It is said once."""
    groups: dict[object, list[CaseResult]] = {}
    for place, test in enumerate(tests):
        reason = test.rca.notes if test.rca else test.reason
        key = (test.verdict, reason) if test.verdict in ("error", "not_run") and not test.heals else place
        groups.setdefault(key, []).append(test)
    return list(groups.values())


def _heading(test: CaseResult) -> str:
    name = f"{test.ticket} {test.name}".lstrip()
    requirements = f" ({', '.join(test.requirements)})" if test.requirements else ""
    state = "unproven" if test.verdict == "pass" else test.verdict
    return f"  {_styled(state)}  {plain(f'{name}{requirements} {test.title}').rstrip()}"


def _details(test: CaseResult, out: Path) -> list[str]:
    lines = [f"{heal.old_locator} -> {heal.new_locator}" for heal in test.heals]
    if test.rca:
        step = test.rca.evidence.step
        lines += [
            f"{test.rca.cause}: {test.rca.notes}",
            step and f"at {step}",
            *(f"trace: {out / name}" for name in test.traces),
        ]
    else:
        lines += [test.reason, test.proof_note if test.lacks_proof else ""]
    return lines


def _requirements(report: Report) -> Iterator[str]:
    if report.requirements:
        yield coverage.tally(report)
    partial = [each for each in report.requirements if each.coverage == "partial"]
    yield from (f"  {plain(each.id)}: {plain(' '.join(each.gaps))}" for each in partial[:MAX_LISTED])


def _proof(report: Report) -> Iterator[str]:
    seconds = report.metrics.get("t_proof_ms", 0) / 1000
    yield f"Proof: {proof_tally(report.tests)}" + (f", in {seconds:.1f} s" if seconds else "")
    reasons = Counter(test.proof_note for test in report.tests if test.proof == "not_run" and test.proof_note)
    yield from (f"  {count} not run: {plain(reason)}" for reason, count in reasons.most_common(3))


def _styled(verdict: str) -> str:
    return typer.style(verdict.replace("_", " ").upper(), fg=COLOURS.get(verdict, "yellow"), bold=True)
