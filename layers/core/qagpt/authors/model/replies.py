"""Takes what was asked for out of a reply, which may come with thinking, a preamble or a code fence."""

import re
from pathlib import PurePosixPath
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from qagpt.documents.kinds import Files
from qagpt.errors import InputError
from qagpt.markdown.syntax import pieces

Shape = TypeVar("Shape", bound=BaseModel)

THINKING = re.compile(r"\A\s*<think>.*?</think>", re.DOTALL)
# By file suffix: how a first line looks, and the languages that a fence around the whole file would name.
OPENINGS = {
    ".md": (r"#{1,6} ", {"markdown", "md"}),
    ".feature": (r"[ \t]*(#|@\S|Feature:)", {"gherkin", "feature", "cucumber"}),
    ".py": (r"r?\"\"\"|'''|#|@\w|import \w|from \S+ import |(async )?def |class \w|\w+ = ", {"python", "py"}),
}
ANY_OPENING = (r"\S", {"json", "yaml", "csv", "ini", "toml", "text"})
START = re.compile(r"^<{7} SEARCH\b", re.MULTILINE)
EDIT = re.compile(
    r"^<{7} SEARCH[ \t]*(?P<file>[^\n]*)\n(?P<old>.*?)^={7}[ \t]*\n(?P<new>.*?)^>{7} REPLACE",
    re.MULTILINE | re.DOTALL,
)
NO_CHANGES = re.compile(r"^\W*NO CHANGES\W*$", re.MULTILINE)


def without_thinking(reply: str) -> str:
    return THINKING.sub("", reply).replace("\r\n", "\n").rstrip() + "\n"


def file_text(reply: str, path: str) -> str:
    reply, suffix = without_thinking(reply), PurePosixPath(path).suffix
    opening, languages = OPENINGS.get(suffix, ANY_OPENING)
    lines = reply.split("\n")
    start = next((index for index, line in enumerate(lines) if re.match(opening, line)), len(lines))
    # An indented fence is part of the file, such as a doc string in Gherkin.
    fence = next((each for text, each in pieces(reply) if each and text.startswith(each.marks)), None)
    if fence and (fence.start <= start or fence.language in languages):
        text = _inside(fence.marks, lines[fence.start + 1 :], nested=suffix == ".md")
    else:
        text = "\n".join(lines[start:])
    if not text.strip():
        raise InputError(f"the reply does not hold the text of {path}.", "Reply with that text alone.")
    return text.strip("\n") + "\n"


def json_object(reply: str, shape: type[Shape]) -> Shape:
    reply = without_thinking(reply)
    try:
        return shape.model_validate_json(reply[reply.find("{") : reply.rfind("}") + 1])
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, each['loc'])) or 'reply'}: {each['msg']}" for each in error.errors())
        raise InputError(f"{'; '.join(problems)}.", "Reply with one JSON object, as described.") from None


def _inside(marks: str, rest: list[str], *, nested: bool) -> str:
    """Markdown has fences of its own, so the one around it closes last."""
    closers = [index for index, line in enumerate(rest) if line.rstrip() == marks]
    return "\n".join(rest[: closers[-1 if nested else 0]] if closers else rest)


def holds_edits(reply: str) -> bool:
    return bool(START.search(reply) or NO_CHANGES.search(reply))


def apply_edits(reply: str, files: Files) -> Files:
    """Search and replace, which leaves every other byte of a document as it was."""
    edits = list(EDIT.finditer(reply))
    if not holds_edits(reply) or len(edits) != len(START.findall(reply)):
        raise InputError(
            "the reply is not a list of complete edits.",
            "Give each its SEARCH, ======= and REPLACE lines, or reply NO CHANGES.",
        )
    edited = dict(files)
    for number, edit in enumerate(edits, 1):
        path = edit["file"].strip("` \t") or (next(iter(files)) if len(files) == 1 else "")
        if path not in files:
            raise InputError(f"edit {number} names no file that you may edit.", f"Name one of {list(files)}.")
        edited[path] = _replaced(edited[path], edit["old"], edit["new"], number)
    return edited


def _replaced(text: str, old: str, new: str, number: int) -> str:
    if not old.strip():
        return text.removesuffix("\n") + "\n" + new
    if old not in text:
        # Part of a line: the newlines belong to the markers.
        old, new = old.removesuffix("\n"), new.removesuffix("\n")
    matches = text.count(old)
    if matches != 1:
        remedy = "Add neighbouring text until it is unique." if matches else "Copy it exactly from the file."
        raise InputError(f"the SEARCH text of edit {number} occurs {matches} times, not once.", remedy)
    return text.replace(old, new)
