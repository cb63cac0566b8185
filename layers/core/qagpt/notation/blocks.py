"""Which fenced blocks make an example, when one exchange may be spread over several."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from itertools import pairwise

from qagpt.errors import InputError
from qagpt.markdown.syntax import EXAMPLE_LANGUAGES
from qagpt.markdown.writing import code_block
from qagpt.notation.http import METHODS, REQUEST_LINE, STATUS_LINE
from qagpt.notation.http_blocks import parse_http
from qagpt.notation.outline import Fence, Node

_BODY_LANGUAGES = ("json", "jsonc", "json5", "xml", "html", "text")
_OPENS_AS_JSON = re.compile(r'\s*(\{|\[\s*([]["{]|[\d.]+\s*(,|]\s*$)))')
# The words that a line such as "Expected response body:" is made of.
_OF_REQUEST = {"request"}
_OF_RESPONSE = {"response", "expected", "returns", "result", "output"}
_OF_EITHER = {"body", "payload", "json", "example", "with", "and", "a", "the", "this", "is"}


@dataclass
class Block:
    """An example's fence, and those that hold its responses and bodies."""

    language: str
    fences: list[Fence] = field(default_factory=list)

    @property
    def line(self) -> int:
        return self.fences[0].line

    @property
    def text(self) -> str:
        """Spaced so that every line keeps its number."""
        return self.fences[0].text + "".join(
            "\n" * (fence.line - before.line - before.text.count("\n")) + fence.text
            for before, fence in pairwise(self.fences)
        )

    @property
    def markdown(self) -> str:
        return code_block("\n\n".join(fence.text for fence in self.fences), self.language)


def language_of(node: Node) -> str:
    """`http`, `pycon` or `steps` for a block that is written in it, even an untagged one; else empty."""
    if not isinstance(node, Fence):
        return ""
    if node.language in EXAMPLE_LANGUAGES:
        return node.language
    first = _lines(node)[0]
    if node.language in ("", "python", "py", "doctest") and first.startswith(">>>"):
        return "pycon"
    request = REQUEST_LINE.fullmatch(first)
    is_http = _has_status(node) if request else STATUS_LINE.fullmatch(first)
    return "http" if not node.language and (is_http or (request and request["method"] in METHODS)) else ""


def refuse_misspelt(node: Node, file: str) -> None:
    """An example under a name such as `htp` would be taken for prose, and its test would vanish."""
    if not isinstance(node, Fence) or not node.language or language_of(node):
        return
    lines = _lines(node)
    is_written_in = {
        "http": any(REQUEST_LINE.fullmatch(line) or STATUS_LINE.fullmatch(line) for line in lines),
        "pycon": lines[0].startswith(">>>"),
        "steps": any("|" in line for line in lines),
    }
    candidates = [language for language in EXAMPLE_LANGUAGES if is_written_in[language]]
    if close := get_close_matches(node.language, candidates, n=1, cutoff=0.65):
        remedy = f"Did you mean `{close[0]}`? If it only illustrates, mark it `text`."
        raise InputError(f"a block marked `{node.language}` is not run.", remedy, file=file, line=node.line)


def holds_example(nodes: Sequence[Node], is_fixture: bool = False) -> bool:
    """An untagged request or response, with no other block, only names what the prose is about."""
    fences = [node for node in nodes if isinstance(node, Fence) and language_of(node)]
    if any(fence.language or language_of(fence) != "http" for fence in fences):
        return True
    return not all(map(_is_response, fences)) and (is_fixture or any(map(_has_status, fences)))


def blocks_among(nodes: Sequence[Node], file: str) -> list[Block]:
    blocks: list[Block] = []
    # What stands between the last block and this node.
    since: list[Node] = []
    for node in nodes:
        language, follows_http = language_of(node), bool(blocks) and blocks[-1].language == "http"
        if isinstance(node, Fence) and language:
            if not (follows_http and language == "http" and _is_response(node)):
                blocks.append(Block(language))
        elif not (isinstance(node, Fence) and follows_http and _is_body(node, blocks[-1], since, file)):
            since.append(node)
            continue
        blocks[-1].fences.append(node)
        since = []
    return blocks


def _is_body(fence: Fence, block: Block, between: list[Node], file: str) -> bool:
    """Whether the fence is the body that the block's last message lacks. Refuses it when in doubt."""
    if fence.language not in _BODY_LANGUAGES and not _OPENS_AS_JSON.match(fence.text):
        return False
    exchanges = parse_http(block.text, file, block.line + 1, needs_response=False)
    if not exchanges or (exchanges[-1].response or exchanges[-1].request).body:
        return False
    request, response = exchanges[-1].request, exchanges[-1].response
    words = {word for node in between for word in re.findall(r"\w+", node.source.lower())}
    either_lacks_one = response and request.method in ("POST", "PUT", "PATCH") and not request.body
    is_label = words <= _OF_EITHER | (_OF_RESPONSE if response else _OF_REQUEST)
    if is_label and (words & _OF_RESPONSE or not either_lacks_one):
        return True
    problem = "this block may be a body of the example above it."
    remedy = "Move it into the http block, after its request or status line. If it is no body, move it above."
    raise InputError(problem, remedy, file=file, line=fence.line)


def _lines(fence: Fence) -> list[str]:
    return [line.strip() for line in fence.text.strip().split("\n")]


def _is_response(fence: Fence) -> bool:
    return bool(STATUS_LINE.fullmatch(_lines(fence)[0]))


def _has_status(fence: Fence) -> bool:
    return any(map(STATUS_LINE.fullmatch, _lines(fence)))
