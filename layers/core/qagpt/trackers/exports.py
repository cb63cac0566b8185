"""The cases of a spreadsheet as tickets: one for each id."""

import re
from pathlib import Path

from qagpt.case_ids import TESTRAIL_KEY
from qagpt.errors import InputError
from qagpt.markdown.writing import code_block
from qagpt.notation.rich_text import without_html
from qagpt.notation.suites.cells import names_action
from qagpt.notation.suites.load import load_table
from qagpt.notation.suites.table_cases import WrittenCase
from qagpt.notation.suites.table_suite import in_plain_words, plan_case
from qagpt.ticket import Ticket, leading_key
from qagpt.trackers.issue import one_line
from qagpt.trackers.manual_cases import ManualStep, details_of, labelled, ticket_text
from qagpt.trackers.names import slug
from qagpt.trackers.read import TITLE_LENGTH


def tickets_in(path: Path) -> list[Ticket]:
    file, cases = str(path), load_table(path)
    if not cases:
        raise InputError("the table has no test case.", "Add one under its header.", file=file)
    steps = (cells.get("STEPS", "") for case in cases for cells in case.step_cells(file))
    has_notation = any(names_action(line) for text in steps for line in text.splitlines())
    by_key: dict[str, list[tuple[WrittenCase, str]]] = {}
    for case, is_plain in zip(cases, in_plain_words(cases, file), strict=True):
        details = _as_steps(case, file) if has_notation and not is_plain else ""
        by_key.setdefault(_key(case, path), []).append((case, details or _as_written(case, file)))
    return [_ticket(key, sharing, file) for key, sharing in by_key.items()]


def _ticket(key: str, cases: list[tuple[WrittenCase, str]], file: str) -> Ticket:
    criteria = [
        (_title(case) or f"Case {key}", "\n\n".join([*labelled(case.notes), details]))
        for case, details in cases
    ]
    first = cases[0][0]
    title = (f"{key} {_title(first)}" if first.first["REQ_ID"] else _title(first) or key).strip()
    text = ticket_text(title, {"References": first.first["REFERENCES"]}, criteria)
    return Ticket(title=title[:TITLE_LENGTH], description=text, req_id=key, file=f"{file}/{key}.md")


def _title(case: WrittenCase) -> str:
    return one_line(case.first["TITLE"] or without_html(case.notes.get("Objective", "")))[:TITLE_LENGTH]


def _key(case: WrittenCase, path: Path) -> str:
    """TestRail's ids get the keys that its import gives, so that results can be published to them."""
    written = case.first["REQ_ID"].removesuffix(".0")
    if found := re.fullmatch(r"C(\d{1,12})", written):
        return f"{TESTRAIL_KEY}-{found[1]}"
    if not written:
        return leading_key(_title(case)) or slug(_title(case) or f"{path.stem} {case.first.row.place}")
    if written.isdecimal():
        return slug(f"{path.stem} {written}")
    # A ticket called SHOP-1_2 or SHOP-1.2 would have the key SHOP-1, like its neighbours.
    is_whole = re.fullmatch(r"[A-Za-z0-9_-]{1,40}", written) and not re.search(r"\d[_-]", written)
    return written if is_whole or written == leading_key(written) else slug(written)


def _as_steps(case: WrittenCase, file: str) -> str:
    rows = case.step_cells(file)
    if not any(cells.get("STEPS", "").strip() for cells in rows) or "```" in str(rows):
        return ""
    if details_of(_manual_steps(rows)).startswith(("```http", "```pycon")):
        return ""
    planned = plan_case(case, file)
    steps = [*(planned.opening if planned.url else []), *planned.steps]
    return code_block("\n".join(map(str, steps)), "steps")


def _as_written(case: WrittenCase, file: str) -> str:
    pages = ", ".join(dict.fromkeys(entry["URL"] for entry in case.entries if entry["URL"]))
    return "\n\n".join([*labelled({"Page": pages}), details_of(_manual_steps(case.step_cells(file)))])


def _manual_steps(rows: list[dict[str, str]]) -> list[ManualStep]:
    return [ManualStep(*(cells.get(name, "") for name in ("STEPS", "EXPECTED", "DATA"))) for cells in rows]
