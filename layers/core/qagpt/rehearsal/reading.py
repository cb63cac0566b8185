"""A page as a model reads it: roles and names, in the nesting of its dialogs, menus and rows."""

from difflib import SequenceMatcher
from urllib.parse import urlsplit

from playwright.sync_api import Page

from qagpt.runtime.screenshots import PASSWORDS

PAGE_CHARACTERS = 7000
MOST_HIDDEN = 40
MOST_FRAMES = 3
# Closed dialogs and menus are often in the page already. Their names save a turn.
HIDDEN_CONTROLS = """controls => controls
    .filter(control => !control.checkVisibility({visibilityProperty: true}))
    .map(control => {
        const name = control.getAttribute("aria-label") || control.labels?.[0]?.firstChild?.textContent
            || (control.matches("input, select, textarea") ? "" : control.textContent);
        const kind = control.getAttribute("role")
            || (control.matches("input") ? control.type : control.localName);
        return name.trim() && `${kind} "${name.trim().replace(/\\s+/g, " ").slice(0, 60)}"`;
    })"""
CONTROLS = "button, a[href], input, select, textarea, [role=menuitem], [role=tab], [role=button]"


def address_of(page: Page) -> str:
    return urlsplit(page.url)._replace(scheme="", netloc="").geturl()


def outline_of(page: Page) -> str:
    """It holds what was typed into password fields, so it is concealed before it goes anywhere."""
    parts = [page.locator("body").aria_snapshot()]
    for frame in [frame for frame in page.frames[1:] if frame.url][:MOST_FRAMES]:
        inside = frame.locator("body").aria_snapshot().split("\n")
        parts += ["- inside a frame:", *(f"  {line}" for line in inside)]
    hidden = dict.fromkeys(filter(None, page.locator(CONTROLS).evaluate_all(HIDDEN_CONTROLS)))
    if hidden:
        parts.append(f"- hidden for now: {', '.join(list(hidden)[:MOST_HIDDEN])}")
    return "\n".join(parts)


def passwords_on(page: Page) -> list[str]:
    fields = (frame.locator(PASSWORDS) for frame in page.frames if frame.url)
    return [
        value for each in fields for value in each.evaluate_all("all => all.map(one => one.value)") if value
    ]


def added(before: str, after: str) -> str:
    """The lines that are new, each under the lines that it is nested in."""
    lines = after.split("\n")
    matcher = SequenceMatcher(None, before.split("\n"), lines, autojunk=False)
    changed = (range(start, end) for tag, _, _, start, end in matcher.get_opcodes() if tag != "equal")
    new = {at for span in changed for at in span if "- hidden for now" not in lines[at]}
    return _with_parents(lines, new)


def abridged(outline: str, most: int = PAGE_CHARACTERS) -> str:
    """A long page keeps its start, its end, where dialogs usually are, and the walk's own data."""
    if len(outline) <= most:
        return outline
    lines = [line[:300] for line in outline.split("\n")]
    own = [
        near for at, line in enumerate(lines) if "{{" in line for near in range(at, min(at + 8, len(lines)))
    ]
    kept: set[int] = set()
    every = range(len(lines))
    for order, room in ((own, most // 4), (every, most // 2), (every[::-1], most // 4)):
        for at in order:
            room -= len(lines[at]) + 1
            if room < 0:
                break
            kept.add(at)
    return f"{_with_parents(lines, kept)}\n- ({len(lines) - len(kept)} lines are left out)"


def _with_parents(lines: list[str], wanted: set[int]) -> str:
    kept: set[int] = set()
    parents: list[tuple[int, int]] = []
    for at, line in enumerate(lines):
        depth = len(line) - len(line.lstrip())
        parents = [*(parent for parent in parents if parent[0] < depth), (depth, at)]
        if at in wanted:
            kept.update(index for _, index in parents)
    return "\n".join(lines[at] for at in sorted(kept))
