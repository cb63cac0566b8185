"""All that a test needs to follow a step on a page. Elements are named as a person would name them.

The locators wait and retry like any other. Names are matched in the page, by the files in scripts/.
"""

from .on_page.absence import expect_count, expect_hidden, expect_no_text
from .on_page.actions import drag, go_back, text_of, upload
from .on_page.asking import register, selector
from .on_page.checks import (
    containing,
    expect_disabled,
    expect_enabled,
    expect_exact_text,
    expect_text,
    expect_text_within,
    expect_url,
    expect_visible,
)
from .on_page.dialogs import CANCEL, OK
from .on_page.downloads import expect_download
from .on_page.fields import expect_populated, expect_value, fill, type_into
from .on_page.finding import element, text_on, why_missing
from .on_page.lists import choose
from .on_page.tabs import answer_dialogs, prepare, send_headers, switch_tab, tab
from .on_page.traffic import wait_for_replies

__all__ = [
    "CANCEL",
    "OK",
    "answer_dialogs",
    "choose",
    "containing",
    "drag",
    "element",
    "expect_count",
    "expect_disabled",
    "expect_download",
    "expect_enabled",
    "expect_exact_text",
    "expect_hidden",
    "expect_no_text",
    "expect_populated",
    "expect_text",
    "expect_text_within",
    "expect_url",
    "expect_value",
    "expect_visible",
    "fill",
    "go_back",
    "prepare",
    "register",
    "selector",
    "send_headers",
    "switch_tab",
    "tab",
    "text_of",
    "text_on",
    "type_into",
    "upload",
    "wait_for_replies",
    "why_missing",
]
