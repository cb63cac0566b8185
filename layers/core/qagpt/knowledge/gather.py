"""What of a team's context matters to one ticket."""

from qagpt.documents.context import Codebase
from qagpt.knowledge.bundle import Knowledge
from qagpt.knowledge.code.map import codebase_map
from qagpt.knowledge.context import UNPLACED, TeamContext
from qagpt.knowledge.openapi.outline import api_outline
from qagpt.knowledge.relevance import BYTES_PER_TOKEN, best_first, fitting, scores, tokens
from qagpt.markdown.syntax import pieces, sections_of

MAP_TOKENS = 10_000
# What a repository keeps of that, however long the written map is.
REPOSITORY_TOKENS = 3_000
API_TOKENS = 4_000


def gather(context: TeamContext, ticket_text: str) -> Knowledge:
    return Knowledge(
        tech_context=context.tech_context,
        codebase_map=_map(context, ticket_text),
        codebase=_codebase(context),
        api_outline=api_outline(context.endpoints, ticket_text, API_TOKENS),
        operations=tuple(operation for endpoint in context.endpoints for operation in endpoint.operations),
        library=context.library,
    )


def _map(context: TeamContext, ticket: str) -> str:
    if context.repository is None:
        return _cut(context.written_map, ticket, MAP_TOKENS)
    written = _cut(context.written_map, ticket, MAP_TOKENS - REPOSITORY_TOKENS)
    built = codebase_map(context.repository, ticket, MAP_TOKENS - tokens(written) - 1)
    return f"{written}\n\n{built}".strip()


def _cut(markdown: str, ticket: str, budget: int) -> str:
    """All of a written map, or else its most relevant sections, in their order."""
    if tokens(markdown) <= budget:
        return markdown
    sections = sections_of(markdown)
    ranks = scores(ticket, [(section.partition("\n")[0], section) for section in sections])
    shortened = [_head(section, budget // 2) for section in sections]
    kept = set(fitting((shortened[index] for index in best_first(ranks)), budget))
    return "".join(section for section in dict.fromkeys(shortened) if section in kept).strip()


def _head(section: str, budget: int) -> str:
    if tokens(section) <= budget:
        return section
    head = section.encode()[: budget * BYTES_PER_TOKEN].decode(errors="ignore").rpartition("\n")[0]
    *_, (_, fence) = pieces(head)
    closer = f"\n{fence.marks}" if fence and not fence.is_closed else ""
    return head + closer + "\n\n(The rest of this section is not shown.)\n\n"


def _codebase(context: TeamContext) -> Codebase | None:
    written = context.written_codebase
    built = context.repository.codebase if context.repository else None
    if not (written and built):
        return written or built
    # Where both define a name, the source has the signature that a test will meet.
    known = {(symbol.name, path) for symbol in built.symbols for path in (symbol.path, UNPLACED)}
    added = tuple(symbol for symbol in written.symbols if (symbol.name, symbol.path) not in known)
    return Codebase(tuple(sorted({*written.paths, *built.paths})), added + built.symbols)
