"""Runs a document's checks. A new check is one function, in a module that is listed here."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from importlib import import_module

from qagpt.documents.checks.rule import Basis, Rule
from qagpt.documents.code import SEALED, Code, is_copied, is_test_file
from qagpt.documents.context import CheckContext
from qagpt.documents.findings import Finding
from qagpt.documents.kinds import Files, Kind
from qagpt.documents.parsing import parse

# Modules of this package, whose `check_*(document, basis)` run in order. Only those of one kind are imported.
CHECKS: dict[Kind, tuple[str, ...]] = {
    Kind.SPEC: ("spec_structure", "spec_values", "spec_examples"),
    Kind.STRATEGY: ("strategy_cases",),
    Kind.TEST_CASES: ("feature_structure", "feature_values"),
    Kind.CODE_PLAN: ("plan_files", "rehearsed"),
    Kind.CODE: (
        "code_plan",
        "code_assertions",
        "code_values",
        "code_locators",
        "rehearsed",
        "code_names",
        "code_requests",
        "code_secrets",
        "code_lint",
    ),
}
NO_SCENARIOS = Rule("no-scenarios", "error", "Add a Scenario under a Feature.")

_MOST_OF_ONE_RULE = 25


def check(kind: Kind, files: Files, context: CheckContext) -> list[Finding]:
    """The findings, by file and line. Raises InputError when the document can't be parsed."""
    document = parse(kind, files)
    if not document:
        return [NO_SCENARIOS.at(next(iter(files)), 1, "There is no scenario.")]
    cases = document.tests if isinstance(document, Code) else document
    basis = Basis(kind, context, names_cases=isinstance(cases, list) and any(case.tc_id for case in cases))
    modules = [import_module(f"{__package__}.{name}") for name in CHECKS[kind]]
    checks = [each for module in modules for name, each in vars(module).items() if name.startswith("check_")]
    findings = dict.fromkeys(finding for each in checks for finding in each(document, basis))
    news = [finding for finding in findings if not _is_settled(finding, files, context)]
    return list(_abridged(sorted(news, key=lambda finding: (finding.file, finding.line))))


def _is_settled(finding: Finding, files: Files, context: CheckContext) -> bool:
    """In a suite's file that QA-GPT wrote whole, or in a shared one that this ticket leaves as it is."""
    text = files.get(finding.file, "")
    if not (context.suite_folder and finding.file.startswith(f"{context.suite_folder}/")):
        return False
    is_shared = not is_test_file(finding.file) and context.changeable.get(finding.file) == text
    return is_shared or text.startswith(SEALED) or is_copied(finding.file)


def _abridged(findings: list[Finding]) -> Iterator[Finding]:
    """A fault that repeats without end must still fit a prompt and a page."""
    totals = Counter((finding.rule, finding.severity) for finding in findings)
    shown: Counter[tuple[str, str]] = Counter()
    for finding in findings:
        key = finding.rule, finding.severity
        shown[key] += 1
        if shown[key] == _MOST_OF_ONE_RULE < totals[key]:
            yield replace(finding, message=f"{finding.message} ({totals[key] - shown[key]} more follow.)")
        elif shown[key] <= _MOST_OF_ONE_RULE:
            yield finding
