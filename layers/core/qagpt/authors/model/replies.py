"""Takes what was asked for out of a reply, which may come with thinking, a preamble or a code fence."""

import re
from pathlib import PurePosixPath
from typing import TypeVar

from pydantic import BaseModel, ValidationError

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
