"""A strategy has the negative, boundary and security cases that its spec calls for."""

import re
from collections.abc import Iterator

from qagpt.documents.checks.rule import Basis, Rule
from qagpt.documents.findings import Finding
from qagpt.documents.spec import Requirement
from qagpt.documents.strategy import Case, Strategy
from qagpt.documents.values import values_in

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


def check(strategy: Strategy, basis: Basis) -> Iterator[Finding]:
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
