"""Turning the files and folders on a command line into documents, and checking them."""

import os
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from qagpt.documents import plan, spec, strategy
from qagpt.documents.checks.run import check
from qagpt.documents.context import CheckContext
from qagpt.documents.findings import Finding
from qagpt.documents.kinds import PLAN_FILE, SPEC_FILE, STRATEGY_FILE, Files, Kind
from qagpt.documents.markdown import read_outline
from qagpt.errors import InputError
from qagpt.files import read_text
from qagpt.limits import DOCUMENT_BYTES, TICKET_BYTES

_BY_SUFFIX = {".feature": Kind.TEST_CASES, ".py": Kind.CODE, ".js": Kind.CODE}
_BY_NAME = {SPEC_FILE: Kind.SPEC, STRATEGY_FILE: Kind.STRATEGY, PLAN_FILE: Kind.CODE_PLAN}
_SECTIONS = {Kind.SPEC: spec.SECTIONS, Kind.STRATEGY: strategy.SECTIONS, Kind.CODE_PLAN: plan.SECTIONS}
_TELLING_SECTIONS = {"Functional Requirements", "Test Cases", "File Structure"}
_WHAT_TO_NAME = "Name a spec, a strategy or a plan in Markdown, a .feature file or a .py file."


@dataclass(frozen=True)
class GivenDocument:
    kind: Kind
    files: Files
    # Each file's path as the user would type it.
    shown: dict[str, str]

    def check(self, context: CheckContext) -> list[Finding]:
        try:
            findings = check(self.kind, self.files, context)
        except InputError as error:
            file = self.shown.get(error.file, error.file)
            raise InputError(error.problem, error.remedy, file=file, line=error.line) from None
        return [replace(finding, file=self.shown[finding.file]) for finding in findings]


def checked(
    paths: list[Path], ticket: Path | None, repo: Path | None, openapi: str
) -> tuple[list[Finding], int]:
    """The findings, and how many files were read."""
    documents = read_documents(paths, repo)
    kinds = [document.kind for document in documents]
    # Of two specs, neither is known to be the one that a strategy was written for.
    approved = {each.kind: each.files for each in documents if kinds.count(each.kind) == 1}
    context = replace(_context(ticket, repo, openapi), approved=approved)
    findings = [finding for document in documents for finding in document.check(context)]
    return findings, sum(len(document.files) for document in documents)


def findings_as_json(findings: list[Finding], files: int) -> dict[str, Any]:
    return {**counts_of(findings, files), "findings": [asdict(finding) for finding in findings]}


def counts_of(findings: list[Finding], files: int) -> dict[str, int]:
    errors = sum(finding.blocks for finding in findings)
    return {"files": files, "errors": errors, "warnings": len(findings) - errors}


def read_documents(paths: list[Path], repo: Path | None) -> list[GivenDocument]:
    """In pipeline order. The feature files make one document, and so do the test files."""
    files = {file.resolve(): file for path in paths for file in files_in(path)}.values()
    texts = {file: read_text(file, DOCUMENT_BYTES, "document") for file in files}
    kinds = {file: _kind(file, text) for file, text in texts.items()}
    roots = [file.parent for file, kind in kinds.items() if kind is Kind.CODE_PLAN] + ([repo] if repo else [])
    documents = []
    for kind in Kind:
        of_kind = [file for file in files if kinds[file] is kind]
        for group in filter(None, [[file] for file in of_kind] if kind in _SECTIONS else [of_kind]):
            names = _names(group, roots)
            contents = {name: texts[file] for name, file in names.items()}
            documents.append(GivenDocument(kind, contents, {name: str(file) for name, file in names.items()}))
    return documents


def files_in(path: Path) -> list[Path]:
    files = sorted(_documents_in(path)) if path.is_dir() else [path]
    if not files:
        raise InputError("there is nothing to check in this folder.", _WHAT_TO_NAME, file=str(path))
    return files


def _context(ticket: Path | None, repo: Path | None, openapi: str) -> CheckContext:
    context = CheckContext(ticket=_ticket_text(ticket) if ticket else "")
    if not repo and not openapi:
        return context
    from qagpt.knowledge.gather import gather
    from qagpt.knowledge.read import read_context

    knowledge = gather(read_context(repo=repo, openapi=openapi), context.ticket)
    return replace(context, codebase=knowledge.codebase, operations=knowledge.operations)


def _ticket_text(path: Path) -> str:
    from qagpt.trackers.read import read_ticket

    ticket = read_ticket(read_text(path, TICKET_BYTES, "ticket"), str(path))
    return f"{ticket.description}\n\n{ticket.title}"


def _documents_in(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        is_environment = "pyvenv.cfg" in names
        folders[:] = [] if is_environment else [each for each in folders if _may_hold_documents(each)]
        for file in (Path(parent, name) for name in names):
            # Generated page objects come with scripts, which the plan lists too.
            is_script = file.suffix == ".js" and not (folder / PLAN_FILE).exists()
            if (file.suffix in _BY_SUFFIX and not is_script) or (
                file.name in _BY_NAME and file.parent == folder
            ):
                yield file


def _may_hold_documents(name: str) -> bool:
    return not name.startswith(".") and name != "node_modules"


def _kind(file: Path, text: str) -> Kind:
    if kind := _BY_SUFFIX.get(file.suffix.lower()) or _BY_NAME.get(file.name.lower()):
        return kind
    outline = read_outline(text, str(file), "document")
    found = {kind: outline.sections(names).keys() for kind, names in _SECTIONS.items()}
    likeliest = max(found, key=lambda kind: len(found[kind]))
    if len(found[likeliest]) < 4 and not found[likeliest] & _TELLING_SECTIONS:
        raise InputError("this is none of the five documents.", _WHAT_TO_NAME, file=str(file))
    return likeliest


def _names(files: list[Path], roots: list[Path]) -> dict[str, Path]:
    """Each file's name within its document: from the plan's folder or the repository, where it is in one."""
    shared = Path(os.path.commonpath([file.resolve().parent for file in files]))
    above_tests = [folder.parent for folder in (shared, *shared.parents) if folder.name == "tests"]
    candidates = [*(root.resolve() for root in roots), *above_tests, shared]
    root = next(each for each in candidates if shared.is_relative_to(each))
    return {file.resolve().relative_to(root).as_posix(): file for file in files}
