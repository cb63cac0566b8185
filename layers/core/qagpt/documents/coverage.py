"""Whether all that a requirement's words commit to is checked."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from qagpt.coverage import untested
from qagpt.documents.checking import Case, assertions_in, cases_of
from qagpt.documents.claims import Claim, claims_in, topics
from qagpt.documents.evidence import Contents, Evidence
from qagpt.documents.expectations import texts_of
from qagpt.documents.features import parts_of
from qagpt.documents.markdown import Block
from qagpt.documents.parsing import Documents
from qagpt.documents.spec import Requirement, Spec
from qagpt.documents.values import Haystack, Value, words
from qagpt.errors import InputError
from qagpt.notation.parsed_ticket import parse_ticket
from qagpt.results import RequirementCoverage

NO_EXAMPLE = "It has no example, so no test is written for it."
NO_CASE = "No case covers it."
NO_TEST = "None of its cases is automated."
MOST_GAPS = 10
QUOTED_CHARS = 300

_REFUSAL = re.compile(r"(?i)\b(?:HTTP/[\d.]+|status(?: is|_code ==)) 4\d\d\b|\braises\b|\bTraceback\b")
_WORDS_FOR_REFUSAL = topics("refused rejected denied forbidden blocked fails error turned away allowed")
_EXPECTING = re.compile(r"(?ms)^HTTP/.*?(?=^[A-Z]{3,7} [/{h]|\Z)|^[^\n]*\| *expect_[^\n]*")
_PROMPT = re.compile(r"(?m)^(?:>>>|\.\.\.) .*")

# Each sentence that was left out is compared with every requirement.
MOST_SENTENCES = 200


@dataclass(frozen=True)
class _Checks:
    """All that checks one requirement."""

    # The words of its examples or scenarios, and of its assertions.
    said: list[str]
    # The part of those that says what is expected.
    expected: list[str]
    # A value must be found in one of these.
    stated: list[Evidence]
    # Once there is code, it must be there too. That alone won't do, as helpers hold many words by chance.
    in_code: list[Evidence] | None = None

    def lack(self, claim: Claim) -> list[Value]:
        applied = [rate for rate in claim.percentages if self._apply(rate)]
        # A scenario may say "refunded" for the function `refund`.
        named = [name for name in claim.names if name.text.isalpha() and topics(name.text) & self.topics]
        stated = (value for value in claim.values if value not in applied + named)
        unsent = [value for value in stated if not any(map(self._have, claim.forms_of(value)))]
        return list(
            dict.fromkeys([*unsent, *(each for each in claim.outcomes if each not in self._expected)])
        )

    def _have(self, value: Value) -> bool:
        if self._hold(value):
            return True
        if value.kind == "path":
            # Code may put a path together from parts.
            parts = words(re.sub(r"\{[^/]*\}|<[^/]*>|/:\w+", "", value.text))
            return all(self._hold(Value("text", part)) for part in parts)
        return value.kind == "number" and value.text in self._counts

    def _hold(self, value: Value) -> bool:
        return all(any(each.has(value) for each in group) for group in (self.stated, self.in_code) if group)

    def _apply(self, rate: Value) -> bool:
        """Whether a percentage takes one of their numbers to another, as 2.5 does 1000 to 25."""
        share, numbers = float(rate.text) / 100, {float(each) for each in Haystack(self.said).numbers}
        results = (number * each for number in numbers for each in (share, 1 - share, 1 + share))
        return any(
            result >= 1 and {int(result), round(result), round(result, 2)} & numbers for result in results
        )

    @cached_property
    def _expected(self) -> Haystack:
        return Haystack(self.expected)

    @cached_property
    def topics(self) -> set[str]:
        text = "\n".join(self.said)
        return topics(text) | (_WORDS_FOR_REFUSAL if _REFUSAL.search(text) else set())

    @cached_property
    def _counts(self) -> set[str]:
        """Numbers that are checked without being written: repeats, and the lengths of lists and texts."""
        text = "\n".join(self.said)
        repeats = Counter(line.strip() for line in text.split("\n")).values()
        lengths = (len(each) for each in re.findall(r'"([^"\n]*)"', text))
        cells = (len(cell.strip()) for line in text.split("\n") for cell in line.split("|")[2:])
        lists = re.findall(r"\[([^\[\]]*)\]", text)
        items = (each.count("{") or (each.count(",") + 1 if each.strip() else 0) for each in lists)
        long = (length for length in (*lengths, *cells) if length >= 7)
        return {str(count) for count in (*(count for count in repeats if count > 1), *items, *long)}


def coverage_of(documents: Documents, examples_only: bool, ticket: str = "") -> list[RequirementCoverage]:
    """By the latest of the documents that there is. With `examples_only`, prose becomes no test.

    With `ticket`, what it demands counts even where the spec has left it out.
    """
    left_out = duties_left_out(documents.spec, ticket) if documents.spec and ticket else {}
    contents = Contents(documents.code) if documents.code else None
    found = []
    for requirement, cases in cases_of(documents):
        known = {"id": requirement.id, "text": requirement.wording}
        if reason := _why_unchecked(requirement, cases, documents, examples_only):
            found.append(RequirementCoverage(coverage="none", gaps=[reason], **known))
            continue
        if documents.scenarios is None:
            checks = _in_spec(requirement, documents, examples_only)
        else:
            checks = _in_cases(cases, documents, contents)
        claims = claims_in([*_prose(requirement, examples_only), *left_out.get(requirement.id, [])])
        gaps = list(dict.fromkeys(_gaps(claims, checks)))[:MOST_GAPS]
        gaps += [untested(case.id) for case in cases if not case.is_automated]
        found.append(RequirementCoverage(coverage="partial" if gaps else "checked", gaps=gaps, **known))
    return found


def _why_unchecked(
    requirement: Requirement, cases: list[Case], documents: Documents, examples_only: bool
) -> str:
    is_written = any(case.scenarios or case.tests for case in cases if case.is_automated)
    if examples_only and not is_written and not any(block.is_example for block in requirement.blocks):
        return NO_EXAMPLE
    if documents.strategy and not cases:
        return NO_CASE
    return NO_TEST if cases and not any(case.is_automated for case in cases) else ""


def _gaps(claims: list[Claim], checks: _Checks) -> Iterator[str]:
    for claim in claims:
        lacking = checks.lack(claim)
        is_bare = claim.is_duty and not (claim.is_first or claim.values or claim.outcomes)
        if (lacking and claim.is_duty and not claim.is_first) or (
            is_bare and not claim.is_among(checks.topics)
        ):
            yield f"Nothing checks “{claim.text[:QUOTED_CHARS].rstrip('.;')}”."
        elif lacking:
            yield f"Nothing checks {', '.join(map(str, lacking[:MOST_GAPS]))}."


def _prose(requirement: Requirement, examples_only: bool) -> list[str]:
    """A model's Given, When and Then say how to check. Under the rules author, only an example does."""
    how = set() if examples_only else set(_clauses(requirement))
    blocks = (block for block in requirement.blocks if block.kind == "text" and block not in how)
    return [requirement.wording, *(block.text for block in blocks)]


def _clauses(requirement: Requirement) -> Iterator[Block]:
    """The blocks that hold its Given, When and Then, with whatever is listed under those."""
    lines = {clause.line for each in requirement.criteria for clause in each.clauses}
    level = None
    for block in requirement.blocks:
        if block.line in lines or (level is not None and block.level <= level):
            level = block.level if block.line in lines else None
        if level is not None:
            yield block


def _in_spec(requirement: Requirement, documents: Documents, examples_only: bool) -> _Checks:
    examples = [block for block in requirement.blocks if block.is_example]
    rows = [block.text for block in requirement.blocks if block.kind == "row"]
    said = [block.text for block in examples] + rows
    expected = rows + [text for block in examples for text in _expected_in(block)]
    if not examples_only:
        stated = [block.text for block in _clauses(requirement)] or [requirement.text]
        said, expected = said + stated, expected + stated
    data = documents.spec.sections.get("Test Data") if documents.spec else None
    return _Checks(said, expected, [_evidence(said, [data.text] if data else [])])


def _in_cases(cases: list[Case], documents: Documents, contents: Contents | None) -> _Checks:
    scenarios = [scenario for case in cases if case.is_automated for scenario in case.scenarios]
    said = [text for scenario in scenarios for text in texts_of(scenario)]
    expected = parts_of(step for each in scenarios for step in each.steps if step.type == "then")
    expected += [cell for each in scenarios for cell in each.cells]
    stated = _evidence(said, parts_of(step for each in scenarios for step in each.background))
    if not (documents.code and contents):
        return _Checks(said, expected, [stated])
    tests = [test for case in cases for test in case.tests]
    asserted = [text for test in tests for text in assertions_in(test, documents.code)]
    in_code = [contents.of(test) for test in tests]
    functions = [Evidence(each.own[:1], each.own[:1]) for each in in_code]
    return _Checks(said + asserted, expected + asserted, [stated, *functions], in_code)


def _evidence(own: list[str], set_up: list[str]) -> Evidence:
    return Evidence([Haystack(own)], [Haystack(own + set_up)])


def _expected_in(example: Block) -> list[str]:
    return (
        [_PROMPT.sub("", example.text)] if example.language == "pycon" else _EXPECTING.findall(example.text)
    )


def duties_left_out(spec: Spec, ticket: str) -> dict[str, list[str]]:
    """By the requirement that is most like the criterion under which each stood."""
    try:
        criteria = parse_ticket(ticket).criteria
    except InputError:
        return {}
    written = {each.id: topics(each.text) for each in spec.requirements}
    text = [block.text for block in spec.blocks if block.kind != "code"]
    said, about = Haystack(text), topics("\n".join(text))

    def is_left_out(claim: Claim) -> bool:
        return any(value not in said for value in claim.values) if claim.values else not claim.is_among(about)

    further = ((each, claim) for each in criteria for claim in claims_in([each.text, each.details])[1:])
    lost = [(criterion, claim) for criterion, claim in further if claim.is_duty and is_left_out(claim)]
    found = defaultdict(list)
    for criterion, claim in lost[:MOST_SENTENCES] if written else ():
        wanted = topics(criterion.text)
        shared = {name: len(wanted & own) for name, own in written.items()}
        found[max(shared, key=shared.__getitem__)].append(claim.text)
    return dict(found)
