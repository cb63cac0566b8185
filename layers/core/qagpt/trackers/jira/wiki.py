"""Jira's wiki markup as Markdown, by way of the ADF that says the same."""

import html
import re
from textwrap import dedent

from qagpt.limits import NESTING_LEVELS
from qagpt.notation.variables import VARIABLE
from qagpt.trackers.issue import plain_text
from qagpt.trackers.jira.adf import Node, adf_to_markdown
from qagpt.trackers.payloads import nested_too_deeply

# Markdown's fences count too, since people paste them. A block that is never closed runs to the end.
_CODE = re.compile(
    r"""(?<![\\{])\{(?P<macro>code|noformat)(?::(?P<options>[^{}\n]*))?\}(?P<code>.*?)(?:\{(?P=macro)\}|\Z)
    | ^[ ]*(?P<fence>`{3,}+)(?P<language>[^`\n]*)\n(?P<fenced>.*?)(?:^[ ]*(?P=fence)`*[ ]*$|\Z)""",
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
_FRAME = re.compile(r"(?<![\\{])\{(?:panel|quote)(?::([^{}\n]*))?\}")
_HEADING = re.compile(r"h([1-6])\.\s*(.*)")
_ITEM = re.compile(r"([*#]+|-)(?:\s+(.*)|$)")
_CELL = re.compile(r"\|\|?((?:\\.|\[[^\[\]|]*\|(?:https?://|mailto:)[^\[\]]*\]|[^|])+)")
_TABLE_RULE = re.compile(r"(\| *:?-{3,}:? *)+\|")

# Within one line.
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


def wiki_to_markdown(markup: str) -> str:
    markup, document, position = plain_text(markup), _Document(), 0
    for found in _CODE.finditer(markup):
        document.add_text(markup[position : found.start()])
        document.add_code(_code_block(found))
        position = found.end()
    document.add_text(markup[position:])
    return adf_to_markdown(document.root)


class _Document:
    def __init__(self) -> None:
        self.root = Node(type="doc")
        self._open_lists: list[Node] = []
        # The paragraph or table that the next line may continue.
        self._open_block: Node | None = None

    def add_text(self, markup: str) -> None:
        """The text between two code blocks. The line ends that touch them are not blank lines."""
        unframed = _FRAME.sub(lambda frame: f"\n\n{_frame_title(frame[1] or '')}\n\n", markup)
        for line in unframed.strip(" \t").removeprefix("\n").splitlines():
            self._add_line(line.strip())

    def add_code(self, block: Node) -> None:
        self._add(block)
        self._open_block = None

    def _add_line(self, line: str) -> None:
        if not line or line == "----":
            self._open_lists, self._open_block = [], None
        elif heading := _HEADING.fullmatch(line):
            self._add_heading(int(heading[1]), heading[2])
        elif item := _ITEM.fullmatch(line):
            self._add_item(item[1], item[2] or "")
        elif line.startswith("|"):
            self._add_row(line)
        else:
            self._continue("paragraph", [*_inline(line.removeprefix("bq. ")), Node(type="hardBreak")])

    def _add_heading(self, level: int, text: str) -> None:
        self._open_lists = []
        self._add(Node(type="heading", attrs={"level": level}, content=_inline(text)))

    def _add_item(self, markers: str, text: str) -> None:
        if len(markers) > NESTING_LEVELS:
            raise nested_too_deeply()
        if markers.startswith("##") and not self._open_lists:
            # A sub-list of nothing is a heading that was typed in Markdown.
            self._add_heading(len(markers), text)
            return
        kind = "orderedList" if markers.endswith("#") else "bulletList"
        del self._open_lists[len(markers) :]
        if len(self._open_lists) == len(markers) and self._open_lists[-1].type != kind:
            self._open_lists.pop()
        if len(self._open_lists) < len(markers):
            self._open_lists.append(self._add(Node(type=kind)))
        self._open_lists[-1].content.append(Node(type="listItem"))
        self._add(Node(type="paragraph", content=[*_inline(text), Node(type="hardBreak")]))

    def _add_row(self, line: str) -> None:
        if not _TABLE_RULE.fullmatch(line):
            cells = [Node(type="tableCell", content=_inline(cell)) for cell in _CELL.findall(line)]
            self._continue("table", [Node(type="tableRow", content=cells)])

    def _continue(self, kind: str, content: list[Node]) -> None:
        block = self._open_block
        if block is None or block.type != kind:
            block = self._add(Node(type=kind))
        block.content += content

    def _add(self, block: Node) -> Node:
        parent = self._open_lists[-1].content[-1] if self._open_lists else self.root
        parent.content.append(block)
        self._open_block = block
        return block


def _code_block(found: re.Match[str]) -> Node:
    if found["fence"]:
        return Node(type="codeBlock", text=dedent(found["fenced"]), attrs={"language": found["language"]})
    language = _options(found["options"] or "").get("language")
    return Node(type="codeBlock", text=found["code"], attrs={"language": language})


def _frame_title(options: str) -> str:
    title = _options(options).get("title")
    return f"h2. {title}" if title else ""


def _options(text: str) -> dict[str, str]:
    """A macro's options, as in `python|title=Sum`. The one without a name is the language."""
    pairs = (option.partition("=") for option in text.split("|") if option)
    return {
        name.strip() if equals else "language": value if equals else name for name, equals, value in pairs
    }


def _inline(line: str) -> list[Node]:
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
