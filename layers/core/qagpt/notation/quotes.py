"""An example that was pasted into a `>` quote is an example all the same."""

import re
from itertools import groupby

from qagpt.markdown.syntax import EXAMPLE_LANGUAGES, pieces

_MARK = re.compile(r"(?m)^([ \t]*)> ?")
DEEPEST_QUOTE = 5


def unquoted_examples(markdown: str, depth: int = DEEPEST_QUOTE) -> str:
    """Each quote that holds an example loses its marks. Every line keeps its number."""
    runs = groupby(pieces(markdown), lambda piece: bool(depth and not piece[1] and _MARK.match(piece[0])))
    texts = []
    for is_quote, run in runs:
        text = "\n".join(text for text, _ in run)
        inner = unquoted_examples(_MARK.sub(r"\1", text), depth - 1) if is_quote else ""
        has_example = any(fence and fence.language in EXAMPLE_LANGUAGES for _, fence in pieces(inner))
        texts.append(inner if has_example else text)
    return "\n".join(texts)
