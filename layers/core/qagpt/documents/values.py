"""The concrete values in prose, and whether another text still holds them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from http import HTTPStatus
from typing import Literal

from qagpt.documents.urls import Paths
from qagpt.runtime.support.api.matchers import MATCHERS

# A variable, or a matcher whose argument may hold braces.
VARIABLE = re.compile(r"\{\{(?:[^{}]{1,80}|\$\w+ (?:\\.|\{\{?[^{}\n]{0,80}\}\}?|[^{}\n]){0,500}?)\}\}")
STATUS_CODES = frozenset(str(status.value) for status in HTTPStatus)

_UNITS = "zero one two three four five six seven eight nine ten eleven twelve"
_NUMBER_WORDS = {word: str(number) for number, word in enumerate(_UNITS.split())}
_OTHER_WORDS = {"fifteen": "15", "twenty": "20", "thirty": "30", "sixty": "60", "hundred": "100"}
_ORDINALS = {"single": "1", "once": "1", "twice": "2", "both": "2", "no": "0", "empty": "0"} | {
    word: str(number)
    for number, word in enumerate(["first", "second", "third", "fourth", "fifth", "sixth"], 1)
}
_WORDS = _NUMBER_WORDS | _OTHER_WORDS | _ORDINALS

_DIGITS = r"\d{1,3}(?:[,_]\d{3}){1,6}(?!\d)(?:\.\d{1,20})?|\d{1,30}(?:\.\d{1,20})?"
_PATH = r"(?<![\w/.:<*})\]-])/[A-Za-z_{.][\w{}<>:./~%+-]{0,300}"
_NOT_A_VALUE = (
    rf"{VARIABLE.pattern}|\]\([^()\s]{{0,500}}\)|https?://\S+|\b\d{{4}}-\d\d-\d\d\S*|\b\d+(?:\.\d+){{2,}}"
    r"|\b(?:HTTP|RFC|ISO|OAuth|TLS|WCAG|Python|[Ss]tep|[Ss]ection|[Vv]ersion)[ /-]?\d[\d.]*"
)
_VALUE = re.compile(
    r'(?<!\w)"(?P<quoted>(?:[^"\\\n]|\\.){0,500})"(?P<key>: ?(?=["\d\[{tfn-]))?|“(?P<curly>[^“”\n]{1,500})”'
    r"|(?<![\w'])'(?P<single>[^\s'][^'\n]{0,200})'(?![\w':])"
    rf"|{_NOT_A_VALUE}|(?P<path>{_PATH})"
    rf"|(?<![\w.#/])(?<!\w-)(?P<number>{_DIGITS})(?=(?:[KMG]B|ms|[smhd]|st|nd|rd|th)?(?!\w))"
    rf"|\b(?P<word>(?ai:{'|'.join(_UNITS.split()[3:])}))\b"
)
_BEFORE_STATUS = re.compile(
    r"(?i)\b(status|code|http|respon\w+|return\w*|answer\w*|repl\w+|gets?|gives?|receives?|"
    r"(refus|reject|fail)\w* with)\b[^.;\d]{0,30}$|\b[1-5]\d\d\W{0,3}(,|or|and) \W?$"
)
_AFTER_STATUS = re.compile(
    r"(?i)\W{0,3}(ok|created|accepted|no content|bad request|unauthori[sz]ed|forbidden|not found|conflict"
    r"|unprocessable|precondition|too many|status|response|error)\b"
)
_UNIT = re.compile(
    r"(?i)\s?(%|(ms|millisec|sec|minute|hour|day|char|byte|[kmg]b|item|record|row|result|user|cent|"
    r"request|entr|point|word|px|dollar|euro|usd|eur)[a-z]*\b)"
)
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})|\\[nrt]")
_WILDCARD = re.compile(rf"{VARIABLE.pattern}|\{{\w{{1,40}}\}}|<[\w -]{{1,40}}>|\.\.\.|…")


@dataclass(frozen=True)
class Value:
    kind: Literal["status", "number", "path", "text", "matcher"]
    text: str

    def __str__(self) -> str:
        shown = self.text if len(self.text) <= 80 else f"{self.text[:80]}…"
        return f'"{shown}"' if self.kind == "text" else f"the {self.kind} {shown}"

    @property
    def is_message(self) -> bool:
        return self.kind == "text" and " " in self.text.strip()


def canonical_number(digits: str) -> str:
    whole, _, fraction = re.sub("[,_]", "", digits).partition(".")
    return f"{whole.lstrip('0') or '0'}.{fraction.rstrip('0')}".rstrip(".")


def values_in(text: str) -> Iterator[Value]:
    """Quoted texts, paths, status codes and numbers. Ids, dates, versions, links and JSON keys are not."""
    for match in _VALUE.finditer(text):
        if (quoted := match["quoted"] or match["curly"] or match["single"]) and not match["key"]:
            yield Value("path" if re.fullmatch(_PATH, quoted) else "text", quoted)
        elif match["path"]:
            yield Value("path", match["path"].rstrip(".:"))
        elif match["word"]:
            yield Value("number", _WORDS[match["word"].lower()])
        elif match["number"]:
            yield Value("status" if _is_status(match) else "number", canonical_number(match["number"]))


def _is_status(match: re.Match[str]) -> bool:
    text = match.string
    if match["number"] not in STATUS_CODES or _UNIT.match(text, match.end()):
        return False
    before = text[max(match.start() - 50, 0) : match.start()]
    return bool(_AFTER_STATUS.match(text, match.end()) or _BEFORE_STATUS.search(before))


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)) if match[1] else " ", text)


def _wordings(matcher: str) -> list[str]:
    """As a scenario and a test say it."""
    name = matcher[1:]
    return [MATCHERS[name].name if name in MATCHERS else name, *(["not contain"] if name == "not" else [])]


class Haystack:
    """Text in which to look for values, ignoring case, punctuation and how a number is written."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._text = "\n".join(texts)
        self._answers: dict[Value, bool] = {}

    def __contains__(self, value: Value) -> bool:
        if value not in self._answers:
            self._answers[value] = self._holds(value)
        return self._answers[value]

    @cached_property
    def numbers(self) -> frozenset[str]:
        # "1,200" may be one number or two.
        digits = re.findall(rf"(?<![\d.])(?<![A-Z][-_])(?:{_DIGITS})", self._text)
        parts = [part for each in digits if "," in each for part in each.split(",")]
        spelled = {_WORDS[word] for word in self._vocabulary & _WORDS.keys()}
        return frozenset(map(canonical_number, digits + parts)) | spelled

    def _holds(self, value: Value) -> bool:
        if value.kind == "text":
            return all(self._holds_phrase(part) for part in _WILDCARD.split(value.text))
        if value.kind == "matcher":
            return f"{{{{{value.text}" in self._text or any(map(self._holds_phrase, _wordings(value.text)))
        if value.kind == "path":
            return value.text in self._paths
        return value.text in self.numbers

    def _holds_phrase(self, text: str) -> bool:
        readings = (words(text), words(_unescaped(text)))
        return any(
            self._vocabulary.issuperset(each) and (len(each) < 2 or f" {' '.join(each)} " in self._phrases)
            for each in readings
        )

    @cached_property
    def _phrases(self) -> str:
        readings = dict.fromkeys((self._text, _unescaped(self._text)))
        return f" {' '.join(word for text in readings for word in words(text))} "

    @cached_property
    def _vocabulary(self) -> frozenset[str]:
        return frozenset(self._phrases.split())

    @cached_property
    def _paths(self) -> Paths:
        return Paths(re.findall(r"/[\w{}<>:./~%+-]{0,300}", self._text))
