"""A strategy's cases are well formed, and cover what its spec calls for."""

import re
from collections.abc import Iterator

from qagpt.documents.checks.rule import Basis, Findings, Rule, lacking_sections, listed
from qagpt.documents.ids import CASE_ID
from qagpt.documents.spec import Requirement, Spec
from qagpt.documents.strategy import PRIORITIES, SECTIONS, TYPES, Case, Strategy
from qagpt.documents.values import values_in

NO_CASES = Rule(
    "no-cases", "error", "Add a table with the columns ID, Title, Type, Priority, Requirement and Risk."
)
MALFORMED = Rule(
    "malformed-case",
    "error",
    f"A case has an id such as TC_LOGIN_001, a title, a type ({', '.join(TYPES)}), "
    "a priority (P0, P1 or P2) and a requirement's id.",
)
DUPLICATE = Rule("duplicate-case", "error", "Remove one, or give it its own id and say how it differs.")
TOO_MANY = Rule("too-many-cases", "warning", "Accept them all at the gate, or split the ticket.")
UNCOVERED = Rule("uncovered-requirement", "error", "Add a case for it.")
DANGLING = Rule("dangling-id", "error", "Correct the id, or remove it.")
MATRIX = Rule("matrix-mismatch", "warning", "Make the Coverage Matrix agree with the table of cases.")
NEGATIVE = Rule("no-negative-case", "error", "Add a case of type negative.")
SECURITY = Rule(
    "no-security-case",
    "error",
    "Give the type security to the case of refused access. If the spec states none, ask for it.",
)
BOUNDARY = Rule("no-boundary-case", "warning", "Add a case at the limit, and one just past it.")

_REFUSAL = re.compile(r"(?i)\b(reject|refus|den(y|ie)|raise|invalid|4[0-2]\d (?!ms|char)(?-i:[A-Z]))")
_AUTH = re.compile(
    r"(?i)\b(password|(log|sign)(ged|ed|s)?[ -]?in\b|(un)?authenticat|(un)?authori[sz]ed|oauth|credential"
    r"|permission|(access|bearer|api) (token|key)|session (cookie|token|expir))"
)
_NO_ACCESS = re.compile(
    r"(?i)\b(40[13]\b|unauthori[sz]ed|unauthenticated|forbidden|anonymous|not (sign|logg)ed[ -]in|locked"
    r"|(wrong|incorrect|invalid|expired|missing|without|no) (\w+ ){0,2}"
    r"(password|credential|token|session|permission|authenticat))"
)
_STORED_DATA = re.compile(r"(?i)\b(stor(e[ds]?|age)|persist|database|personal data|session)")
_LIMIT = re.compile(
    r"(?i)\b(at (least|most)|(more|fewer|less|longer|shorter) than|up to|between"
    r"|max(imum)?|min(imum)?|exceeds?|under|limit of) \W?\d"
)
_AT_A_LIMIT = re.compile(r"(?i)\d|boundar|limit|exactly|\bmax|\bmin|longest|shortest|too |edge|threshold")


def check_cases(strategy: Strategy, basis: Basis) -> Findings:
    """A strategy has its sections, and a table of well-formed cases that differ from each other."""
    yield from lacking_sections(strategy.file, strategy.sections, SECTIONS)
    cases, limit = strategy.cases, basis.context.max_cases
    if not cases:
        yield NO_CASES.at(strategy.file, strategy.sections["Test Cases"].line, "There is no test case.")
    if len(cases) > limit:
        message = f"There are {len(cases)} cases, more than the usual limit of {limit}."
        yield TOO_MANY.at(strategy.file, cases[limit].line, message)
    for case in cases:
        for problem, sure in _problems(case):
            yield MALFORMED.at(strategy.file, case.line, f"{case.id or 'This case'} {problem}.", sure=sure)
    yield from _duplicates(strategy, basis)


def _problems(case: Case) -> Iterator[tuple[str, bool]]:
    if not CASE_ID.fullmatch(case.id):
        yield "is not a case id" if case.id else "has no id", True
    if not case.title:
        yield "has no title", True
    if case.type not in TYPES:
        yield f'has the unknown type "{case.type}"' if case.type else "has no type", not case.type
    if case.priority not in PRIORITIES:
        yield f'has the unknown priority "{case.priority}"' if case.priority else "has no priority", True
    if not case.requirements:
        yield "names no requirement", True


def _duplicates(strategy: Strategy, basis: Basis) -> Findings:
    by_id: dict[str, Case] = {}
    by_title: dict[str, Case] = {}
    for case in strategy.cases:
        if (first := by_id.setdefault(case.id, case)) is not case:
            yield DUPLICATE.at(strategy.file, case.line, f"{case.id} is already used on line {first.line}.")
        elif (first := by_title.setdefault(case.title.casefold().rstrip("."), case)) is not case:
            sure = basis.can_invent and first.requirements == case.requirements
            yield DUPLICATE.at(strategy.file, case.line, f"{case.id} has the title of {first.id}.", sure=sure)


def check_coverage(strategy: Strategy, basis: Basis) -> Findings:
    """Every requirement has a case, and every id in a strategy leads somewhere."""
    yield from _matrix(strategy)
    if basis.spec:
        yield from _against_spec(strategy, basis.spec)


def _against_spec(strategy: Strategy, spec: Spec) -> Findings:
    covered = {named for case in strategy.cases for named in case.requirements}
    line = strategy.cases[-1].line if strategy.cases else 1
    for requirement in spec.functional:
        if requirement.id not in covered:
            yield UNCOVERED.at(strategy.file, line, f"{requirement.id} has no case.")
    if untested := [
        each.id for each in spec.requirements if not each.is_functional and each.id not in covered
    ]:
        yield UNCOVERED.at(strategy.file, line, f"No case covers {listed(untested)}.", sure=False)
    known = {requirement.id for requirement in spec.requirements}
    mentions = [(case.line, case.requirements) for case in strategy.cases]
    for line, named in mentions + [(row.line, (row.requirement,)) for row in strategy.matrix]:
        if unknown := [each for each in named if each not in known]:
            yield DANGLING.at(strategy.file, line, f"The spec has no {listed(unknown)}.")


def _matrix(strategy: Strategy) -> Findings:
    cases = {case.id: case for case in strategy.cases}
    for row in strategy.matrix:
        if unknown := [named for named in row.cases if named not in cases]:
            yield DANGLING.at(strategy.file, row.line, f"The table of cases has no {listed(unknown)}.")
        if wrong := [
            each for each in row.cases if each in cases and row.requirement not in cases[each].requirements
        ]:
            yield MATRIX.at(strategy.file, row.line, f"{listed(wrong)} is not a case for {row.requirement}.")
    in_matrix = {row.requirement for row in strategy.matrix}
    absent = [named for case in strategy.cases for named in case.requirements if named not in in_matrix]
    if absent and (section := strategy.sections.get("Coverage Matrix")):
        yield MATRIX.at(strategy.file, section.line, f"The matrix has no row for {listed(absent)}.")


def check_kinds(strategy: Strategy, basis: Basis) -> Findings:
    """A strategy has the negative, boundary and security cases that its spec calls for."""
    if not basis.spec or not strategy.cases:
        return
    requirements, line = basis.spec.functional, strategy.cases[-1].line
    # Where examples drive the cases, a kind that has no example can't be asked for.
    sure = basis.can_invent and not any(block.is_example for block in basis.spec.blocks)
    types = {case.type for case in strategy.cases}
    if not types & {"negative", "security"} and (refusal := _first(requirements, _REFUSAL)):
        message = f"{refusal.id} describes a refusal, but no case is negative."
        yield NEGATIVE.at(strategy.file, line, message, sure=sure)
    if "security" not in types:
        if auth := _first(requirements, _AUTH):
            message = f"{auth.id} involves authentication, but there is no security case."
            # Without a stated outcome, such a case would have nothing to check.
            is_stated = any(_NO_ACCESS.search(" ".join([each.text, *each.then])) for each in requirements)
            yield SECURITY.at(strategy.file, line, message, sure=sure and is_stated)
        elif stored := _first(requirements, _STORED_DATA):
            message = f"{stored.id} involves stored data, but there is no security case."
            yield SECURITY.at(strategy.file, line, message, sure=False)
    probed = {named for case in strategy.cases if _is_boundary(case) for named in case.requirements}
    if limited := _first([each for each in requirements if each.id not in probed], _LIMIT):
        yield BOUNDARY.at(strategy.file, line, f"{limited.id} sets a limit, but no case names it.")


def _first(requirements: list[Requirement], pattern: re.Pattern[str]) -> Requirement | None:
    return next((each for each in requirements if pattern.search(each.text)), None)


def _is_boundary(case: Case) -> bool:
    return bool(_AT_A_LIMIT.search(f"{case.title} {case.type}")) or any(values_in(case.title))
