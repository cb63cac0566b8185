"""A person's edit of a document, checked when it is sent."""

from contextlib import suppress
from dataclasses import replace

from qagpt.authors.rules.approved_spec import read_spec
from qagpt.authors.rules.edits import refuse_uncompilable
from qagpt.authors.rules.scenarios import read_scenarios
from qagpt.documents.checks.run import check
from qagpt.documents.code import is_copied
from qagpt.documents.findings import Finding
from qagpt.documents.kinds import PLAN_FILE, SPEC_FILE, Files, Kind
from qagpt.documents.parsing import parse
from qagpt.documents.plan import parse_plan
from qagpt.errors import InputError
from qagpt.limits import DOCUMENT_BYTES, refuse_if_larger
from qagpt.review.runnable import refuse_unrunnable
from qagpt.stages.work import Work


class ErrorFindingsError(InputError):
    """What would be approved has error findings, and the person has not overridden them."""

    def __init__(self, findings: list[Finding]) -> None:
        self.findings = findings
        super().__init__("The edit has error findings.", "Mend them, or override them on the record.")


def edited(draft: Files, typed: Files) -> Files:
    """The whole document. A file that differs only in its line endings, or at its end, was not edited."""
    if not typed or typed.keys() - draft.keys():
        raise InputError("The edit names no file of this document.", f"Send one of {', '.join(draft)}.")
    changed = (path for path in typed if typed[path].rstrip() != draft[path].replace("\r\n", "\n").rstrip())
    return draft | {path: typed[path] for path in changed}


def errors_in(work: Work, kind: Kind, draft: Files, files: Files) -> list[Finding]:
    """Those that may be overridden. Raises InputError for what no override could help."""
    size = sum(
        len(text.encode()) for path, text in files.items() if not (is_copied(path) and text == draft[path])
    )
    refuse_if_larger(size, DOCUMENT_BYTES, kind.label, "Shorten it.")
    parse(kind, files)
    refuse_empty_plan(kind, files)
    context = replace(work.check_context(kind), by_person=True)
    if context.examples_only:
        refuse_uncompilable(kind, files, context.approved, work.target, work.knowledge)
    try:
        _refuse_bad_examples(work, kind, files)
    except InputError:
        if context.examples_only or _has_good_examples(work, kind, draft):
            raise
    return [finding for finding in check(kind, files, context) if finding.blocks]


def refuse_empty_plan(kind: Kind, files: Files) -> None:
    if kind == Kind.CODE_PLAN and not parse_plan(files[PLAN_FILE]).new_files:
        raise InputError(
            "The plan has no file to write.", "Mark at least one file [NEW], or reject the plan."
        )


def _has_good_examples(work: Work, kind: Kind, draft: Files) -> bool:
    """A model needn't keep to the notation, and a person isn't held to more than the draft was."""
    with suppress(InputError):
        _refuse_bad_examples(work, kind, draft)
        return kind is Kind.SPEC
    return False


def _refuse_bad_examples(work: Work, kind: Kind, files: Files) -> None:
    if kind is Kind.SPEC:
        spec = read_spec(files)
        refuse_unrunnable(work, spec.examples.values(), spec.setup, spec.cleanup, SPEC_FILE)
    elif kind is Kind.TEST_CASES:
        read = read_scenarios(files)
        examples = (case.example for case in read.cases)
        refuse_unrunnable(work, examples, read.setup, read.cleanup, next(iter(files)))
