"""One line of Jira's wiki markup, as ADF's text nodes."""

import html
import re

from qagpt.notation.variables import VARIABLE
from qagpt.trackers.jira.adf import Node

_MARKS = {"*": "strong", "_": "em", "-": "strike"}
_ESCAPE = r"\\(?P<escaped>[-{}\[\]|*_+^~!?#])"
# The editor brackets a marker that touches a word, and pads monospace with empty braces.
_DECORATION = re.compile(
    r"(?<![\\{])\{color(?::[^{}]*)?\}|\{anchor:[^{}]*\}|\{[*_+-]\}|(?<=\{\{)\{\}|\{\}(?=\}\})"
)
_MARKUP = re.compile(
    rf"""{_ESCAPE}
    | (?P<line_break>(?<!\S)\\\\(?!\S))
    | (?P<entity>&\#[0-9]{{2,6}};)
    | \{{\{{(?P<code>(?:\{{\{{\w+\}}\}}|(?!\{{\{{).){{1,500}}?)\}}\}}(?!\}})
    | \[(?:(?P<label>[^\[\]|]*)\|)?(?P<url>(?:https?://|mailto:)[^\[\]|]*)(?:\|[^\[\]]*)?\]
    | (?<![\w*/-])(?P<mark>[*_-])(?![\s*_-])(?P<marked>(?:(?!(?P=mark)).)+)(?<![\s\\])(?P=mark)(?![\w*/-])
    """,
    re.VERBOSE,
)


def inline_nodes(line: str) -> list[Node]:
    return _nodes(_DECORATION.sub("", line), [])


def _nodes(text: str, marks: list[Node]) -> list[Node]:
    nodes: list[Node] = []
    run, position = "", 0
    for found in _MARKUP.finditer(text):
        run += text[position : found.start()]
        position = found.end()
        if formatted := _formatted(found, marks):
            nodes += [Node(type="text", text=run, marks=marks), *formatted]
            run = ""
        else:
            run += found["escaped"] or html.unescape(found[0])
    return [*nodes, Node(type="text", text=run + text[position:], marks=marks)]


def _formatted(found: re.Match[str], marks: list[Node]) -> list[Node]:
    if found["line_break"]:
        return [Node(type="hardBreak")]
    if found["code"] and not VARIABLE.fullmatch(found[0]):
        code = re.sub(_ESCAPE, r"\1", found["code"])
        return [Node(type="text", text=code, marks=[Node(type="code"), *marks])]
    if found["url"]:
        link = Node(type="link", attrs={"href": found["url"]})
        return [Node(type="text", text=found["label"] or found["url"], marks=[link, *marks])]
    if found["mark"]:
        return _nodes(found["marked"], [Node(type=_MARKS[found["mark"]]), *marks])
    return []
