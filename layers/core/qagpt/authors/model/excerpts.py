"""The parts of the approved documents that a later document is written from."""

from collections.abc import Collection

from qagpt.documents import plan, spec, strategy
from qagpt.documents.kinds import Files, Kind
from qagpt.documents.markdown import read_outline

SECTIONS = {Kind.SPEC: spec.SECTIONS, Kind.STRATEGY: strategy.SECTIONS, Kind.CODE_PLAN: plan.SECTIONS}
CRITERIA = "Acceptance Criteria"
_SPEC_ASIDES = {"Overview", "Out of Scope", "Risk"}
_STRATEGY_ASIDES = {
    "Overview",
    "Test Types and Rationale",
    "Priority Justification",
    "Coverage Matrix",
    "Effort",
}
# The scenarios have taken over the criteria and the cases.
_FOR_CODE = {
    Kind.SPEC: _SPEC_ASIDES | {CRITERIA, "Edge Cases"},
    Kind.STRATEGY: _STRATEGY_ASIDES | {"Scope", "Test Cases"},
}
# By reader, and then by what it reads. Whatever is not named is sent, such as a section that a person added.
LEFT_OUT: dict[Kind, dict[Kind, set[str]]] = {
    Kind.STRATEGY: {Kind.SPEC: {"Overview"}},
    Kind.TEST_CASES: {Kind.SPEC: _SPEC_ASIDES, Kind.STRATEGY: _STRATEGY_ASIDES},
    Kind.CODE_PLAN: _FOR_CODE,
    Kind.CODE: _FOR_CODE | {Kind.CODE_PLAN: {"Complexity"}},
}
NOTHING = {"", "none", "none stated", "not stated in the ticket"}


def excerpts(reader: Kind, approved: dict[Kind, Files]) -> Files:
    """By the name that the prompt gives each."""
    found = {}
    for kind in reader.earlier:
        for path, text in sorted(approved.get(kind, {}).items()):
            if kind not in SECTIONS:
                found[f"approved {path}"] = text
            elif kept := _without(text, path, SECTIONS[kind], LEFT_OUT[reader][kind]):
                found[f"from the approved {path}"] = kept
    return found


def _without(text: str, path: str, names: dict[str, str], left_out: Collection[str]) -> str:
    outline = read_outline(text, path, "document")
    dropped: set[int] = set()
    for name, section in outline.sections(names).items():
        has_examples = any(block.is_example for block in section.blocks)
        if (name in left_out and not has_examples) or section.text.strip(" \n.-").lower() in NOTHING:
            dropped.update(range(section.line, section.first_line + section.text.count("\n") + 1))
    return "\n".join(line for number, line in enumerate(outline.lines, 1) if number not in dropped).strip()
