"""What a requirement's words commit to: the values that they give, and each "must" or "should"."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from qagpt.documents.values import VARIABLE, Value, canonical_number, values_in, words

_QUOTED = r'`[^`\n]{1,200}`|"[^"\n]{0,500}"|“[^“”\n]{0,500}”'
_MODAL = r"\b(?:must|shall|should)(?:n['’]t)?\b"
_SENTENCE_END = re.compile(r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\betc\.)(?<=[.!?;]) |(?<=\0) (?=[A-Z][a-z]* )")
_FURTHER_DUTY = re.compile(rf"(?i),? (?:and|but) (?=(?:it |they )?{_MODAL})")
# Values that `values_in` leaves out, since a spec need not repeat them. A test must.
_OTHER_VALUES = re.compile(
    r"\b\d{4}-\d\d-\d\d\b|(?<![\w./])v?\d{1,6}(?:\.\d{1,6}){2,3}\b|(?<=[Vv]ersion )v?\d[\d.]{0,20}\b"
    r"|\b[\w.+-]{1,64}@[\w-]{1,63}(?:\.\w{2,20}){1,4}"
)
_NAME = re.compile(r"`(?:[\w.]{1,100}\.)?([A-Za-z_][\w -]{0,80})(?:\([^`]*\))?`")
_ILLUSTRATION = re.compile(
    rf"(?i)\b(?:such as|e\.g\.,?|for (?:example|instance),?) (?:(?:{_QUOTED}|[\d.]+)(?:,? or |, | and )?)+"
    r"|\((?:see|as|e\.g\.) [^()]{0,200}\)"
)
_LEFT_OUT = re.compile(
    rf"(?i)(?<!\bhas )(?<!\bhave )\b(?:without|missing|no|lacks|omits)( an?| the| any)? (?:{_QUOTED})"
    r"|\b(?:not|never)(?: \w+){0,3} (?:[1-5]\d\d)\b"
)
_SHOWS = re.compile(
    r"(?i)\b(?:contains?|includes?|shows?|displays?|exposes?|reveals?|leaks?|sees?|(?:has|have) no|never)"
    rf"(?: \w+){{0,3}} (?P<term>{_QUOTED})"
)
_IS_CONDITION = re.compile(r"(?i)\b(?:that|which|whose|if|when|unless)(?: [\w`]+){0,3} $")
_LIMIT = re.compile(
    r"(?i)\b(?:than|over|under|above|below|at (?:least|most)|up to|after|beyond|past|exceed\w*|limit\w*"
    r"|max\w*|min(?:imum)?|between|or (?:more|less|fewer))\b"
)
_COMMON = """a about after again all also always an and any are as at be been before but by can do does each
    every for from get given has have if in into is it its may meet must no not of on once one only or shall
    should so still than that the their them then there they this to too was when which while who will with
    never within api app application body client code contain criterion include page request response
    result return server service show system user"""
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|e|s)$")
_COMMON_STEMS = {_ENDING.sub("", word) for word in _COMMON.split()}


@dataclass(frozen=True)
class Claim:
    """One sentence, or one "must" of a sentence that has several."""

    text: str
    # A test is written for the requirement's first sentence, so only its values can be missing.
    is_first: bool

    @property
    def is_duty(self) -> bool:
        return bool(re.search(_MODAL, _unquoted(self.text), re.IGNORECASE))

    @property
    def values(self) -> list[Value]:
        """Less those that only illustrate, and those that the sentence says are left out."""
        return _values(_LEFT_OUT.sub(" ", _ILLUSTRATION.sub(" ", self.text)), self.is_duty or self.is_first)

    @property
    def outcomes(self) -> list[Value]:
        """The values that are said to be shown, or never to be. Sending one doesn't check it."""
        found = _SHOWS.finditer(self.text)
        terms = (each["term"] for each in found if not _IS_CONDITION.search(self.text[: each.start()][-80:]))
        return [value for term in terms for value in _values(term, with_names=True)]

    @property
    def names(self) -> list[Value]:
        return [Value("text", name) for name in _NAME.findall(self.text)]

    @property
    def percentages(self) -> list[Value]:
        rates = re.findall(r"(?<![\d.])(\d{1,3}(?:\.\d{1,6})?) ?(?:%|per ?cent)", self.text)
        return [Value("number", canonical_number(rate)) for rate in rates]

    def is_among(self, known: set[str]) -> bool:
        """For a sentence that gives no value: whether at least half of its topics are among these."""
        own = topics(self.text)
        return 2 * len(own & known) >= len(own)

    def forms_of(self, value: Value) -> list[Value]:
        """A limit can be checked from just beside it, as "over 50" is by 51."""
        if value.kind != "number" or not _LIMIT.search(self.text):
            return [value]
        beside = (abs(Decimal(value.text) + Decimal(step)) for step in ("-1", "1", "-0.01", "0.01"))
        return [value, *(Value("number", canonical_number(f"{number:f}")) for number in beside)]


def claims_in(paragraphs: Sequence[str]) -> list[Claim]:
    """The first paragraph is the requirement itself."""
    sentences = [each for text in paragraphs for each in _split(" ".join(text.split()), _SENTENCE_END)]
    parts = (part.strip() for sentence in sentences for part in _split(sentence, _FURTHER_DUTY))
    return [Claim(text, not at) for at, text in enumerate(dict.fromkeys(filter(None, parts)))]


def topics(text: str) -> set[str]:
    """The stems of the words that say what a text is about."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)
    return {_ENDING.sub("", word) for word in words(spaced) if len(word) > 2} - _COMMON_STEMS


def _split(text: str, boundary: re.Pattern[str]) -> Iterator[str]:
    """Never inside quotes. The boundary itself is dropped."""
    start = 0
    for found in boundary.finditer(_unquoted(text)):
        yield text[start : found.start()]
        start = found.end()
    yield text[start:]


def _unquoted(text: str) -> str:
    """Of the same length. A quotation that ends with a full stop ends in a NUL."""
    return re.sub(_QUOTED, lambda found: "_" * (len(found[0]) - 1) + "_\0"[found[0][-2] in ".!?"], text)


def _values(text: str, with_names: bool) -> list[Value]:
    text = VARIABLE.sub("{{variable}}", text)
    found = [*values_in(text), *(Value("text", each) for each in _OTHER_VALUES.findall(text))]
    names = (name for name in _NAME.findall(text) if with_names and not list(values_in(name)))
    return list(dict.fromkeys([*found, *(Value("text", name) for name in names)]))
