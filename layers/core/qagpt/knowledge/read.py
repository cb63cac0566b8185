"""Reading a team's context from its files."""

import re
from pathlib import Path

from qagpt.acceptance.memory import Kept
from qagpt.files import read_text
from qagpt.knowledge.code.index import index_repository
from qagpt.knowledge.code.written import written_codebase
from qagpt.knowledge.context import Endpoint, TeamContext
from qagpt.knowledge.library_files import read_library
from qagpt.limits import DOCUMENT_BYTES, TECH_CONTEXT_BYTES
from qagpt.markdown.syntax import heading_in, pieces, sections_of
from qagpt.settings import Settings
from qagpt.target import Target

CODE_OR_COMMENT = re.compile(r"(`[^`\n]+`)|<!--.*?(?:-->|\Z)", re.DOTALL)

Location = Path | str | None


def read_context(
    tech_context_path: Location = None,
    codebase_map_path: Location = None,
    repo: Location = None,
    openapi: Location = None,
    library: Location = None,
    target: Target | None = None,
) -> TeamContext:
    """A context file may be missing from its default path; anything else that is named must exist."""
    tech_context = _context_file(tech_context_path, "tech_context_path", TECH_CONTEXT_BYTES, "tech context")
    written_map = _context_file(codebase_map_path, "codebase_map_path", DOCUMENT_BYTES, "codebase map")
    repository, kept = index_repository(Path(repo)) if repo else (None, Kept())
    return TeamContext(
        tech_context=_without_empty_sections(tech_context),
        written_map=_without_empty_sections(written_map),
        written_codebase=written_codebase(written_map, str(codebase_map_path or "codebase_map.md")),
        endpoints=_endpoints(str(openapi), target or Target()) if openapi else [],
        library=read_library(Path(library)) if library else [],
        repository=repository,
        kept=kept,
    )


def _context_file(named: Location, setting: str, limit: int, what: str) -> str:
    """Its text, with blank lines in place of its comments."""
    default: Path = Settings.model_fields[setting].default
    path = Path(named or default)
    if path == default and not path.exists():
        return ""
    text = read_text(path, limit, what)
    # A comment may hold a block, and a block's own comments stay.
    masked = "\n".join(each.replace("<!--", "\0") if fence else each for each, fence in pieces(text))
    shown = CODE_OR_COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), masked)
    return shown.replace("\0", "<!--")


def _without_empty_sections(markdown: str) -> str:
    kept: list[str] = []
    next_level = 0
    for section in reversed(sections_of(markdown)):
        first, _, rest = section.partition("\n")
        level = (heading_in(first) or (0, ""))[0]
        if not level or rest.strip() or next_level > level:
            kept.append(section)
            next_level = level
    return re.sub(r"\n{3,}", "\n\n", "".join(reversed(kept))).strip()


def _endpoints(source: str, target: Target) -> list[Endpoint]:
    # Most runs have no OpenAPI document, and need not wait for httpx and yaml to load.
    from qagpt.knowledge.openapi.document import load_document
    from qagpt.knowledge.openapi.endpoints import endpoints_of

    return endpoints_of(load_document(source, target), source)
