"""The application's pages that a ticket names."""

import re

from qagpt.markdown.syntax import pieces
from qagpt.target import is_loopback

MOST_PAGES = 5
MENTION = re.compile(
    r"(?P<method>\b(?:GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)[ `*]+(?:(?:request )?to[ `*]+)?)?"
    r"(?P<verb>\b(?i:opens?|visits?|(?:go|goes|navigates?|browses?) to)[ `\"<]+)?"
    r"(?:(?P<host>https?://[^/\s]+)|(?<![^\s`\"'(\[*|“]))"
    r"(?P<path>/[^\s`\"'|)\]?#,;*”]*)(?P<after>[`\"]| *\| *(?i:open))?"
)
PAGE_PATH = re.compile(r"(?:/[\w.~%-]+)*/?")
NOT_A_PAGE = re.compile(
    r"/(?:api|v\d+|graphql)(?:/|$)|^/(?:etc|usr|var|tmp|opt|dev)/|/\.\.?(?:/|$)|%2[ef]|%5c"
    r"|\.(?!html?$|php$|aspx?$|jsp$)[a-z]{2,4}$"
    # Opening one of these may change something.
    r"|\b(?:log[_-]?(?:out|off)|sign[_-]?out|delete|remove|destroy|unsubscribe)\b",
    re.IGNORECASE,
)


def pages_named(ticket_text: str) -> list[str]:
    """Paths alone, so that a ticket can't send the browser to another host."""
    paths = []
    read = (
        text for text, fence in pieces(ticket_text) if not fence or fence.language in ("", "steps", "gherkin")
    )
    for mention in MENTION.finditer("\n".join(read)):
        path, host = mention["path"].rstrip(".:!>" if mention["host"] else ".:!"), mention["host"]
        is_opened = mention["verb"] or "|" in (mention["after"] or "")
        is_link_elsewhere = host and not is_loopback(host) and not is_opened
        is_stray_slash = path == "/" and not (host or is_opened or mention["after"])
        if not (mention["method"] or is_link_elsewhere or is_stray_slash):
            paths.append(path)
    pages = (path for path in paths if PAGE_PATH.fullmatch(path) and not NOT_A_PAGE.search(path))
    return list(dict.fromkeys(pages))[:MOST_PAGES]
