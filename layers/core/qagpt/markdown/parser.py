"""The one set-up of markdown-it. It has tables, and our own rule for fences and headings."""

from functools import cache, partial

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from qagpt.limits import NESTING_LEVELS, too_deep
from qagpt.markdown.syntax import FENCE, fence_at, heading_in

_INTERRUPTS = ["paragraph", "reference", "blockquote"]


def new_parser() -> MarkdownIt:
    # Past maxNesting the library drops content silently. It counts a list and its item as two levels.
    parser = MarkdownIt("commonmark", {"maxNesting": 2 * NESTING_LEVELS + 10}).enable("table")
    parser.block.ruler.before("table", "loose_fence", _fence, {"alt": [*_INTERRUPTS, "list"]})
    parser.block.ruler.after("heading", "loose_heading", _heading, {"alt": _INTERRUPTS})
    return parser.disable("reference")


def block_tokens(text: str, file: str = "", what: str = "this") -> list[Token]:
    """The text inside each block is left as it is written."""
    tokens, depth = _block_parser().parse(text), 0
    for token in tokens:
        depth += token.nesting if token.tag in ("li", "blockquote") else 0
        if token.map and depth > NESTING_LEVELS:
            raise too_deep(what, file, token.map[0] + 1)
    return tokens


@cache
def _block_parser() -> MarkdownIt:
    return new_parser().disable(["inline", "text_join"])


def _line(state: StateBlock, index: int) -> str:
    return state.src[state.bMarks[index] : state.eMarks[index]]


def _fence(state: StateBlock, start: int, stop: int, silent: bool) -> bool:
    if silent:
        return bool(FENCE.fullmatch(_line(state, start).strip()))
    if not (fence := fence_at(partial(_line, state), start, stop)):
        return False
    token, state.line = state.push("fence", "code", 0), fence.stop
    token.info, token.content, token.map = fence.language, f"{fence.text}\n", [start, fence.stop]
    return True


def _heading(state: StateBlock, start: int, stop: int, silent: bool) -> bool:
    heading = None if state.is_code_block(start) else heading_in(_line(state, start))
    if heading and not silent:
        level, text = heading
        state.line = start + 1
        state.push("heading_open", f"h{level}", 1).map = [start, state.line]
        inline = state.push("inline", "", 0)
        inline.content, inline.map, inline.children = text, [start, state.line], []
        state.push("heading_close", f"h{level}", -1)
    return heading is not None
