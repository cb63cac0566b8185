"""Files that the page hands to the browser."""

from __future__ import annotations

import re
import zipfile
from fnmatch import fnmatchcase
from html import escape
from pathlib import Path

from playwright.sync_api import Download, Page, expect

from .asking import explained, listed, polling, selector
from .tabs import Tabs, tabs_of

LONGEST_TEXT = 2_000_000
SHOWN = 200


def expect_download(page: Page, name: str, text: str = "") -> None:
    """A file of that name has arrived whole. In the name, * stands for anything."""
    tabs = tabs_of(page)
    download = _arrived(tabs, name)
    assert not download.failure(), f'Expected the download "{name}". It broke off: {download.failure()}.'
    content = _text_in(Path(download.path())) if text else ""
    page_of_file = f"<h1>{escape(download.suggested_filename)}</h1><main><pre>{escape(content)}</pre></main>"
    copy = tabs.copy_of((download, text), page_of_file)
    if not text:
        expect(copy.locator("h1")).to_have_text(download.suggested_filename)
        return
    with explained(
        lambda: f'Expected "{text}" in {download.suggested_filename}. It holds "{content[:SHOWN]}".'
    ):
        expect(copy.locator(selector(name=text, kind="text", region="main"))).to_be_visible(timeout=1000)


def _arrived(tabs: Tabs, name: str) -> Download:
    pattern = name.casefold().replace("[", "[[]")
    for _ in polling(tabs.current):
        for download in reversed(tabs.downloads):
            if fnmatchcase(download.suggested_filename.casefold(), pattern):
                tabs.checked.add(download)
                return download
    others = listed([download.suggested_filename for download in tabs.downloads])
    raise AssertionError(f'Expected the download "{name}". The page gave {others}.')


def _text_in(path: Path) -> str:
    """Of an archive, which a workbook or a document is too, the names and the texts of its files."""
    if not zipfile.is_zipfile(path):
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return file.read(LONGEST_TEXT)
    text = ""
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            with archive.open(name) as member:
                part = member.read(max(LONGEST_TEXT - len(text), 0)).decode(errors="replace")
            text += f"{name}\n{re.sub('<[^<>]*>', ' ', part) if name.endswith('.xml') else part}\n"
    return text
