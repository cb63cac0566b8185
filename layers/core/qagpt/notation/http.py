"""A request and the response that it should get, as an `http` block gives them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from typing import Any

from qagpt.notation.matchers import parse_json, sole_matcher
from qagpt.notation.variables import MATCHER, Use, sole_variable, uses_in

METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")
_VARIABLE = r"\{\{[^{}]+\}\}"
REQUEST_LINE = re.compile(
    rf"(?P<method>(?i:{'|'.join(METHODS)})|[A-Z]{{3,}}|{_VARIABLE})\s+(?P<target>(?:/|https?://|\{{\{{).*)"
)
STATUS_LINE = re.compile(rf"(?i:HTTP)(?:/[\d.]+)?\s+(?P<status>[1-5][0-9][0-9]\b|{_VARIABLE}).*")
_JSON_LINES = re.compile("ndjson|jsonl|json-seq")
_FORM = re.compile(r"[\w.%\[\]-]+=.*(\n\s*&.*)*")
OPENS_AS_JSON = re.compile(r"""\s*(\{(?!\{)|\[\s*["'“‘{\[])""")
# As "< ./shot.png". A text such as "< 5 items" names no file.
FILE_LINE = re.compile(
    r"[ \t]*<[ \t]+(?P<name>(?:\.{0,2}[/\\]|[A-Za-z]:[/\\])[^<>\n]*?|[^\s<>]+\.[A-Za-z]\w{0,9})[ \t]*"
)


@dataclass(frozen=True)
class Header:
    name: str
    value: str
    line: int


@dataclass(frozen=True, kw_only=True)
class Message:
    line: int
    headers: tuple[Header, ...] = ()
    body: str = ""
    body_line: int = 0

    @property
    def content_type(self) -> str:
        return next((h.value.lower() for h in self.headers if h.name.lower() == "content-type"), "")

    @property
    def may_be_json(self) -> bool:
        opens = self.body.lstrip().startswith(("{", "[")) and not sole_variable(self.body)
        opens = opens and not MATCHER.match(self.body)
        return opens and (not self.content_type or "json" in self.content_type) and not self.is_json_lines

    @property
    def is_json_lines(self) -> bool:
        return bool(_JSON_LINES.search(self.content_type))

    @cached_property
    def json(self) -> Any:
        """The body's object or array, or None when the body is any other text."""
        try:
            return parse_json(self.body, isinstance(self, Response)) if self.may_be_json else None
        except ValueError:
            return None

    @property
    def files(self) -> list[tuple[int, str]]:
        """Each file whose bytes are in the body, with the line that names it."""
        lines = enumerate(self.body.split("\n"), self.body_line)
        return [(line, found["name"]) for line, text in lines if (found := FILE_LINE.fullmatch(text))]

    def lines(self, first: str) -> Iterator[tuple[int, str]]:
        """Its first line as given here, its headers' values and its body, each with its line."""
        yield self.line, first
        yield from ((header.line, header.value) for header in self.headers)
        yield from enumerate(self.body.split("\n"), self.body_line)


@dataclass(frozen=True, kw_only=True)
class Request(Message):
    method: str
    target: str
    # For how many seconds it is repeated, until its response is as expected.
    within: float = 0
    # Whom it is sent as. Empty for whoever the case runs as.
    role: str = ""
    comments: tuple[tuple[int, str], ...] = field(default=(), compare=False)

    def __str__(self) -> str:
        return f"{self.method} {self.target}"

    @property
    def is_form(self) -> bool:
        if self.content_type:
            return "x-www-form-urlencoded" in self.content_type
        return bool(_FORM.fullmatch(self.body))


@dataclass(frozen=True, kw_only=True)
class Response(Message):
    # Three digits, or a variable.
    status: str

    @cached_property
    def parts(self) -> list["Response"]:
        """The body as separate expectations: each line that is a matcher or a file, and what lies between."""
        lines = list(enumerate(self.body.split("\n"), self.body_line))
        plain = [line for line, text in lines if text.strip() and not _stands_alone(text)]
        # Inside JSON, a matcher on a line of its own is a value.
        opens_json = plain and OPENS_AS_JSON.match(self.body.split("\n", plain[0] - self.body_line)[-1])
        inside = range(plain[0], plain[-1] + 1) if opens_json else range(0)
        parts = []
        for _, run in groupby(lines, lambda each: each[0] not in inside and _stands_alone(each[1]) and each):
            numbered = list(run)
            if first := next((each for each in numbered if each[1].strip()), None):
                body = "\n".join(text for _, text in numbered).strip()
                parts.append(replace(self, body=body, body_line=first[0]))
        return parts


def _stands_alone(line: str) -> bool:
    return bool(sole_matcher(line) or FILE_LINE.fullmatch(line))


@dataclass(frozen=True)
class Exchange:
    request: Request
    # Only Setup and Cleanup may leave it out.
    response: Response | None

    @property
    def line(self) -> int:
        return self.request.line

    @property
    def files(self) -> list[tuple[int, str]]:
        return self.request.files + (self.response.files if self.response else [])

    @property
    def uses(self) -> Iterator[Use]:
        yield from uses_in(self.request.role, self.line)
        for line, text in self.request.lines(str(self.request)):
            yield from uses_in(text, line)
        for line, text in self.response.lines(self.response.status) if self.response else ():
            yield from uses_in(text, line, in_response=True)
