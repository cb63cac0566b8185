"""Stages 1 to 11, answered by a model."""

import re
from collections.abc import Callable
from pathlib import PurePosixPath

from qagpt.authors.base import Analysis, Assessment, Brief, preset_test_kind
from qagpt.authors.model.exchange import Exchange
from qagpt.authors.model.prompts import build_prompt
from qagpt.authors.model.replies import apply_edits, file_text, holds_edits, json_object, without_thinking
from qagpt.authors.model.revision import all_answers, diff, upstream_changes
from qagpt.authors.model.shapes import AnalysisReply, judge_reply, schema_of
from qagpt.documents.code import is_copied
from qagpt.documents.findings import Finding
from qagpt.documents.kinds import PLAN_FILE, RUBRICS, SPEC_FILE, STRATEGY_FILE, Files, Kind
from qagpt.documents.parsing import parse
from qagpt.providers.call import Completion, Request
from qagpt.settings import Settings

FILE_NAMES = {Kind.SPEC: SPEC_FILE, Kind.STRATEGY: STRATEGY_FILE, Kind.CODE_PLAN: PLAN_FILE}
UNCHANGED = "Neither this document nor its inputs changed since it was approved, so only the checks ran."


class ModelAuthor:
    examples_only = False

    def __init__(self, complete: Callable[[Request], Completion], settings: Settings) -> None:
        self._complete, self._settings = complete, settings

    def clarify(self, brief: Brief) -> Analysis:
        changes = upstream_changes(Kind.SPEC, brief)
        if brief.baseline and brief.baseline.analysis and not changes:
            return brief.baseline.analysis.model_copy(update={"questions": []})
        threshold = self._settings.qa_confidence_threshold
        preset = preset_test_kind(brief.knowledge.tech_context)
        prompt = build_prompt("clarify", None, brief, threshold=threshold, preset=preset, changes=changes)
        return self._exchange("clarify").ask(
            prompt,
            lambda reply: json_object(reply, AnalysisReply).analysis(threshold, len(all_answers(brief))),
            schema_of(AnalysisReply),
        )

    def write(self, kind: Kind, brief: Brief) -> Files:
        exchange = self._exchange(f"write_{kind}", FILE_NAMES.get(kind, "-"))
        current = brief.previous or brief.approved_before(kind)
        if current:
            return _revise(exchange, kind, current, {}, brief)
        return _draft(exchange, kind, FILE_NAMES.get(kind) or _feature_path(brief), {}, brief)

    def write_code_file(self, path: str, written: Files, brief: Brief) -> str:
        if PurePosixPath(path).name == "__init__.py":
            return brief.previous.get(path, brief.approved_before(Kind.CODE).get(path, ""))
        exchange = self._exchange("write_code", path)
        current = _authored(brief.previous or brief.approved_before(Kind.CODE))
        if path in _shared(brief) and path not in brief.previous:
            current[path] = _shared(brief)[path]
        if path in current:
            # The files still to come are shown as they stand, so that an edit doesn't break them.
            others = {name: text for name, text in (current | written).items() if name != path}
            return _revise(exchange, Kind.CODE, {path: current[path]}, others, brief)[path]
        return _draft(exchange, Kind.CODE, path, written, brief)[path]

    def assess(self, kind: Kind, files: Files, findings: list[Finding], brief: Brief) -> Assessment:
        before, files = _authored(brief.approved_before(kind)), _authored(files)
        changes = upstream_changes(kind, brief) + diff(before, files) if before else ""
        if before and not changes:
            return Assessment(feedback=UNCHANGED)
        checks = "\n".join(map(str, findings))
        prompt = build_prompt(
            "judge", kind, brief, files=files, checks=checks, rubric=RUBRICS[kind], changes=changes
        )
        shape = judge_reply(kind)
        return self._exchange(f"judge_{kind}").ask(
            prompt, lambda reply: json_object(reply, shape).assessment(files), schema_of(shape)
        )

    def _exchange(self, stage: str, file: str = "-") -> Exchange:
        return Exchange(self._complete, self._settings, stage, file)


def _authored(files: Files) -> Files:
    return {path: text for path, text in files.items() if not is_copied(path)}


def _shared(brief: Brief) -> Files:
    return brief.knowledge.home.shared if brief.knowledge.home else {}


def _draft(exchange: Exchange, kind: Kind, path: str, others: Files, brief: Brief) -> Files:
    prompt = build_prompt("write", kind, brief, path=path, others=others)
    return exchange.ask(prompt, lambda reply: _parsed(kind, {path: file_text(reply, path)}))


def _revise(exchange: Exchange, kind: Kind, files: Files, others: Files, brief: Brief) -> Files:
    before = brief.approved_before(kind)
    changes = upstream_changes(kind, brief) if before else ""
    if files.items() <= before.items() and not (changes or brief.feedback):
        return files
    # What a person approved, in an earlier revision or for another ticket, is only ever edited.
    may_rewrite = len(files) == 1 and not before and files.keys().isdisjoint(_shared(brief))

    def read(reply: str) -> Files:
        if may_rewrite and not holds_edits(reply):
            return _parsed(kind, {path: file_text(reply, path) for path in files})
        return _parsed(kind, apply_edits(without_thinking(reply), files))

    details = {"files": files, "others": others, "changes": changes, "may_rewrite": may_rewrite}
    return exchange.ask(build_prompt("revise", kind, brief, **details), read)


def _parsed(kind: Kind, files: Files) -> Files:
    parse(kind, files)
    return files


def _feature_path(brief: Brief) -> str:
    words = re.findall(r"[a-z0-9]{1,20}", brief.ticket.title.lower())[:6]
    return f"features/{'_'.join(words) or 'ticket'}.feature"
