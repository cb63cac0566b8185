"""Follows step lines in a page, by the very statements that a generated test would hold."""

import re
import time
from contextlib import contextmanager
from unittest import mock

import pytest
from playwright.sync_api import Error, expect

from qagpt.notation.steps import answers_after, is_judged_next, parse_steps
from qagpt.notation.variables import fill
from qagpt.runtime.support import by_name
from qagpt.runtime.support.on_page import actions, asking, fields, settling
from tests.support.site import serve_site

REPORT = (
    "<title>Report</title><p>Traceback: division by zero</p><button onclick=window.close()>Close</button>"
)


def follow(page, lines, folder=None):
    steps, values = parse_steps(lines.replace(" ; ", "\n")), {}
    for step in steps:
        if answers := answers_after(step, steps):
            by_name.answer_dialogs(page, *answers)
        target, region, value = (text if step.binds else fill(text, values) for text in step.texts)
        names = {**vars(by_name), "expect": expect, "page": page, "region": region}
        names |= {"target": target, "url": target, "value": value, "file": folder and folder / value}
        if step.names_element:
            names["element"] = by_name.element(page, target, step.verb.kind, region)
        if step.verb.value == "other":
            names["other"] = by_name.element(page, step.other.target, step.other.verb.kind, step.other.region)
        exec(step.verb.source(region and "region", is_judged_next(step, steps)), names)
        if step.binds:
            values[step.binds] = names["variable"]


@pytest.fixture(scope="module")
def scraps():
    with serve_site() as site:
        site.pages["/report"] = REPORT
        site.pages["/slow-report"] = lambda: (time.sleep(0.3), (200, REPORT))[1]
        site.pages["/poll-forever"] = lambda: (time.sleep(60), (200, ""))[1]
        site.pages["/brief-wait"] = lambda: (time.sleep(0.1), (404, ""))[1]
        site.pages["/slow-notes"] = lambda: (time.sleep(0.3), (200, "<p>Two</p>"))[1]
        site.pages["/empty.js"] = ""
        site.pages["/crash"] = lambda: (500, "Oops")
        yield site


@pytest.fixture
def play(browser, scraps, tmp_path):
    """Follows steps on a scrap of a page."""
    (tmp_path / "note.txt").write_text("A note")
    with browser.new_context(base_url=scraps.url) as context:
        page = context.new_page()
        by_name.prepare(page, scraps.url, {})

        def play(lines, html):
            scraps.pages["/"] = f"<!doctype html>{html}"
            follow(page, f"/ | open ; {lines}", tmp_path)

        yield play


@contextmanager
def failing(message, wait_s):
    """Expects a failure, and cuts short the waits for what stays missing."""
    expect.set_options(timeout=300)
    try:
        with (
            mock.patch.object(asking, "WAIT_S", wait_s),
            mock.patch.object(settling, "STARTING_S", wait_s),
            mock.patch.object(fields, "TAKING_S", 0),
            mock.patch.object(actions, "CHOOSER_MS", 300),
            pytest.raises((AssertionError, Error), match=re.escape(message)),
        ):
            yield
    finally:
        expect.set_options(timeout=None)
