"""Every reader of Markdown finds the same headings and the same blocks."""

import pytest

from qagpt.documents.markdown import read_blocks
from qagpt.markdown.syntax import sections_of
from qagpt.notation.outline import Fence, Heading, outline
from qagpt.web.text.markdown import markdown

BLOCK = "```http\nGET /a\n\n# Not a heading\nHTTP/1.1 200\n```"
TYPED = {
    "clean": f"## Criteria\n\n- One\n\n{BLOCK}",
    "no space after the marks": f"##Criteria\n- One\n{BLOCK}",
    "closing marks": f"## Criteria ##\n- One\n{BLOCK}",
    "tildes": f"## Criteria\n- One\n{BLOCK}".replace("```", "~~~"),
    "spaced language": f"## Criteria\n- One\n{BLOCK}".replace("```http", "``` HTTP"),
    "indented too far": "## Criteria\n- One\n\n" + "".join(f"        {line}\n" for line in BLOCK.split("\n")),
    "content flush left": f"## Criteria\n- One\n\n  {BLOCK}",
}


@pytest.mark.parametrize("text", TYPED.values(), ids=TYPED)
def test_the_readers_agree(text):
    nodes, blocks, html = outline(text), read_blocks(text, "t.md"), markdown(text)
    assert [node.text for node in nodes if isinstance(node, Heading)] == ["Criteria"]
    assert [block.text for block in blocks if block.kind == "heading"] == ["Criteria"]
    [fence] = [node for node in nodes if isinstance(node, Fence)]
    [code] = [block for block in blocks if block.kind == "code"]
    assert (code.language, code.text.strip()) == (fence.language, fence.text) == ("http", BLOCK[8:-4])
    assert (html.count("<h3>Criteria</h3>"), html.count("<h2"), html.count("<pre")) == (1, 0, 1)
    assert len(sections_of(text)) == 1
