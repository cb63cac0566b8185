"""Writes the strategy, from the approved spec: one case for each requirement."""

from itertools import count

from qagpt.authors.rules.approved_spec import ApprovedSpec
from qagpt.authors.rules.traits import kind_of, type_of
from qagpt.codegen.naming import area
from qagpt.documents.strategy import Case
from qagpt.markdown.writing import document, table
from qagpt.notation.examples import Example
from qagpt.notation.variables import environment_name

_TYPES = {
    "functional": "the example shows the feature doing its job",
    "negative": "the example expects a refusal or an exception",
    "security": "the example expects access to be refused",
}
_RISKS = {"functional": "Medium", "negative": "Low", "security": "High"}
_TOOLS = {
    "api": "pytest and httpx, against the application's base URL.",
    "ui_e2e": "pytest and Playwright with Chromium, against the application's base URL.",
    "unit": "pytest, inside the repository.",
}


def write_strategy(spec: ApprovedSpec, earlier: list[Case]) -> str:
    cases = _case_ids(spec, earlier)
    rows = [_row(case, spec.titles[name], name, spec.examples[name]) for name, case in cases.items()]
    sections = {
        "Overview": "Each requirement has one case, which runs that requirement's example from the spec.",
        "Scope": _scope(spec),
        "Test Types and Rationale": _types(spec),
        "Test Cases": table([("ID", "Title", "Type", "Priority", "Requirement", "Risk"), *rows]),
        "Priority Justification": (
            "- P0: the feature does not work, or access is not protected, if the case fails.\n"
            "- P1: the case covers bad input, or has no example to run."
        ),
        "Coverage Matrix": table([("Requirement", "Cases"), *cases.items()]),
        "Environment": _environment(spec),
        "Effort": "The tests are compiled from the examples, so the only work is to review each document.",
    }
    return document(f"Test strategy: {spec.title}", sections)


def _case_ids(spec: ApprovedSpec, earlier: list[Case]) -> dict[str, str]:
    """By requirement. Each keeps its earlier id, or takes the requirement's number if that is free."""
    kept = {case.requirements[0]: case.id for case in reversed(earlier) if len(case.requirements) == 1}
    prefix = earlier[0].id.rpartition("_")[0] if earlier else f"TC_{area(spec.title)}"
    ids, taken = {}, {case.id for case in earlier}
    for name in spec.examples:
        candidates = (f"{prefix}_{number:03}" for number in count(int(name.rpartition("-")[2])))
        ids[name] = kept.get(name) or next(each for each in candidates if each not in taken)
        taken.add(ids[name])
    return ids


def _row(case: str, title: str, requirement: str, example: Example) -> tuple[str, ...]:
    case_type = type_of(example)
    priority = "P0" if example and case_type != "negative" else "P1"
    return case, title, case_type, priority, requirement, _RISKS[case_type]


def _scope(spec: ApprovedSpec) -> str:
    bare = (name for name, example in spec.examples.items() if not example)
    manual = [f"- Not automated, for want of an example: {name}." for name in bare]
    return "\n".join(["- In scope: the spec's requirements, as far as their examples show them.", *manual])


def _types(spec: ApprovedSpec) -> str:
    present = {type_of(example) for example in spec.examples.values()}
    lines = [f"- **{name}**: {reason}." for name, reason in _TYPES.items() if name in present]
    return "\n".join([*lines, "- Other types: the ticket gives no example of them."])


def _environment(spec: ApprovedSpec) -> str:
    kinds = {kind_of(example) for example in spec.examples.values()}
    lines = [f"- {tools}" for kind, tools in _TOOLS.items() if kind in kinds]
    lines += [f"- `{environment_name(name)}` is set." for name in spec.environment]
    return "\n".join(lines) or "Not stated in the ticket."
