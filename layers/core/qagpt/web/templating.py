"""The templates and their one stylesheet. report.html is made with these too, so nothing here needs AWS."""

from base64 import b64encode
from functools import cache
from hashlib import sha256
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from qagpt.web import words
from qagpt.web.text.diff import marked_words
from qagpt.web.text.markdown import inline, markdown

HERE = Path(__file__).parent
FILTERS = (
    *(words.name, words.tone, words.counted, words.money, words.percent),
    *(words.duration, words.instant, words.relative, inline, markdown),
)


@cache
def templates() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(HERE / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {function.__name__: function for function in FILTERS}
    environment.globals |= {
        "stylesheet": _stylesheet(),
        "content_policy": content_policy(),
        "marked_words": marked_words,
    }
    return environment


def render(template: str, **context: object) -> str:
    return templates().get_template(template).render(context)


@cache
def content_policy() -> str:
    """No script at all, and no request to anywhere."""
    style_hash = b64encode(sha256(_stylesheet().encode()).digest()).decode()
    sources = f"default-src 'none'; style-src 'sha256-{style_hash}'; img-src data:"
    return f"{sources}; base-uri 'none'; form-action 'self'"


@cache
def _stylesheet() -> Markup:
    sheets = sorted((HERE / "styles").glob("*.css"))
    return Markup("".join(sheet.read_text(encoding="utf-8") for sheet in sheets))
