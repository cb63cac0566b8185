"""The editors of test management tools store HTML, where their earlier versions stored plain text."""

import html
import re

_IS_HTML = re.compile(r"(?i)\s*<(p|div|span|ol|ul|pre|h\d)[\s>]")
_BREAK = r"<br\s*/?>"
_LINE_END = re.compile(rf"(?i){_BREAK}|</(p|div|li|pre|tr|h\d)>")


def without_html(text: str) -> str:
    """Markup in the middle of plain text is what a case types or expects, so it stays."""
    is_html = _IS_HTML.match(text) or (re.search(_BREAK, text) and set(re.findall(r"<(\w+)", text)) == {"br"})
    if not is_html:
        return text
    return html.unescape(re.sub(r"<[^<>]*>", "", _LINE_END.sub("\n", text))).replace("\xa0", " ")
