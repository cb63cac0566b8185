"""Markdown in which HTML, links and images stay the text that was typed."""

from collections.abc import Iterator, Sequence
from itertools import cycle, pairwise

from markdown_it.token import Token
from markupsafe import Markup

from qagpt.markdown.parser import new_parser
from qagpt.web.text.highlight import highlighted_lines

# A line's number, and the HTML that goes under the block that holds it.
Note = tuple[int, Markup]

LABEL_CHARS = 30
PARSER = (
    new_parser().enable("strikethrough").disable(["html_block", "html_inline", "link", "image", "autolink"])
)
# For messages, in which a name such as __init__ is not meant as emphasis.
CODE_SPANS = new_parser()
CODE_SPANS.inline.ruler.enableOnly(["text", "backticks"])
NOTES_FOLLOW = ("paragraph_close", "heading_close", "tr_close", "fence", "code_block")


def inline(text: str) -> Markup:
    return Markup(CODE_SPANS.renderInline(text))


def markdown(text: str, notes: Sequence[Note] = ()) -> Markup:
    tokens = _with_notes(_with_cells_labelled(PARSER.parse(text)), sorted(notes))
    return Markup(PARSER.renderer.render([_restyled(token) for token in tokens], PARSER.options, {}))


def _with_cells_labelled(tokens: list[Token]) -> list[Token]:
    """On a phone, a wide table's rows become cards, in which each cell names its column."""
    headings: list[str] = []
    labels = cycle(headings)
    for token, following in pairwise(tokens):
        if token.type == "table_open":
            headings = []
        elif token.type == "th_open":
            headings.append(following.content[:LABEL_CHARS])
        elif token.type == "tbody_open":
            labels = cycle(headings)
        elif token.type == "td_open":
            token.attrs["data-label"] = next(labels)
    return tokens


def _with_notes(tokens: list[Token], notes: list[Note]) -> Iterator[Token]:
    last_line = columns = 0
    for token in tokens:
        yield token
        last_line = token.map[1] if token.map else last_line
        columns = 0 if token.type == "tr_open" else columns + (token.type in ("th_open", "td_open"))
        if token.type in NOTES_FOLLOW and notes and notes[0][0] <= last_line:
            due = Markup().join(html for line, html in notes if line <= last_line)
            notes = [note for note in notes if note[0] > last_line]
            row = Markup('<tr><td colspan="{}">{}</td></tr>')
            yield _html(row.format(columns, due) if token.type == "tr_close" else due)
    yield _html(Markup().join(html for _, html in notes))


def _restyled(token: Token) -> Token:
    # The page's policy refuses the style attributes that align a table's columns.
    token.attrs.pop("style", None)
    match token.type:
        case "heading_open" | "heading_close":
            token.tag = f"h{min(int(token.tag[1]) + 1, 6)}"
        case "table_open":
            return _html(Markup('<div class="scrolls" tabindex="0"><table>'))
        case "table_close":
            return _html(Markup("</table></div>"))
        case "fence" | "code_block":
            lines = highlighted_lines(token.content, token.info)
            return _html(Markup('<pre class="code">{}</pre>\n').format(Markup("\n").join(lines)))
    return token


def _html(html: Markup) -> Token:
    return Token("html_block", "", 0, content=str(html))
